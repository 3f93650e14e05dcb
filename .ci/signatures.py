"""Compares the entry points that `sdfg gen` declares with DaCe's: the names, order and types of their arguments."""

import argparse
import re
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import dace
from dace.codegen import codegen

Argument = tuple[str, str]  # Its name and its type.

ENTRY_POINTS = ("__dace_init", "__program", "__dace_exit")
HANDLE = ("handle", "void*")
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


def declared(source: str, function: str) -> list[Argument]:
    code = re.sub(r"//.*?$|/\*.*?\*/", "", source, flags=re.DOTALL | re.MULTILINE)
    found = re.search(rf"\b{function}\(([^)]*)\)", code)
    if not found:
        raise LookupError(f"{function} is not declared")
    # Each side has its own name for the handle, and DaCe a type of its own too.
    return [HANDLE if kind.endswith(("void*", "_state_t*")) else (name, kind) for name, kind in parse(found[1])]


def differences(sdfg: str, path: Path) -> list[str]:
    graph = dace.SDFG.from_file(str(path))
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sdfg, "gen", path, "-o", folder], check=True, capture_output=True)
        header = Path(folder, f"{graph.name}.h").read_text()
    # DaCe takes `arglist` and `init_signature` after it expands library nodes, which may use more symbols.
    reference = codegen.generate_code(graph)[0].clean_code
    found = []
    for function in (f"{prefix}_{graph.name}" for prefix in ENTRY_POINTS):
        ours, theirs = declared(header, function), declared(reference, function)
        if ours != theirs:
            found.append(f"{function} takes {ours}, but in DaCe {theirs}")
    return found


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
