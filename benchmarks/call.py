"""The time of one call of a kernel that does nearly nothing, beside DaCe's. Needs DaCe and the `sdfg` package."""

import contextlib
import tempfile
import timeit
from collections.abc import Callable
from functools import partial

import dace
import numpy as np

import sdfg

CALLS = 2000


def graph_of(arrays: int) -> dace.SDFG:
    """Copies one element of each array into the first."""
    graph = dace.SDFG(f"gather{arrays}")
    state, size = graph.add_state(), dace.symbol("N")
    for at in range(arrays):
        graph.add_array(f"a{at}", [size], dace.float64)
    inputs = {f"in{at}": dace.Memlet(f"a{at}[N - 1]") for at in range(1, arrays)}
    outputs = {"out": dace.Memlet("a0[i]")}
    code = f"out = {' + '.join(inputs)}"
    sequential = dace.ScheduleType.Sequential
    state.add_mapped_tasklet("add", {"i": "0:1"}, inputs, code, outputs, sequential, external_edges=True)
    return graph


def microseconds(call: Callable[[], object]) -> float:
    return min(timeit.repeat(call, number=CALLS, repeat=7)) / CALLS * 1e6


def main() -> None:
    print("| Arrays | DaCe | sdfg |\n|---|---|---|")
    for arrays in (2, 16, 128):
        graph = graph_of(arrays)
        arguments = {f"a{at}": np.ones(4) for at in range(arrays)}
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            times = [microseconds(partial(it, N=4, **arguments)) for it in (graph.compile(), sdfg.compile(graph))]
        print(f"| {arrays} | {times[0]:.1f} µs | {times[1]:.1f} µs |")


if __name__ == "__main__":
    main()
