"""One line swaps DaCe's generator for ours."""

from typing import Optional

import dace
import numpy as np
import pytest

import sdfg

M, N = dace.symbol("M"), dace.symbol("N")


@pytest.fixture(autouse=True)
def build_elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_program_gives_the_results_that_dace_gives():
    @dace.program
    def relax(plate: dace.float64[M, N], weights: dace.float64[N], rate: dace.float64, steps: dace.int32):
        for _ in range(steps):
            plate[1:-1] += rate * (plate[:-2] + plate[2:] - 2 * plate[1:-1])
        return np.sum(plate * weights, axis=1), np.sqrt(weights)

    graph = relax.to_sdfg()
    assert not [found for found in sdfg.check(graph) if found.severity == "error"]
    random = np.random.default_rng(0)
    ours, weights = random.random((6, 5)), random.random(5)
    theirs = ours.copy()
    found = sdfg.compile(graph)(ours, weights, 0.25, steps=3)
    expected = graph.compile()(theirs, weights, 0.25, steps=3, M=6, N=5)
    for result, reference in zip([ours, *found], [theirs, *expected], strict=True):
        np.testing.assert_allclose(result, reference, rtol=1e-13)


def test_a_program_calls_back_into_python():
    # DaCe calls a function back if it has a decorator that DaCe does not know.
    def opaque(function):
        return function

    @opaque
    def flip(values):
        return values[::-1].copy()

    @dace.program
    def mirrored(x: dace.float64[N]):
        y: dace.float64[N] = flip(x + 1)
        return y

    assert sdfg.compile(mirrored.to_sdfg())(np.arange(3.0), flip=flip).tolist() == [3, 2, 1]


def test_a_structure_passes_as_dace_passes_it():
    Row = dace.data.Structure({"values": dace.float32[N], "at": dace.int32[N]}, name="Row")

    @dace.program
    def scatter(row: Row, y: dace.float32[N]):
        for i in range(N):
            y[row.at[i]] = row.values[i]

    values, at, y = np.array([5, 6], np.float32), np.array([1, 0], np.int32), np.zeros(2, np.float32)
    row = Row.dtype._typeclass.as_ctypes()(values=values.ctypes.data, at=at.ctypes.data)
    sdfg.compile(scatter.to_sdfg())(row, y)
    assert y.tolist() == [6, 5]


def test_a_program_that_is_not_yet_a_graph_is_named():
    @dace.program
    def nothing():
        pass

    with pytest.raises(TypeError, match="to_sdfg"):
        sdfg.check(nothing)


def test_an_optional_array_may_be_none():
    @dace.program
    def shifted(x: dace.float64[N], shift: Optional[dace.float64[N]]):  # noqa: UP007, UP045
        if shift is None:
            x += 1
        else:
            x += shift

    kernel, x = sdfg.compile(shifted.to_sdfg()), np.zeros(2)
    kernel(x, None)
    kernel(x, np.full(2, 10.0))
    assert x.tolist() == [11, 11]
    with pytest.raises(sdfg.LaunchError, match="`x`"):
        kernel(None, x)
