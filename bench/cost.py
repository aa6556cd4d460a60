#!/usr/bin/env python3
"""Times a first and a later check of a change that edits tests, beside the commands run bare.

The first check has an empty store, and the later one follows a further edit to the source.
Run alone, it measures commits of Git checkouts that have their packages installed, on copies.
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

from cost_projects import PROJECTS
from figure import Figure, at_most, shown
from setting import Setting
from speed import bare_line
from timing import VERDICTS, Cost, best, in_turns, shell, timed

TARGETS = {"first": 2.5, "later": 1.3}
RUNNERS_WITH_TARGETS = ("pytest", "Vitest")
ROUNDS = 3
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


def set_up(setting: Setting, project: Path) -> Trial:
    edited = shell("git diff --name-only --diff-filter=d HEAD~ HEAD", project).output.splitlines()
    sources = [it for it in edited if Path(it).suffix in COMMENTS and not TEST.search(it)]
    if not sources:
        raise SystemExit("the commit edits no source file, so none can be edited again")
    return Trial(setting, project, project / sources[0])


def figures(name: str, trial: Trial, rounds: int, has_targets: bool = True) -> Iterator[Figure]:
    # As truegreen does, or a copy that was installed earlier would be tested.
    line = f"export PYTHONPATH=src; {bare_line(trial.setting, trial.project)}"
    trial.bare(line)
    bare, *checks = in_turns(rounds, lambda: trial.bare(line), trial.first, trial.later)
    verdict, least = json.loads(checks[-1][-1].output), best(bare)
    yield Figure(f"{name}: {verdict['summary']}", verdict["decision"])
    yield Figure(f"{name}: bare", shown(least.wall, " s"))
    for (label, target), costs in zip(TARGETS.items(), checks, strict=True):
        cost = min(costs, key=lambda it: it.wall)
        what, ratio = f"{name}: {label} check, {cost.wall:.2f} s", cost.wall / least.wall
        yield at_most(what, ratio, target) if has_targets else Figure(what, shown(ratio))
        for step, seconds in trial.profiles[cost].items():
            yield Figure(f"  {step}, {seconds:.2f} s", shown(seconds / least.wall))


def measure(setting: Setting) -> Iterator[Figure]:
    for number, project in enumerate(PROJECTS):
        own, name = setting.within(str(number)), f"{project.runner} on {project.name}"
        trial = set_up(own, project.lay_out(own))
        yield from figures(name, trial, ROUNDS, project.runner in RUNNERS_WITH_TARGETS)


def of_commit(setting: Setting, folder: Path, commit: str, rounds: int) -> Iterator[Figure]:
    project = shutil.copytree(folder, setting.scratch / folder.name, symlinks=True)
    timed(["git", "checkout", "-qf", "--detach", commit], project)
    yield from figures(f"{folder.name} at {commit}", set_up(setting, project), rounds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("truegreen", type=Path)
    parser.add_argument("projects", nargs="+", metavar="FOLDER[@COMMIT]", help="default: its HEAD")
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    options = parser.parse_args()
    for given in options.projects:
        path, _, revision = given.partition("@")
        with TemporaryDirectory() as scratch:
            own = UsersSetting(options.truegreen.resolve(), Path(scratch).resolve())
            for figure in of_commit(own, Path(path).resolve(), revision or "HEAD", options.rounds):
                print(figure, flush=True)
