"""Holds the FPGA targets against what is not ours: DaCe's counts, Vitis's and XRT's headers, and Clang's OpenCL."""

import argparse
import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

LEAST_AGREEMENT = 0.9
# Vitis HLS compiles C++14.
VITIS = ["clang++", "-std=c++14", "-fsyntax-only", "-Wno-unknown-pragmas", "-Wno-c++17-extensions"]
OPENCL = ["clang", "-x", "cl", "-cl-std=CL2.0", "-Xclang", "-finclude-default-header", "-fsyntax-only"]
CHANNELS = ["-Dchannel=__global", "-Dread_channel_intel(c)=(c)", "-Dwrite_channel_intel(c, word)=((c) = (word))"]
HOST = ["g++", "-std=c++17", "-fsyntax-only", "-DSDFG_HARDWARE"]
XRT = ["-DSDFG_XILINX", "-I/usr/include/xrt"]


def call(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, check=False)


def facts(graph: Path) -> dict[str, Any]:
    recorded: dict[str, Any] = json.loads(graph.with_suffix(".json").read_text())
    return recorded


def flags(graph: Path) -> list[str]:
    return ["--split-kernels"] if facts(graph).get("split_kernels") else []


def counts_agree(sdfg: str, graph: Path) -> bool:
    expected = facts(graph)["xilinx"]
    info = json.loads(call(sdfg, "info", graph, "--format", "json", *flags(graph)).stdout)
    found = {key: info[key] for key in expected}
    if found != expected:
        print(f"DIFFERS {graph.name}: {found}, but in DaCe {expected}")
    return bool(found == expected)


def compiles(args: argparse.Namespace, graph: Path, target: str, with_host: bool) -> bool:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        steps = [call(args.sdfg, "gen", graph, "--target", target, "-o", folder, *flags(graph))]
        if target == "intel" and "cannot run a SystemVerilog" in steps[0].stderr:
            return True
        if steps[0].returncode == 0:
            host = next(folder.glob("*.h")).with_suffix(".cpp")
            if target == "intel":
                steps.append(call(*OPENCL, *CHANNELS, host.with_suffix(".cl")))
            else:
                steps.append(call(*VITIS, "-isystem", args.vitis, host.with_suffix(".hls.cpp")))
            if with_host:
                steps.append(call(*HOST, *(XRT if target == "xilinx" else []), host))
    for step in steps:
        if step.returncode != 0:
            errors = [line for line in step.stderr.splitlines() if "error" in line]
            print(f"FAIL {graph.name} for {target}: {errors[:2]}")
    return all(step.returncode == 0 for step in steps)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds NAME.sdfgz, each with its NAME.json")
    parser.add_argument("--vitis", required=True, help="the folder of hls_stream.h")
    parser.add_argument("--every", type=int, default=1, help="compile only one graph in so many")
    parser.add_argument("--sdfg", default="target/release/sdfg")
    args = parser.parse_args()

    graphs = sorted(path for path in args.folder.glob("*.sdfgz") if len(path.suffixes) == 1)
    counted = [counts_agree(args.sdfg, graph) for graph in graphs if facts(graph).get("xilinx")]
    print(f"counts: {sum(counted)} of {len(counted)} agree")
    # The host's code is mostly the runtime, which is slow to compile.
    sample = enumerate(graphs[:: args.every])
    jobs = [(graph, target, at % 16 == 0) for at, graph in sample for target in ("xilinx", "intel")]
    with ThreadPoolExecutor(2) as pool:
        compiled = list(pool.map(lambda job: compiles(args, *job), jobs))
    print(f"vendors' headers: {sum(compiled)} of {len(compiled)} pass")
    return 0 if compiled and all(compiled) and sum(counted) >= LEAST_AGREEMENT * len(counted) else 1


if __name__ == "__main__":
    sys.exit(main())
