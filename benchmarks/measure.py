"""Times whole processes."""

import os
import subprocess
import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def once(
    command: Sequence[object], environment: Mapping[str, str] = os.environ, statuses: Sequence[int] = (0,)
) -> Cost:
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(list(map(str, command)), stdout=quiet, stderr=quiet, env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in statuses:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Cost(seconds, usage.ru_maxrss / 1024)


def least(command: Sequence[object], runs: int, statuses: Sequence[int] = (0,)) -> Cost:
    return min(once(command, statuses=statuses) for _ in range(runs))
