"""Takes graphs of 100,000 states or nodes through `gen`, where a quadratic step would not end."""

import subprocess
import sys
import tempfile
from pathlib import Path

COUNT = 100_000
# Each takes some seconds. This only turns a hang into a failure.
HUNG_AFTER = 300

BODIES = {
    "states in a chain": [f"x[{at % 7}] = x[{at % 5}] + {at}" for at in range(COUNT)],
    "states with jumps that overlap": [
        *(f"s{at}: state {{}}\ngoto s{at + 2} if x[0] > {at}" for at in range(COUNT)),
        f"s{COUNT}: state {{}}\ns{COUNT + 1}: state {{}}",
    ],
    "nodes side by side": ["dataflow {", *(f"x[{at}] = y[{at}] + 1" for at in range(COUNT // 2)), "}"],
    "nodes in a chain": ["state {", *(f"x[{at % 7}] = x[{at % 5}] + 1" for at in range(COUNT // 2)), "}"],
}

with tempfile.TemporaryDirectory() as folder:
    graph = Path(folder, "g.sdfgt")
    for name, lines in BODIES.items():
        print(f"{COUNT:,} {name}", flush=True)
        graph.write_text("\n".join(["sdfg g(x: float64[N], y: float64[N]) {", *lines, "}"]))
        subprocess.run([sys.argv[1], "gen", graph, "-o", Path(folder, "out")], check=True, timeout=HUNG_AFTER)
