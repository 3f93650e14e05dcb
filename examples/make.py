"""Saves the example graphs beside this file.

Run it once with DaCe 2.0.0b2 and once with DaCe 1.0.2: each writes the examples of its own generation.
"""

# DaCe reads shapes from annotations, which are not types to mypy.
# mypy: disable-error-code="name-defined, valid-type, import-not-found, import-untyped"

import gzip
import json
from pathlib import Path

import dace
import numpy as np

M, N, K, STEPS = (dace.symbol(name, dace.int64) for name in ("M", "N", "K", "STEPS"))
BINS = 16


@dace.program
def heat(plate: dace.float64[M, N]) -> None:
    """Spreads heat over a plate whose rim keeps its temperature."""
    for step in range(STEPS):
        around = plate[:-2, 1:-1] + plate[2:, 1:-1] + plate[1:-1, :-2] + plate[1:-1, 2:]
        plate[1:-1, 1:-1] = 0.25 * around


@dace.program
def layer(x: dace.float32[M, K], weights: dace.float32[K, N], bias: dace.float32[N], y: dace.float32[M, N]) -> None:
    """A dense layer whose outputs sum to one in each row."""
    scores = np.exp(np.tanh(x @ weights + bias))
    totals = np.sum(scores, axis=1)
    for i, j in dace.map[0:M, 0:N]:
        y[i, j] = scores[i, j] / totals[i]


@dace.program
def least_squares(A: dace.float64[M, N], b: dace.float64[M], x: dace.float64[N]) -> None:
    """Fits `A x = b` by the normal equations. The ridge term keeps them solvable for any A."""
    At = np.transpose(A)
    gram = At @ A
    for i in dace.map[0:N]:
        gram[i, i] = gram[i, i] + 0.001
    x[:] = np.linalg.solve(gram, At) @ b  # DaCe solves only for a matrix


@dace.program
def histogram(samples: dace.float64[N], counts: dace.int64[BINS]) -> None:
    """Counts samples in equal bins of [0, 1). Those outside go to the nearest bin."""
    counts[:] = 0
    for i in dace.map[0:N]:
        slot = min(max(dace.int64(samples[i] * BINS), 0), BINS - 1)
        counts[slot] += 1


@dace.program
def moving_average(signal: dace.float64[N], smooth: dace.float64[N]) -> None:
    """An exponential moving average: each element needs the one before it."""
    smooth[0] = signal[0]
    for i in range(1, N):
        smooth[i] = 0.9 * smooth[i - 1] + 0.1 * signal[i]


@dace.program
def host_array_on_gpu(
    x: dace.float32[N] @ dace.StorageType.CPU_Heap, y: dace.float32[N] @ dace.StorageType.GPU_Global
) -> None:
    """Wrong: the kernel reads `x`, which is in the host's memory."""
    for i in dace.map[0:N] @ dace.ScheduleType.GPU_Device:
        y[i] = 2 * x[i]


def without_metadata(value: object) -> object:
    """Drops what names this machine or differs from run to run."""
    metadata = {"debuginfo", "guid", "hash", "orig_sdfg", "source_files", "transformation_hist"}
    if isinstance(value, dict):
        return {key: without_metadata(member) for key, member in value.items() if key not in metadata}
    if isinstance(value, (list, tuple)):
        return [without_metadata(item) for item in value]
    return value


def save(program: dace.frontend.python.parser.DaceProgram, name: str) -> None:
    path = Path(__file__).parent / name
    graph = program.to_sdfg(simplify=True)
    graph.name = path.stem
    graph.validate()
    data = (json.dumps(without_metadata(graph.to_json()), indent=1) + "\n").encode()
    path.write_bytes(gzip.compress(data, mtime=0) if path.suffix == ".sdfgz" else data)


def main() -> None:
    if dace.__version__.startswith("1."):
        save(moving_average, "moving_average.sdfgz")
        return
    save(heat, "heat.sdfg")
    save(layer, "layer.sdfg")
    save(least_squares, "least_squares.sdfg")
    save(histogram, "histogram.sdfg")
    save(host_array_on_gpu, "mistakes/host_array_on_gpu.sdfg")


if __name__ == "__main__":
    main()
