//! From the IR back to the file.

use sdfg_formats::read;
use sdfg_ir::{BlockKind, NodeKind, Part, StatementKind};
use sdfg_tests::{Graph, State};

use crate::{nodes, read_json, sample, state, underlined};

#[test]
fn heads_are_short_and_parts_are_exact() {
    for text in [sample().text(), sample().json().to_string(), sample().text().replace('\n', "\r\n")] {
        let reading = read(text.into());
        let program = reading.program.as_ref().unwrap();
        let graph = &program[program.root];
        let (array, repeated) = (graph.data["A"].origin, program[graph.body.blocks[1]].origin);
        let BlockKind::Conditional(branches) = &program[graph.body.blocks[2]].kind else { panic!() };
        let edge = state(program, 0).flow.edge_weights().nth(1).unwrap().origin;
        for (origin, part, expected) in [
            (graph.origin, Part::Head, r#""sample""#),
            (array, Part::Head, r#""A""#),
            (array, Part::Storage, r#""CPU_Heap""#),
            (array, Part::Lifetime, r#""A""#),
            (graph.symbols["N"].origin, Part::Head, r#""N""#),
            (graph.symbols["N"].origin, Part::DType, r#""int64""#),
            (graph.constants["four"].descriptor.origin, Part::Head, r#""four""#),
            (repeated, Part::Head, r#""block_1""#),
            (repeated, Part::Condition, r#""(t < k)""#),
            (repeated, Part::Init, r#""t = 0""#),
            (branches[0].origin, Part::Condition, r#""k > 3""#),
            (graph.body.transitions[0].origin, Part::Assignment("k".into()), r#""k":"N // 2""#),
            (nodes(program, 0)[0].origin, Part::Head, r#""each""#),
            (nodes(program, 0)[2].origin, Part::InConnector("a".into()), r#""a""#),
            (edge, Part::Data, r#""A""#),
            (edge, Part::DestinationConnector, r#""a""#),
        ] {
            assert_eq!(underlined(&reading, &origin.part(part)).replace(": ", ":"), expected);
        }
    }
}

#[test]
fn places_in_code_pass_through_escapes() {
    let plain = sample().text();
    for text in [plain.replace('é', "\\u00e9").replace('😀', "\\ud83d\\ude00"), plain] {
        let reading = read(text.into());
        let node = nodes(reading.program.as_ref().unwrap(), 0)[2];
        let NodeKind::Tasklet(tasklet) = &node.kind else { panic!() };
        let StatementKind::Assign { value, .. } = &tasklet.code.statements.as_ref().unwrap()[1].kind else { panic!() };
        assert_eq!(underlined(&reading, &node.origin.part(Part::Code(Some(value.range())))), "a + wrong");
    }
}

#[test]
fn each_line_of_a_long_tasklet_is_found() {
    let code: String = (0..30_000).map(|line| format!("x = {{{line}}}\n")).collect();
    let reading = read(Graph::new("g").then(State::of_tasklet(&[], &code, &[])).text().into());
    assert_eq!(reading.diagnostics.len(), 30_000);
    assert!(reading.diagnostics.iter().all(|found| underlined(&reading, &found.location) == "{"));
}

#[test]
fn pointers_lead_to_the_part_or_else_to_its_element() {
    let json = sample().data("a/~b: int8").json();
    let reading = read_json(&json);
    let program = reading.program.as_ref().unwrap();
    let pointer = |at| reading.source.pointer(&at).unwrap();
    let odd = program[program.root].data["a/~b"].origin;
    assert_eq!(pointer(odd.part(Part::Storage)), "/attributes/_arrays/a~1~0b");
    assert_eq!(json.pointer(&pointer(odd.part(Part::DType))).unwrap(), "int8");
    let edge = state(program, 3).flow.edge_weights().next().unwrap().origin;
    assert_eq!(pointer(edge.part(Part::Subset)), "/nodes/3/edges/0/attributes/data/attributes/subset");
    assert_eq!(pointer(program[program.root].origin.into()), "");
}

#[test]
fn an_offset_finds_the_elements_around_it() {
    let reading = read(sample().text().into());
    let program = reading.program.as_ref().unwrap();
    let graph = &program[program.root];
    let around = |text: &str| reading.source.origins_at(reading.source.text().find(text).unwrap() as u32);
    let known = [nodes(program, 0)[2].origin, program[graph.body.blocks[0]].origin, graph.origin];
    assert_eq!(around("wrong").into_iter().filter(|origin| known.contains(origin)).collect::<Vec<_>>(), known);
    assert_eq!(around("B\": {")[0], graph.data["B"].origin);
    assert_eq!(reading.source.origins_at(u32::MAX), []);
}
