"""Times `status` and the stop hook on an unchanged tree, beside prek and `git status`."""

import json
import shlex
import statistics
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from cases import lay_out
from figure import Figure, at_most
from setting import PEERS, Setting
from timing import Command, in_turns, shell, timed

ROUNDS = 21
IDLE_HOOK = """\
repos:
  - repo: local
    hooks:
      - {id: idle, name: idle, entry: "true", language: system, always_run: true}
"""


def prepare(setting: Setting, files: int) -> tuple[Path, str]:
    """A project whose agent has made an edit that was checked, and the input of its next stop."""
    project = lay_out(setting, "python", [["append", ".pre-commit-config.yaml", IDLE_HOOK]])
    for number in range(files):
        path = project / f"data/{number // 100}/{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{number}\n")
    payload = json.dumps({"session_id": "idle", "cwd": str(project)})
    truegreen = shlex.quote(str(setting.truegreen))
    # Git reads a file again for as long as it is as new as the index.
    turn = f"""
        git add -A && git -c gc.auto=0 commit -qm More && sleep 1 && git status
        echo '{payload}' | {truegreen} hook claude start
        echo '# A comment.' >> src/invoicing/terms.py
        echo '{payload}' | {truegreen} hook claude stop
        {truegreen} check
    """
    shell(turn, project, setting.env)
    return project, payload


def race(setting: Setting, name: str, peer: Command, files: int, most: float) -> Iterator[Figure]:
    project, payload = prepare(setting, files)
    env = setting.env | {"PREK_HOME": str(setting.scratch / "prek")}
    ours: dict[str, Command] = {
        "status": [setting.truegreen, "status"],
        "the stop hook": [setting.truegreen, "hook", "claude", "stop"],
    }
    sides = [partial(timed, it, project, env, given=payload) for it in [peer, *ours.values()]]
    theirs, *times = (
        statistics.median(cost.wall * 1000 for cost in costs) for costs in in_turns(ROUNDS, *sides)
    )
    for command, spent in zip(ours, times, strict=True):
        what = f"{files:,} more files: {command} takes {spent:.0f} ms, {name} {theirs:.0f} ms"
        yield at_most(what, spent / theirs, most)


def measure(setting: Setting) -> Iterator[Figure]:
    yield from race(setting.within("small"), "prek", [PEERS / "prek", "run", "--all-files"], 0, 1)
    yield from race(setting.within("large"), "git status", ["git", "status"], 100_000, 1.5)
