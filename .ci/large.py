"""Takes graphs of 100,000 states, nodes or arguments through `gen` or `check`, where a quadratic step would not end."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

COUNT = 100_000
EACH = range(COUNT)
# Each takes some seconds. This only turns a hang into a failure.
HUNG_AFTER = 300

GENERATED = {
    "states in a chain": [f"x[{at % 7}] = x[{at % 5}] + {at}" for at in EACH],
    "states with jumps that overlap": [
        *(f"s{at}: state {{}}\ngoto s{at + 2} if x[0] > {at}" for at in EACH),
        f"s{COUNT}: state {{}}\ns{COUNT + 1}: state {{}}",
    ],
    "nodes side by side": ["dataflow {", *(f"x[{at}] = y[{at}] + 1" for at in range(COUNT // 2)), "}"],
    "nodes in a chain": ["state {", *(f"x[{at % 7}] = x[{at % 5}] + 1" for at in range(COUNT // 2)), "}"],
    "transitions from one state": [
        "state {}",
        *(f"goto s{at} if N == {at}" for at in EACH),
        *(f"stop\ns{at}: y[0] = x[0]" for at in EACH),
    ],
    "branches": ["if " + " elif ".join(f"N == {at} {{ y[0] = x[0] }}" for at in EACH)],
}

# Each is the worst case of a rule.
CHECKED = {
    "temporaries in one state": [
        *(f"transient t{at}: float64" for at in EACH),
        "state {\nt0 = x[0]",
        *(f"t{at + 1} = t{at} + 1" for at in EACH[:-1]),
        "}",
    ],
    "sizes that are set": [
        *(f"symbol K{at}: int64\ntransient t{at}: float64[K{at}]" for at in EACH),
        *(f"set K{at} = N\nt{at}[0] = x[0]" for at in EACH),
    ],
    "maps that set a flag": ['map i in 0:N { tasklet (a = x[i]) -> (b = y[0]) "b = N" }'] * COUNT,
    "constants and nested graphs": [f"const c{at}: int64 = 1\nnested () -> (y) {{ y[0] = 1 }}" for at in EACH],
}

ARGUMENTS = "x: float64[N], y: float64[N]"


def take(command: list[str], name: str, arguments: str, lines: Sequence[str]) -> None:
    print(f"{COUNT:,} {name}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "g.sdfgt").write_text("\n".join([f"sdfg g({arguments}) {{", *lines, "}"]))
        words = [os.path.abspath(sys.argv[1]), *command, "g.sdfgt"]
        subprocess.run(words, cwd=folder, check=True, timeout=HUNG_AFTER, stdout=subprocess.DEVNULL)


for command, bodies in ((["gen", "-o", "out"], GENERATED), (["check", "--format", "json"], CHECKED)):
    for name, lines in bodies.items():
        take(command, name, ARGUMENTS, lines)
take(
    ["gen", "-o", "out", "--target", "cuda"],
    "arguments in one map",
    ", ".join(f"a{at}: float64[N]" for at in EACH),
    ["map i in 0:N {", *(f"a{at}[i] = 1" for at in EACH), "}"],
)
