"""Times `truegreen mutate` beside catchscore and `cargo mutants --in-diff`, on the same change.

Every run starts with no build cache, and each side's least wall time counts.
"""

import json
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

from figure import Figure, at_least, shown
from releases import crates, history, pypi
from setting import PEERS, Setting
from timing import VERDICTS, Command, Cost, best, in_turns, timed

ROUNDS = 2
CARGO_MUTANTS = "cargo-mutants@27.1.0"


@dataclass(frozen=True)
class Change:
    setting: Setting
    project: Path
    base: str

    def run(self, command: Command, expect: tuple[int, ...] = (0,), **env: str) -> Cost:
        """With an empty store."""
        env |= {"TRUEGREEN_HOME": mkdtemp(dir=self.setting.scratch), "PYTHONDONTWRITEBYTECODE": "1"}
        return timed(command, self.project, self.setting.env | env, expect)

    def mutate(self) -> Cost:
        options = ["--json", "--budget", "1h", "--base", self.base]
        cost = self.run([self.setting.truegreen, "mutate", *options], VERDICTS)
        found = json.loads(cost.output)
        if found["score"] is None or found["not_measured"]:
            sys.exit(f"truegreen did not measure the whole change:\n{cost.output}")
        return cost

    def start_up(self, ours: Cost, idle: Command, **env: str) -> Figure:
        """In CPU time. `idle` starts the runner and runs no test; the first run is a start too."""
        start = min(self.run(idle, (0, 5), **env).cpu for _ in range(3))
        starts = json.loads(ours.output)["effort"]["starts"] + 1
        what = f"{self.project.name}: the share of that time in which the runner starts"
        return Figure(what, shown(100 * starts * start / ours.cpu, "%"))


def race_in_python(change: Change) -> Iterator[Figure]:
    # catchscore tests with the Python that it runs on, so the peers have pytest too.
    peer = [str(PEERS / "catchscore"), "--json", "--max-mutants=100000", f"--base={change.base}"]
    jobs = sorted({1, os.cpu_count() or 1})
    sides = [partial(change.run, [*peer, f"--jobs={count}"], (0, 1)) for count in jobs]
    ours, *theirs = map(best, in_turns(ROUNDS, change.mutate, *sides))
    our_rate = len(json.loads(ours.output)["mutants"]) / ours.wall
    their_rate = max(json.loads(cost.output)["injected"] / cost.wall for cost in theirs)
    what = f"{change.project.name}: {our_rate:.1f} mutants a second, catchscore {their_rate:.1f}"
    yield at_least(what, our_rate / their_rate, 2)
    idle = ["pytest", "-qq", "-k", "no_such_test", "-p", "no:cacheprovider"]
    yield change.start_up(ours, idle, PYTHONPATH=str(change.project / "src"))


def race_in_rust(change: Change) -> Iterator[Figure]:
    scratch = change.setting.scratch
    # It takes minutes to build, so only this benchmark installs it.
    timed(["cargo", "install", "--locked", "--root", PEERS.parent, CARGO_MUTANTS], scratch)
    diff = scratch / "change.diff"
    diff.write_text(change.run(["git", "diff", change.base]).output)
    peer: Command = [PEERS / "cargo-mutants", "mutants", "--in-diff", diff, "--output", scratch]
    # It exits with 2 if a mutant survives, and with 3 if one times out.
    ours, theirs = map(best, in_turns(ROUNDS, change.mutate, partial(change.run, peer, (0, 2, 3))))
    our_count = len(json.loads(ours.output)["mutants"])
    their_count = json.loads((scratch / "mutants.out/outcomes.json").read_text())["total_mutants"]
    what = f"{change.project.name}: {our_count} mutants in {ours.wall:.0f} s"
    what += f", cargo-mutants {their_count} in {theirs.wall:.0f} s"
    yield at_least(what, theirs.wall / ours.wall, 1)
    idle = ["cargo", "test", "--tests", "--", "no_such_test"]
    yield change.start_up(ours, idle, CARGO_TARGET_DIR=str(scratch / "target"))


def measure(setting: Setting) -> Iterator[Figure]:
    project = history(setting, pypi, "cachetools", "7.0.2", "7.0.6")
    yield from race_in_python(Change(setting, project, "7.0.2"))
    project = history(setting, crates, "semver", "1.0.23", "1.0.27")
    yield from race_in_rust(Change(setting, project, "1.0.23"))
