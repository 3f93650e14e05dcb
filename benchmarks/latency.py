"""Times the language server from an edit of a graph's text to its diagnostics, beside DaCe's load and validation.

Run it with a Python that has the DaCe that wrote GRAPH, on an idle machine.
"""

import argparse
import json
import math
import random
import re
import statistics
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

Message = dict[str, Any]
Edit = tuple[int, int, int, str]  # A line, two columns, and what replaces the text between them.

URI = "untitled:benchmark"
TYPED_LINE = "let extra = 2 * max(1.5, 2)"


class Server:
    def __init__(self, binary: str) -> None:
        self.process = subprocess.Popen([binary, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.requests = 0
        self.version = 0
        # Python counts characters, and the graph's names are ASCII.
        self.request("initialize", {"capabilities": {}})
        self.send({"method": "initialized", "params": {}})

    def send(self, message: Message) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> Message:
        assert self.process.stdout
        length = int(self.process.stdout.readline().removeprefix(b"Content-Length:"))
        self.process.stdout.readline()
        return json.loads(self.process.stdout.read(length))

    def until(self, is_wanted: Callable[[Message], bool]) -> Message:
        return next(filter(is_wanted, iter(self.receive, None)))

    def ask(self, method: str, params: Message) -> int:
        self.requests += 1
        self.send({"id": self.requests, "method": method, "params": params})
        return self.requests

    def request(self, method: str, params: Message) -> Any:
        asked = self.ask(method, params)
        return self.until(lambda message: message.get("id") == asked)["result"]

    def edit(self, line: int, start: int, end: int, text: str) -> None:
        self.version += 1
        ends = {"start": {"line": line, "character": start}, "end": {"line": line, "character": end}}
        document = {"uri": URI, "version": self.version}
        params = {"textDocument": document, "contentChanges": [{"range": ends, "text": text}]}
        self.send({"method": "textDocument/didChange", "params": params})

    def is_current(self, message: Message) -> bool:
        is_diagnostics = message.get("method") == "textDocument/publishDiagnostics"
        return is_diagnostics and message["params"]["version"] == self.version


def edits(lines: list[str], rounds: int) -> Iterator[Edit]:
    """Changes numbers and names, and types a line key by key. Each change is taken back by an edit of its own."""
    dice = random.Random(1)
    assignments = [number for number, line in enumerate(lines) if re.match(r"\s+\w+\[.*\] :?= ", line)]
    for turn in range(rounds):
        line = dice.choice(assignments)
        word = dice.choice(list(re.finditer(r"\b\w+\b", lines[line])))
        new = "7" if word[0].isdigit() else word[0] + "x"
        yield line, word.start(), word.end(), new
        yield line, word.start(), word.start() + len(new), word[0]
        if turn % 20 == 0:
            yield line, 0, 0, "\n"
            yield from ((line, column, column, key) for column, key in enumerate(TYPED_LINE))
            yield line, 0, len(TYPED_LINE), ""
            lines.insert(line, "")
            assignments = [number + (number >= line) for number in assignments]


def time_dace(graph: Path) -> float:
    import dace

    warnings.simplefilter("ignore")
    start = time.perf_counter()
    dace.SDFG.from_file(str(graph)).validate()
    return time.perf_counter() - start


def percentile(seconds: list[float], share: float) -> float:
    return sorted(seconds)[math.ceil(share * len(seconds)) - 1]


def report(what: str, seconds: list[float]) -> None:
    median, high, worst = (1000 * percentile(seconds, share) for share in (0.5, 0.95, 1))
    print(f"{what}: median {median:.1f} ms, 95th percentile {high:.1f} ms, worst {worst:.1f} ms ({len(seconds)} times)")


def time_edits(server: Server, lines: list[str], rounds: int) -> list[float]:
    seconds = []
    for edit in edits(lines, rounds):
        start = time.perf_counter()
        server.edit(*edit)
        server.until(server.is_current)
        seconds.append(time.perf_counter() - start)
    return seconds


def time_hovers(server: Server, lines: list[str], rounds: int) -> tuple[list[float], int]:
    """Each follows an edit at once. Also counts those that have their text before the edit has its diagnostics."""
    line, found = next((at, found) for at, text in enumerate(lines) if (found := re.match(r"\s+(\w+)\[", text)))
    place = {"textDocument": {"uri": URI}, "position": {"line": line, "character": found.start(1)}}
    seconds, early = [], 0
    for _ in range(rounds):
        start = time.perf_counter()
        server.edit(len(lines), 0, 0, " ")
        asked, has_diagnostics = server.ask("textDocument/hover", place), False
        while (answer := server.receive()).get("id") != asked:
            has_diagnostics |= server.is_current(answer)
        seconds.append(time.perf_counter() - start)
        early += bool(answer["result"]) and not has_diagnostics
        if not has_diagnostics:
            server.until(server.is_current)
    return seconds, early


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", type=Path, metavar="GRAPH")
    parser.add_argument("--sdfg", default="target/release/sdfg")
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--dace-runs", type=int, default=3, help="the least of their times counts")
    parser.add_argument("--at-least", type=float, help="fail unless DaCe takes this many times the 95th percentile")
    options = parser.parse_args()

    server = Server(options.sdfg)
    command = {"command": "sdfg.text", "arguments": [{"uri": options.graph.resolve().as_uri()}]}
    text = server.request("workspace/executeCommand", command)["text"]
    document = {"uri": URI, "languageId": "sdfgt", "version": 0, "text": text}
    server.send({"method": "textDocument/didOpen", "params": {"textDocument": document}})
    server.until(server.is_current)
    lines = text.split("\n")
    print(f"{len(lines)} lines, {len(text)} bytes")
    to_diagnostics = time_edits(server, lines, options.rounds)
    to_hover, early = time_hovers(server, lines, options.rounds)
    server.process.terminate()

    report("edit to diagnostics", to_diagnostics)
    report("edit to hover", to_hover)
    print(f"{early} of {len(to_hover)} hovers were answered while analysis ran")
    if options.dace_runs == 0:
        return 0
    of_dace = [time_dace(options.graph) for _ in range(options.dace_runs)]
    ratio = min(of_dace) / percentile(to_diagnostics, 0.95)
    print(f"DaCe: least {min(of_dace):.2f} s, median {statistics.median(of_dace):.2f} s")
    print(f"its least is {ratio:.0f} times the 95th percentile")
    return int(options.at_least is not None and ratio < options.at_least)


if __name__ == "__main__":
    sys.exit(main())
