//! The transitions that statements stand for.

use crate::{program, with_head};

/// By the positions of their blocks.
fn transitions(body: &str) -> Vec<String> {
    let program = program(&with_head(body));
    let region = &program[program.root].body;
    let position = |block| region.blocks.iter().position(|it| *it == block).unwrap();
    let transition = |it: &sdfg_ir::Transition| {
        let condition = it.condition.iter().map(|condition| format!(" if {condition}"));
        let assignments = it.assignments.iter().map(|(name, value)| format!(" {name} = {value}"));
        format!(
            "{} -> {}{}",
            position(it.source),
            position(it.destination),
            condition.chain(assignments).collect::<String>()
        )
    };
    region.transitions.iter().map(transition).collect()
}

#[test]
fn a_set_gets_the_empty_states_that_it_needs() {
    assert_eq!(transitions("set i = 0\nset j = i"), ["0 -> 1 i = 0", "1 -> 2 j = i"]);
    assert_eq!(transitions("A = 0\nset i = 0\nB = i"), ["0 -> 1 i = 0"]);
}

#[test]
fn the_next_block_runs_if_no_goto_is_taken() {
    assert_eq!(
        transitions("top: A = 0\ngoto top if N > 1\ngoto end if not N\nB = 0\nstop\nend: C = 0"),
        ["0 -> 0 if N > 1", "0 -> 2 if not N", "0 -> 1 if not N > 1 and N"]
    );
}
