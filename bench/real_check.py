#!/usr/bin/env python3
"""Times a first and a later check of a real commit, beside the project's commands run bare.

A project is a Git checkout with its packages installed, and is copied. Its commit should edit
tests. The first check has an empty store, and the later one follows a further edit to the source.
"""

import argparse
import json
import os
import re
import shutil
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from figure import Figure, at_most, shown
from setting import Setting
from speed import bare_line
from timing import VERDICTS, Cost, best, in_turns, shell, timed

TARGETS = {"first": 2.5, "later": 1.3}
TEST = re.compile(r"(^|/)(tests?|__tests__)/|(^|/)test_|[._](test|spec)\.")
COMMENTS = {".py": "#"} | dict.fromkeys([".js", ".mjs", ".ts", ".tsx", ".rs", ".go"], "//")
TICK = 0.01


class UsersSetting(Setting):
    @property
    def env(self) -> dict[str, str]:
        """The user's own tools, as those are what the project was installed with."""
        return {**os.environ, "TRUEGREEN_HOME": str(self.scratch / "home")}


@dataclass
class Trial:
    setting: Setting
    project: Path
    source: Path
    #: Wall time by step, of each check.
    profiles: dict[Cost, dict[str, float]] = field(default_factory=dict)

    def edit(self) -> None:
        """Comes before every run, so that each has as much to compile."""
        with self.source.open("a") as file:
            file.write(f"\n{COMMENTS[self.source.suffix]} Edit {time.time_ns()}.\n")

    def bare(self, line: str) -> Cost:
        self.edit()
        return timed(["sh", "-c", line], self.project, self.setting.env)

    def first(self) -> Cost:
        shutil.rmtree(self.setting.scratch / "home", ignore_errors=True)
        return self.later()

    def later(self) -> Cost:
        self.edit()
        command = [str(self.setting.truegreen), "check", "--json", "--base=HEAD~"]
        profile: dict[str, float] = defaultdict(float)
        with ThreadPoolExecutor(1) as beside:
            check = beside.submit(timed, command, self.project, self.setting.env, VERDICTS)
            while not check.done():
                since = time.perf_counter()
                time.sleep(TICK)
                profile[self.running()] += time.perf_counter() - since
        self.profiles[check.result()] = profile
        return check.result()

    def running(self) -> str:
        """A step has an output folder while it runs, and a log that is named after it."""
        for out in self.setting.scratch.glob("home/trees/*/runs/*/out-*"):
            for log in out.parent.glob(f"{out.name.removeprefix('out-')}-*.log"):
                return log.stem.replace("-", " ")
        return "between steps"


def set_up(setting: Setting, folder: Path, commit: str) -> Trial:
    project = setting.scratch / folder.name
    shutil.copytree(folder, project, symlinks=True)
    timed(["git", "checkout", "-qf", "--detach", commit], project)
    edited = shell("git diff --name-only --diff-filter=d HEAD~ HEAD", project).output.splitlines()
    sources = [it for it in edited if Path(it).suffix in COMMENTS and not TEST.search(it)]
    if not sources:
        raise SystemExit(f"{commit} of {folder} edits no source file, so none can be edited again")
    return Trial(setting, project, project / sources[0])


def measure(setting: Setting, folder: Path, commit: str, rounds: int) -> Iterator[Figure]:
    trial = set_up(setting, folder, commit)
    # As truegreen does, or a copy that was installed earlier would be tested.
    line = f"export PYTHONPATH=src; {bare_line(setting, trial.project)}"
    trial.bare(line)
    bare, *checks = in_turns(rounds, lambda: trial.bare(line), trial.first, trial.later)
    verdict, least = json.loads(checks[-1][-1].output), best(bare)
    name = f"{folder.name} at {commit}"
    yield Figure(f"{name}: {verdict['summary']}", verdict["decision"])
    yield Figure(f"{name}: bare, {least.cpu:.2f} s of CPU", shown(least.wall, " s"))
    for (label, target), costs in zip(TARGETS.items(), checks, strict=True):
        cost = best(costs)
        yield at_most(f"{name}: {label} check, {cost.wall:.2f} s", cost.wall / least.wall, target)
        yield Figure(f"  in CPU time, {cost.cpu:.2f} s", shown(cost.cpu / least.cpu))
        for step, seconds in trial.profiles[min(costs, key=lambda it: it.wall)].items():
            yield Figure(f"  {step}, {seconds:.2f} s", shown(seconds / least.wall))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("truegreen", type=Path)
    parser.add_argument("projects", nargs="+", metavar="FOLDER[@COMMIT]", help="default: its HEAD")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    for given in options.projects:
        path, _, revision = given.partition("@")
        with TemporaryDirectory() as scratch:
            own = UsersSetting(options.truegreen.resolve(), Path(scratch).resolve())
            for figure in measure(own, Path(path).resolve(), revision or "HEAD", options.rounds):
                print(figure, flush=True)
