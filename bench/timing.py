"""Runs commands, and says what they cost."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryFile

MB = 1_000_000
# PROCEED, STOP and REVIEW.
VERDICTS = (0, 1, 3)

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    """Of a command with all that it waited for. `memory` is the largest process's, in bytes."""

    wall: float
    cpu: float
    memory: int
    exit_code: int
    output: str


def timed(
    command: Command,
    folder: Path,
    env: Mapping[str, str] | None = None,
    expect: Sequence[int] | None = (0,),
    given: str = "",
) -> Cost:
    """Ends the benchmark on an exit code that is not expected, as a failure is often quick."""
    with (
        TemporaryFile("w+") as stdin,
        TemporaryFile("w+", errors="replace") as stdout,
        TemporaryFile("w+", errors="replace") as stderr,
    ):
        stdin.write(given)
        stdin.seek(0)
        started = time.perf_counter()
        child = subprocess.Popen(
            command, cwd=folder, env=env, stdin=stdin, stdout=stdout, stderr=stderr
        )
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        stderr.seek(0)
        output, errors = stdout.read(), stderr.read()
    if expect is not None and child.returncode not in expect:
        line = " ".join(map(str, command))
        sys.exit(f"{line} exited with {child.returncode}:\n{output[-2000:]}{errors[-2000:]}")
    # On Linux the peak is never below this script's own, from which the child was forked.
    memory = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(wall, usage.ru_utime + usage.ru_stime, memory, child.returncode, output)


def shell(line: str, folder: Path, env: Mapping[str, str] | None = None) -> Cost:
    return timed(["sh", "-ec", line], folder, env)


def best(costs: Sequence[Cost]) -> Cost:
    """The least times, which other work on the machine disturbed least, and the most memory."""
    return replace(
        costs[-1],
        wall=min(cost.wall for cost in costs),
        cpu=min(cost.cpu for cost in costs),
        memory=max(cost.memory for cost in costs),
    )


def in_turns(rounds: int, *sides: Callable[[], Cost]) -> list[list[Cost]]:
    """Each side's costs. They alternate, so that a change in the load falls on all alike."""
    turns = [[side() for side in sides] for _ in range(rounds)]
    return [list(costs) for costs in zip(*turns, strict=True)]
