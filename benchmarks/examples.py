"""Races the examples against DaCe at sizes far beyond the cache, and says how near each comes to the machine's limits.

Needs DaCe, the `sdfg` package, a C++ compiler with OpenMP, and 6 GB of memory.
"""

import contextlib
import copy
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import dace
import numpy as np
from dace.transformation.auto.auto_optimize import auto_optimize

import sdfg

HERE = Path(__file__).resolve().parent
CALLS = 3
LONGEST_REPEATED_SECONDS = 10


class Example(NamedTuple):
    file: str
    arguments: dict[str, Any]
    # The bytes that a pass over its arrays must move, or else its operations. Two in float32 count as one.
    bytes: float = 0
    operations: float = 0


def examples() -> Iterator[Example]:
    random, side, steps, long = np.random.default_rng(0).random, 5000, 8, 40_000_000
    for file in ("heat.sdfg", "stencil.sdfgt"):
        yield Example(file, {"plate": random((side, side)), "M": side, "N": side, "STEPS": steps}, 16 * side**2 * steps)
    yield Example("histogram.sdfg", {"samples": random(long), "counts": np.zeros(16, np.int64), "N": long}, 8 * long)
    counts = {"counts": np.zeros(64, np.int64), "BINS": 64}
    yield Example("histogram.sdfgt", {"samples": random(long), "N": long, **counts}, 8 * long)
    yield Example("moving_average.sdfgz", {"signal": random(long), "smooth": np.zeros(long), "N": long}, 16 * long)
    m, each = 2_000_000, 16
    columns = (np.arange(m * each) // each + (random(m * each) * 1000).astype(np.int64)) % m
    matrix = {"row": np.arange(m + 1, dtype=np.int32) * each, "col": columns.astype(np.int32), "val": random(m * each)}
    vectors = {"x": random(m), "y": np.zeros(m), "M": m, "N": m, "Z": m * each}
    yield Example("spmv.sdfgt", matrix | vectors, 12 * m * each + 20 * m)
    m, k, n = 60_000, 512, 256
    shapes = {"x": (m, k), "weights": (k, n), "bias": (n,), "y": (m, n)}
    arrays = {name: (random(shape, np.float32) - 0.5) / 4 for name, shape in shapes.items()}
    yield Example("layer.sdfg", {**arrays, "M": m, "K": k, "N": n}, operations=m * k * n)
    m, n = 40_000, 400
    system = {"A": random((m, n)), "b": random(m), "x": np.zeros(n), "M": m, "N": n}
    yield Example("least_squares.sdfg", system, operations=4 * m * n * n)
    m, k, n = 40_000, 160, 160
    arrays = {"A": random((m, k)), "B": random((k, n)), "C": np.zeros((m, n)), "D": np.zeros((m, n))}
    yield Example("matmul.sdfgt", {**arrays, "M": m, "K": k, "N": n}, operations=4 * m * k * n)


def timed(kernel: Callable[..., object], given: dict[str, Any]) -> tuple[float, dict[str, Any]]:
    seconds = []
    for _ in range(CALLS):
        arguments = copy.deepcopy(given)
        time.sleep(0.2)  # Lets the other side's threads stop spinning.
        start = time.perf_counter()
        kernel(**arguments)
        seconds.append(time.perf_counter() - start)
        if seconds[-1] > LONGEST_REPEATED_SECONDS:
            break
    return min(seconds), arguments


def race(example: Example, bandwidth: float, peak: float) -> str:
    path, binary = HERE.parent / "examples" / example.file, os.environ.get("SDFG_BINARY", "sdfg")
    subprocess.run([binary, "convert", path, "-o", "graph.sdfg"], check=True, capture_output=True)
    theirs, expected = timed(dace.SDFG.from_file("graph.sdfg").compile(), example.arguments)
    note = ""
    try:
        tuned = auto_optimize(dace.SDFG.from_file("graph.sdfg"), dace.DeviceType.CPU)
        tuned.name += "_tuned"
        theirs = min(theirs, timed(tuned.compile(), example.arguments)[0])
    except Exception:  # noqa: BLE001 - it fails in many ways.
        note = " (`auto_optimize` fails)"
    ours, found = timed(sdfg.compile(path), example.arguments)
    for name, value in expected.items():
        np.testing.assert_allclose(found[name], value, rtol=1e-4, atol=1e-9, err_msg=f"{name} of {example.file}")
    limit = f"{example.bytes / ours / bandwidth:.0%} of the bandwidth"
    limit = limit if example.bytes else f"{example.operations / ours / peak:.0%} of the peak"
    return f"| `{example.file}` | {theirs * 1e3:.0f}{note} | {ours * 1e3:.0f} | {theirs / ours:.1f} | {limit} |"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        flags = ["-std=c++17", "-O3", "-march=native", "-ffp-contract=fast", "-fopenmp"]
        subprocess.run([os.environ.get("CXX", "c++"), *flags, HERE / "limits.cpp", "-o", "limits"], check=True)
        bandwidth, peak = map(float, subprocess.check_output(["./limits"]).split())
        print(f"Bandwidth {bandwidth / 1e9:.0f} GB/s, peak {peak / 1e9:.0f} GFLOP/s in float64\n")
        print("| Example | DaCe's best, ms | sdfg, ms | Ratio | Reaches |\n|---|--:|--:|--:|---|")
        for example in examples():
            print(race(example, bandwidth, peak), flush=True)


if __name__ == "__main__":
    main()
