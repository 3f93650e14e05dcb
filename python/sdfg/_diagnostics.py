"""The findings of a check."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple


class Position(NamedTuple):
    """Both count from 1."""

    line: int
    column: int


@dataclass(frozen=True)
class Diagnostic:
    """One finding. `pointer` is the RFC 6901 pointer of its element, if the graph is JSON or a `dace.SDFG`."""

    code: str
    severity: Literal["error", "warning", "hint"]
    message: str
    start: Position
    end: Position
    pointer: str | None

    def __str__(self) -> str:
        return f"{self.start.line}:{self.start.column}: {self.severity}[{self.code}]: {self.message}"


def from_json(found: dict[str, Any]) -> Diagnostic:
    start, end = (Position(**found["range"][side]) for side in ("start", "end"))
    return Diagnostic(found["code"], found["severity"], found["message"], start, end, found["pointer"])
