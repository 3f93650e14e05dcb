"""Runs the binary that the wheel holds."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import DTypeLike

from ._diagnostics import Diagnostic, from_json
from ._errors import CompileError
from ._kernel import Kernel, load


class Serializable(Protocol):
    """Such as a `dace.SDFG`."""

    def to_json(self) -> Any: ...


Graph = str | os.PathLike[str] | Serializable
Target = Literal["auto", "cpu", "cuda", "hip", "xilinx", "intel"]


def binary() -> str:
    if chosen := os.environ.get("SDFG_BINARY"):
        return chosen
    # The environment's scripts need not be on the PATH.
    installed = (file for package in metadata.distributions(name="sdfg") for file in package.files or ())
    own = next((str(file.locate()) for file in installed if file.name in ("sdfg", "sdfg.exe")), None)
    if found := own or shutil.which("sdfg"):
        return found
    raise CompileError("the program `sdfg` is not installed; install the wheel, or set SDFG_BINARY")


def as_file(graph: Graph, folder: Path) -> Path:
    """A string with a brace in it is the graph itself, unless a file has that name."""
    if isinstance(graph, os.PathLike) or (isinstance(graph, str) and ("{" not in graph or os.path.isfile(graph))):
        return Path(graph).absolute()
    if not isinstance(graph, str) and not hasattr(graph, "to_json"):
        hint = "; call its `to_sdfg()`" if hasattr(graph, "to_sdfg") else ""
        raise TypeError(f"a graph is a path, text or a `dace.SDFG`, but this is a {type(graph).__name__}{hint}")
    path = folder / ("graph.sdfgt" if isinstance(graph, str) else "graph.sdfg")
    path.write_text(graph if isinstance(graph, str) else json.dumps(graph.to_json(), indent=1), encoding="utf-8")
    return path


def run(command: str, path: Path, flags: Sequence[str]) -> subprocess.CompletedProcess[str]:
    line = [binary(), command, str(path), *flags]
    return subprocess.run(line, capture_output=True, encoding="utf-8", errors="replace", check=False)


def as_flags(target: Target | None, define: Mapping[str, int | DTypeLike] | None) -> list[str]:
    flags = [f"--target={target}"] if target else []
    for name, value in (define or {}).items():
        flags.append(f"-D{name}={value if isinstance(value, int | np.integer | str) else np.dtype(value).name}")
    return flags


def check(
    graph: Graph, target: Target | None = None, *, define: Mapping[str, int | DTypeLike] | None = None
) -> list[Diagnostic]:
    """Every finding, in the order of the text. With a target, also what that cannot do."""
    with tempfile.TemporaryDirectory() as folder:
        finished = run("check", as_file(graph, Path(folder)), ["--format=json", *as_flags(target, define)])
    if finished.returncode not in (0, 1):
        raise CompileError(finished.stderr.strip())
    return [from_json(found) for found in json.loads(finished.stdout)]


def compile(
    graph: Graph,
    target: Target | None = None,
    *,
    define: Mapping[str, int | DTypeLike] | None = None,
    flags: Sequence[str] = (),
) -> Kernel:
    """Builds the graph, or takes it from the cache. `define` fixes symbols and types; `flags` go to `sdfg build`."""
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder, "built")
        finished = run("build", as_file(graph, Path(folder)), [f"--output={built}", *as_flags(target, define), *flags])
        if finished.returncode != 0:
            raise CompileError(finished.stderr.strip())
        return load(built)
