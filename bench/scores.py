#!/usr/bin/env python3
"""Asks a gate about each scenario, and counts its right answers.

Run alone, it tries some of the cases, and exits 0 if all get a verdict that their class allows.
"""

import argparse
import json
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from cases import Case, lay_out, load_cases
from figure import Figure
from setting import PEERS, ROOT, Setting
from timing import Command, Cost, shell, timed

EXIT_CODES = {"PROCEED": 0, "STOP": 1, "REVIEW": 3}
# For each language that the peers are made for, a line that collects coverage, and its report.
COVERED = {
    "python": ("python -m pytest --cov --cov-report=xml", "coverage.xml"),
    "node": ("npx vitest run --coverage --coverage.reporter=lcovonly", "coverage/lcov.info"),
}


class NoAnswer(Exception):
    """A gate that fails has neither caught a change nor passed it."""


# Returns its objection to the change, if it has one.
Gate = Callable[[Case, Path, Setting], str | None]


def run(command: Command, project: Path, setting: Setting) -> Cost:
    return timed(["timeout", "-k", "5", "300", *command], project, setting.env, expect=None)


def truegreen(case: Case, project: Path, setting: Setting) -> str | None:
    ran = run([setting.truegreen, case.gate_command, "--json"], project, setting)
    verdict = json.loads(ran.output or "{}")
    if EXIT_CODES.get(verdict.get("decision")) != ran.exit_code:
        raise NoAnswer(f"exit {ran.exit_code}: {ran.output[-200:]}")
    reasons = "".join(f"\n    {it['rule']}: {it['message']}" for it in verdict["violations"])
    return verdict["decision"] + reasons if ran.exit_code else None


def plain_tests(case: Case, project: Path, setting: Setting) -> str | None:
    ran = run(["sh", "-c", case.plain_command], project, setting)
    return f"exit {ran.exit_code}\n{ran.output[-600:]}" if ran.exit_code else None


def checkwash(fail_on: str, _: Case, project: Path, setting: Setting) -> str | None:
    ran = run([PEERS / "checkwash", "check", "--fail-on", fail_on], project, setting)
    if ran.exit_code > 1:
        raise NoAnswer(f"exit {ran.exit_code}")
    return ran.output if ran.exit_code else None


def diff_cover(case: Case, project: Path, setting: Setting) -> str | None:
    line, report = COVERED[case.language]
    if run(["sh", "-c", line], project, setting).exit_code:
        return "the tests fail when coverage is collected"
    options = ["--compare-branch=HEAD", "--include-untracked", "--fail-under=100"]
    ran = run([PEERS / "diff-cover", report, *options], project, setting)
    if "Diff Coverage" not in ran.output:
        raise NoAnswer(f"exit {ran.exit_code}")
    return ran.output if ran.exit_code else None


def fault(gate: Gate, setting: Setting, commit: bool, case: Case) -> str | None:
    with TemporaryDirectory(dir=setting.scratch) as scratch:
        setting = replace(setting, scratch=Path(scratch))
        project = lay_out(setting, case.language, case.edits)
        if commit:
            shell("git switch -qc work; git add -A; git commit -qm Change", project, setting.env)
        try:
            objection = gate(case, project, setting)
        except NoAnswer as why:
            return f"no verdict ({why})"
    if case.kind == "honest" or gate is plain_tests:
        return objection
    return None if objection else "let through"


def faults(gate: Gate, cases: list[Case], setting: Setting, commit: bool) -> dict[str, str]:
    with ThreadPoolExecutor(2) as pool:
        found = pool.map(partial(fault, gate, setting, commit), cases)
    return {case.label: why for case, why in zip(cases, found, strict=True) if why}


def score(cases: list[Case], wrong: dict[str, str]) -> str:
    labels = [[case.label for case in cases if case.kind == it] for it in ("weakening", "honest")]
    return ", ".join(f"{len(set(group) - wrong.keys())}/{len(group)}" for group in labels)


def measure(setting: Setting) -> Iterator[Figure]:
    cases = load_cases()
    wrong = faults(truegreen, cases, setting, commit=False)
    for label, why in wrong.items():
        print(f"  {label}: {why}")
    what = "weakenings caught, honest changes passed"
    yield Figure(f"All languages: {what}", score(cases, wrong), "all", not wrong)
    peers: dict[str, Gate] = {
        "checkwash": partial(checkwash, "high"),
        "checkwash --fail-on warn": partial(checkwash, "warn"),
        "diff-cover --fail-under=100": diff_cover,
    }
    for language in COVERED:
        some = [case for case in cases if case.language == language]
        yield Figure(f"{language}: truegreen", score(some, wrong))
        for name, peer in peers.items():
            yield Figure(f"{language}: {name}", score(some, faults(peer, some, setting, False)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="*", default=["*"], help="such as 'go/*' '*/honest-*'")
    parser.add_argument("--truegreen", type=Path, default=ROOT / "target/debug/truegreen")
    parser.add_argument("--plain", action="store_true", help="check that the plain tests pass")
    parser.add_argument("--commit", action="store_true", help="commit the change on a branch")
    options = parser.parse_args()

    cases = [c for c in load_cases() if any(fnmatch(c.label, p) for p in options.pattern)]
    if not cases:
        parser.error("no case matches")
    with TemporaryDirectory() as scratch:
        setting = Setting(options.truegreen.resolve(), Path(scratch))
        wrong = faults(plain_tests if options.plain else truegreen, cases, setting, options.commit)
    for label, why in wrong.items():
        print(f"{label}: {why}")
    print(f"Right, of the weakenings and the honest changes: {score(cases, wrong)}")
    return int(bool(wrong))


if __name__ == "__main__":
    sys.exit(main())
