"""Follows the tutorial as a reader would."""

import os
import re
import subprocess
import sysconfig
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs/tutorial.md"


def test_each_command_prints_what_the_page_shows(tmp_path):
    binary_folder = Path(os.environ.get("SDFG_BINARY", "")).parent.resolve()
    path = os.pathsep.join([sysconfig.get_path("scripts"), str(binary_folder), os.environ["PATH"]])
    page = PAGE.read_text()
    for name, text in re.findall(r"ave this as `(.+?)`:\n\n```\w+\n(.*?)```", page, re.DOTALL):
        (tmp_path / name).write_text(text)
    sessions = "".join(re.findall(r"```console\n(.*?)```", page, re.DOTALL))
    steps = [step.split("\n", 1) for step in re.split(r"^\$ ", sessions, flags=re.MULTILINE)[1:]]
    assert len(steps) >= 10
    for command, shown in steps:
        done = subprocess.run(
            f"{command} 2>&1",
            shell=True,
            cwd=tmp_path,
            env={**os.environ, "PATH": path},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, f"$ {command}\n{done.stdout}"
        pattern = ".*".join(map(re.escape, shown.split("...\n")))
        assert re.fullmatch(pattern, done.stdout, re.DOTALL), f"$ {command}\n{done.stdout}"
