"""Checks and compiles Stateful Dataflow Multigraphs, and calls their kernels on NumPy's or CuPy's arrays."""

from ._diagnostics import Diagnostic, Position
from ._errors import CompileError, Error, LaunchError
from ._kernel import Kernel, load
from ._tool import Graph, check, compile

__all__ = [
    "CompileError",
    "Diagnostic",
    "Error",
    "Graph",
    "Kernel",
    "LaunchError",
    "Position",
    "check",
    "compile",
    "load",
]
