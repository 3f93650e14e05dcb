//! What hovers and hints say of a graph for an FPGA.

use sdfg_ide::Snapshot;
use sdfg_ir::TextRange;

const GRAPH: &str = "sdfg g(x: float32[N, 8] @FPGA_Global(memorytype = HBM, bank = 3), y: float32[N] @FPGA_Global) {
  stream s: float32 @FPGA_Local(depth = 16)
  state work {
    map i in 0:N @FPGA_Device {
      map j in 0:8 @FPGA_Device { send: s.push(x[i, j]) }
    }
    map i in 0:N @FPGA_Device {
      map k in 0:8 @FPGA_Device @unroll { add: y[i] += s.pop() }
    }
  }
}";

#[test]
fn hovers_name_the_kernel_the_element_the_bank_and_the_pipeline() {
    let snapshot = Snapshot::new(GRAPH.into());
    let kernel = "- Kernel: `work`, with 2 processing elements and 64 bytes on the chip";
    let cases = [
        ("state work", kernel),
        ("map j", kernel),
        ("map j", "- Processing element: `send`"),
        ("map j", "- Loop: pipelined"),
        ("map i", "- Loop: not pipelined"),
        ("map k", "- Processing element: `add`"),
        ("map k", "- Loop: unrolled"),
        ("x: float", "- Bank: HBM bank 3"),
        ("y: float", "- Bank: the platform"),
    ];
    for (place, line) in cases {
        let hover = snapshot.hover(GRAPH.find(place).unwrap() as u32).unwrap().markdown;
        assert!(hover.contains(line), "no `{line}` at `{place}`:\n{hover}");
    }
}

#[test]
fn hints_follow_the_heads_of_states_and_maps() {
    let hints = Snapshot::new(GRAPH.into()).hints(TextRange { start: 0, end: GRAPH.len() as u32 });
    let placed = hints.iter().map(|hint| (GRAPH[..hint.offset as usize].lines().count(), hint.label.as_str()));
    let expected = [
        (3, "kernel work, 64 B on chip"),
        (4, "PE send"),
        (4, "not pipelined"),
        (5, "pipelined"),
        (7, "PE add"),
        (7, "pipelined"),
        (8, "unrolled"),
    ];
    assert_eq!(placed.filter(|(line, _)| *line > 2).collect::<Vec<_>>(), expected);
}
