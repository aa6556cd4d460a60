"""Sees whether a busy machine makes `check` blame an innocent change for a slow build."""

import json
import multiprocessing
import os
import random
import time
from collections.abc import Iterator
from pathlib import Path

from figure import Figure, at_most
from setting import Setting
from timing import VERDICTS, shell, timed

CHECKS = 30
CONFIG = """\
[[tier.app.step]]
name = "build"
kind = "build"
run = "python3 build.py"
"""
BUILD = """\
import time
while time.process_time() < {seconds}:
    pass
"""


def fluctuate(seed: int) -> None:
    """All workers share the seed, so the load comes and goes as one."""
    chance = random.Random(seed)
    while True:
        until = time.monotonic() + chance.uniform(1, 8)
        while time.monotonic() < until:
            pass
        time.sleep(chance.uniform(1, 8))


def violations(setting: Setting, project: Path) -> list[str]:
    ran = timed([setting.truegreen, "check", "--json"], project, setting.env, VERDICTS)
    return [violation["rule"] for violation in json.loads(ran.output)["violations"]]


def measure(setting: Setting) -> Iterator[Figure]:
    project = setting.within("project").scratch
    (project / "truegreen.toml").write_text(CONFIG)
    (project / "build.py").write_text(BUILD.format(seconds=2.5))
    shell("git init -q; git add -A; git commit -qm Start", project, setting.env)
    violations(setting, project)

    blamed, workers = 0, 2 * (os.cpu_count() or 1)
    with multiprocessing.Pool(workers) as pool:
        pool.map_async(fluctuate, [1] * workers, chunksize=1)
        for number in range(CHECKS):
            (project / "notes.txt").write_text(f"{number}\n")
            blamed += bool(violations(setting, project))
    yield at_most(f"Violations in {CHECKS} harmless edits under a changing load", blamed, 0, "")

    (project / "build.py").write_text(BUILD.format(seconds=5))
    found = ", ".join(violations(setting, project)) or "nothing"
    yield Figure("A build that takes twice as long", found, "build_time", found == "build_time")
