"""What ten times the graph costs `check` and `gen`, for graphs that are long, wide, and all in one loop."""

import argparse
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from measure import once

ARRAYS = 16


def stencil(at: int) -> str:
    source, target = f"a{at % ARRAYS}", f"a{(at + 1) % ARRAYS}"
    return f"""
    transient t{at}: float64[N, N]
    map i in 1:N - 1, j in 0:N {{ t{at}[i, j] = {source}[i - 1, j] + {source}[i + 1, j] * {at} }}
    map i in 1:N - 1, j in 0:N {{ {target}[i, j] = t{at}[i, j] / 2 }}"""


def branches(count: int) -> str:
    return "\n".join(f"if N > {at} {{{stencil(at)}\n}}" for at in range(count))


def stencils(count: int) -> str:
    return "\n".join(map(stencil, range(count)))


SHAPES: dict[str, Callable[[int], str]] = {
    "Stencils in a row": stencils,
    "Each in a branch": branches,
    "All in a time loop": lambda count: f"for step in 0:N {{{stencils(count)}\n}}",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sdfg", default="target/release/sdfg")
    parser.add_argument("--stencils", type=int, default=300, help="in the smaller graph")
    options = parser.parse_args()
    arguments = ", ".join(f"a{at}: float64[N, N]" for at in range(ARRAYS))
    print("| Graph | Command | Smaller | Larger | Time | Memory |\n|---|---|--:|--:|--:|--:|")
    for shape, body in SHAPES.items():
        with tempfile.TemporaryDirectory() as folder:
            text, files = Path(folder, "g.sdfgt"), [Path(folder, f"{size}.sdfg") for size in ("small", "large")]
            for file, count in zip(files, (options.stencils, 10 * options.stencils), strict=True):
                text.write_text(f"sdfg g({arguments}) {{\n{body(count)}\n}}\n")
                subprocess.run([options.sdfg, "convert", text, "-o", file], check=True, capture_output=True)
            for command in (["check"], ["gen", "-o", f"{folder}/out"]):
                # In turns, and by the median, as a machine's speed drifts more than a short run shows.
                runs = [[once([options.sdfg, *command, file]) for file in files] for _ in range(7)]
                small, large = (sorted(costs)[len(runs) // 2] for costs in zip(*runs, strict=True))
                growth = f"{large.seconds / small.seconds:.1f} | {large.megabytes / small.megabytes:.1f}"
                print(f"| {shape} | `{command[0]}` | {small.seconds:.2f} s | {large.seconds:.2f} s | {growth} |")


if __name__ == "__main__":
    main()
