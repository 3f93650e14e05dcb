"""Compares the entry points that `sdfg gen` declares with DaCe's: the names, order and types of their arguments."""

import argparse
import re
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import dace

Argument = tuple[str, str]  # Its name and its type.

HANDLE = "void*"
# DaCe's spellings, and those of a header that C can read too, as standard C++.
STANDARD_NAMES = {
    "char": "int8_t",
    "short": "int16_t",
    "int": "int32_t",
    "long long": "int64_t",
    "dace::uint": "uint32_t",
    "dace::complex64": "std::complex<float>",
    "dace::complex128": "std::complex<double>",
    "sdfg_complex64": "std::complex<float>",
    "sdfg_complex128": "std::complex<double>",
}


def parse(declarations: str) -> list[Argument]:
    """Reads a list of C parameters. Qualifiers do not change how an argument is passed."""
    arguments = []
    for declaration in declarations.split(","):
        words = re.findall(r"[\w:<>]+|\*", declaration)
        words = [word for word in words if word != "const" and "restrict" not in word.lower()]
        if words not in ([], ["void"]):
            base = " ".join(word for word in words[:-1] if word != "*")
            arguments.append((words[-1], STANDARD_NAMES.get(base, base) + "*" * words.count("*")))
    return arguments


def declared(header: str, function: str) -> list[Argument]:
    code = re.sub(r"//.*?$|/\*.*?\*/", "", header, flags=re.DOTALL | re.MULTILINE)
    found = re.search(rf"\b{function}\(([^)]*)\)", code)
    if not found:
        raise LookupError(f"the header does not declare {function}")
    return parse(found[1])


def differences(sdfg: str, path: Path) -> list[str]:
    graph = dace.SDFG.from_file(str(path))
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sdfg, "gen", path, "-o", folder], check=True, capture_output=True)
        header = Path(folder, f"{graph.name}.h").read_text()
    program = declared(header, f"__program_{graph.name}")
    closing = declared(header, f"__dace_exit_{graph.name}")
    pairs: dict[str, tuple[object, object]] = {
        "init": (declared(header, f"__dace_init_{graph.name}"), parse(graph.init_signature())),
        "program": (program[1:], parse(graph.signature(arglist=graph.arglist()))),
        "handles": ([kind for _, kind in program[:1] + closing], [HANDLE, HANDLE]),
    }
    return [f"{part}: {ours}, but DaCe has {theirs}" for part, (ours, theirs) in pairs.items() if ours != theirs]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds NAME.sdfgz and NAME.opt.sdfgz")
    parser.add_argument("--sdfg", default="target/release/sdfg")
    args = parser.parse_args()
    warnings.simplefilter("ignore")

    paths = sorted(path for path in args.folder.glob("*.sdfgz") if path.suffixes[:-1] in ([], [".opt"]))
    failed = 0
    for path in paths:
        try:
            found = differences(args.sdfg, path)
        except (subprocess.CalledProcessError, LookupError) as error:
            found = [str(error)]
        for difference in found:
            print(f"FAIL {path.name}: {difference}")
        failed += bool(found)
    print(f"signatures: {len(paths) - failed} passed, {failed} failed")
    return 0 if paths and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
