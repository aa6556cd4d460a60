"""Compares truegreen's changed-line coverage with diff-cover's, between releases of real projects.

Each side collects its own coverage. Both must find the same percentage and the same missed lines.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from figure import Figure
from releases import history, pypi
from setting import PEERS, Setting
from timing import VERDICTS, shell, timed

CHANGES = [
    ("cachetools", "7.0.2", "8.0.5"),
    ("toolz", "1.0.0", "1.2.0"),
    ("h11", "0.14.0", "0.16.0"),
]
# diff-cover counts whatever its report has, and truegreen only production code.
TESTS = ["*/tests/*", "*/test/*"]


@dataclass(frozen=True)
class Finding:
    percent: float | None
    missed: frozenset[tuple[str, int]]


def by_truegreen(setting: Setting, project: Path, base: str, env: dict[str, str]) -> Finding:
    ran = timed([setting.truegreen, "check", "--json", "--base", base], project, env, VERDICTS)
    verdict = json.loads(ran.output)
    figures = [tier["metrics"].get("changed_coverage") for tier in verdict["tiers"]]
    percent = next((round(figure, 6) for figure in figures if figure is not None), None)
    findings = verdict["violations"] + verdict["notes"]
    listing = "\n".join(one["evidence"] for one in findings if one["rule"] == "changed_coverage")
    missed = {
        (path, line)
        for path, ranges in re.findall(r"^not run: (.+):([-\d, ]+)$", listing, re.MULTILINE)
        for first, last in re.findall(r"(\d+)-?(\d*)", ranges)
        for line in range(int(first), int(last or first) + 1)
    }
    return Finding(percent, frozenset(missed))


def by_diff_cover(project: Path, base: str, env: dict[str, str]) -> Finding:
    # A test that fails on today's Python changes nothing here.
    shell("pytest -p no:cacheprovider --cov --cov-report=xml:../peer.xml || true", project, env)
    result = project.with_name("peer.json")
    options = [f"--compare-branch={base}", f"--format=json:{result}", "--exclude", *TESTS]
    timed([PEERS / "diff-cover", "../peer.xml", "--quiet", *options], project, env)
    found = json.loads(result.read_text())
    total, files = found["total_num_lines"], found["src_stats"]
    missed = {(path, line) for path in files for line in files[path]["violation_lines"]}
    return Finding(round(100 - 100 * len(missed) / total, 6) if total else None, frozenset(missed))


def measure(setting: Setting) -> Iterator[Figure]:
    for name, base, version in CHANGES:
        project = history(setting.within(name), pypi, name, base, version)
        env = setting.env | {"PYTHONPATH": f"{project}/src:{project}"}
        ours, theirs = by_truegreen(setting, project, base, env), by_diff_cover(project, base, env)
        for path, line in sorted(ours.missed ^ theirs.missed)[:10]:
            print(f"  only {'ours' if (path, line) in ours.missed else 'theirs'}: {path}:{line}")
        what = f"{name} {version} against {base}: {len(ours.missed)} changed lines missed"
        is_equal = ours == theirs and ours.percent is not None
        yield Figure(what, f"{ours.percent}%", f"{theirs.percent}%", is_equal)
