"""Times `sdfg` and DaCe as whole processes, on the test corpus. Needs $DACE1 and $DACE2, each a Python with that DaCe.

`large` checks and generates the largest graphs. `first` goes from each NPBench graph to its result, with empty caches.
"""

import argparse
import contextlib
import os
import statistics
import tempfile
from pathlib import Path

from measure import least, once

# Each with the DaCe that wrote it, and how often that runs.
LARGE = [
    ("cloudsc", "check", "DACE2", 5),
    ("cloudsc", "gen", "DACE2", 5),
    ("spcl-icon-dace--velocity_autoopt", "check", "DACE1", 1),
]


def large(sdfg: Path, shared: Path) -> None:
    print("| Graph | Command | DaCe | sdfg | Ratio |\n|---|---|--:|--:|--:|")
    for name, verb, python, runs in LARGE:
        with tempfile.TemporaryDirectory() as folder:
            command = [verb, shared / f"corpus/wild/{name}.sdfgz"]
            outputs = [["-o", Path(folder, side)] if verb == "gen" else [] for side in ("theirs", "ours")]
            # A check that finds errors has done its work too.
            statuses = (0, 1) if verb == "check" else (0,)
            dace = [os.environ[python], shared / "tools/reference.py", *command, *outputs[0]]
            # In turns, as a machine's speed drifts more than our short runs show.
            turns = [
                (once(dace, statuses=statuses), least([sdfg, *command, *outputs[1]], 3, statuses)) for _ in range(runs)
            ]
            theirs, ours = map(min, zip(*turns, strict=True))
        costs = " | ".join(f"{it.seconds:.2f} s, {it.megabytes:.0f} MB" for it in (theirs, ours))
        print(f"| {name.split('--')[-1]} | `{verb}` | {costs} | {theirs.seconds / ours.seconds:.0f} |", flush=True)


def first(sdfg: Path, shared: Path) -> None:
    shares = []
    for inputs in sorted(shared.glob("corpus/npbench/*.in.npz")):
        graph = inputs.with_name(inputs.name.replace(".in.npz", ".sdfgz"))
        with tempfile.TemporaryDirectory() as folder:
            command = ["run", graph, "--inputs", inputs, "--outputs", f"{folder}/out.npz"]
            theirs = once([os.environ["DACE2"], shared / "tools/reference.py", *command]).seconds
            ours = once([sdfg, *command], {**os.environ, "SDFG_CACHE_DIR": f"{folder}/cache"}).seconds
        print(f"{graph.stem:26} DaCe {theirs:6.2f} s   sdfg {ours:6.2f} s", flush=True)
        shares.append(ours / theirs)
    print(
        f"{statistics.geometric_mean(shares):.2f} of DaCe's time over {len(shares)} graphs, at most {max(shares):.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["large", "first"])
    parser.add_argument("--sdfg", type=Path, default=Path("target/release/sdfg"))
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    options = parser.parse_args()
    sdfg, shared = options.sdfg.resolve(), options.shared.resolve()
    # DaCe saves a graph that it rejects in the current folder.
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        (large if options.what == "large" else first)(sdfg, shared)


if __name__ == "__main__":
    main()
