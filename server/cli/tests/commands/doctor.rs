//! `sdfg doctor`.

use crate::sandbox::{Sandbox, finish};

fn answer<'a>(report: &'a str, name: &str) -> &'a str {
    report.lines().find_map(|line| line.strip_prefix(&format!("{name}  "))).unwrap().trim_start()
}

#[test]
fn without_tools_it_says_what_to_install() {
    let sandbox = Sandbox::new();
    let report = finish(sandbox.command("doctor").env("PATH", "").env_remove("CXX")).expect(1, &[]).stdout;
    assert!(answer(&report, "cpu").starts_with("no  found no C++ compiler"), "{report}");
    assert!(answer(&report, "xilinx, hardware").ends_with("install AMD's Vitis"), "{report}");
    assert!(!report.contains("yes"), "{report}");
}

#[test]
fn with_a_compiler_the_cpu_and_the_emulations_run() {
    let sandbox = Sandbox::new();
    let report = finish(sandbox.command("doctor").env("NVCC", "absent").env("HIPCC", "false")).expect(0, &[]).stdout;
    for name in ["cpu", "cuda or hip --emulate", "xilinx, emulated", "intel, emulated"] {
        assert_eq!(answer(&report, name), "yes builds and runs");
    }
    assert!(answer(&report, "cuda").starts_with("no  NVCC names"), "{report}");
    assert!(answer(&report, "hip").starts_with("no "), "{report}");
}
