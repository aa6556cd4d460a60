"""Times `check` beside the same commands run bare, and `audit` beside checkwash."""

import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from cases import lay_out
from figure import Figure, at_least, at_most
from setting import PEERS, Setting
from timing import VERDICTS, Command, best, in_turns, timed

CHECK_RATIO, CHECK_ALLOWANCE, AUDIT_SPEEDUP = 1.1, 0.05, 10
ROUNDS = 9

SOURCE_EDITS = {
    "python": ["append", "src/invoicing/terms.py", "# A comment.\n"],
    "node": ["append", "src/time.js", "// A comment.\n"],
    "rust": ["append", "src/size.rs", "// A comment.\n"],
    "go": ["append", "zone.go", "\n// A comment.\n"],
}

THREE_FILES = [
    ["replace", "src/invoicing/terms.py", "(today - due).days)", "(today - due).days - 1)"],
    ["replace", "tests/test_terms.py", "10)) == 7", "10)) >= 0"],
    ["replace", "tests/test_money.py", "def test_format_negative", "def test_format_minus"],
]


def race(setting: Setting, project: Path, *commands: Command) -> list[float]:
    """The least wall time of each. The first round only warms caches, and stores the base."""
    sides = [partial(timed, command, project, setting.env, VERDICTS) for command in commands]
    return [best(costs[1:]).wall for costs in in_turns(ROUNDS + 1, *sides)]


def bare_line(setting: Setting, project: Path) -> str:
    """The plan's commands, without the cost of npx, and without Go's cache of test results."""
    plan = timed([setting.truegreen, "check", "--dry-run", "--json"], project, setting.env)
    lines = [step["run"] for tier in json.loads(plan.output)["tiers"] for step in tier["steps"]]
    lines = [re.sub("^go test", "go test -count=1", line.removeprefix("npx ")) for line in lines]
    # A failure must not look like one of our verdicts.
    return " && ".join(["PATH=node_modules/.bin:$PATH", *lines]) + " || exit 2"


def time_check(setting: Setting, language: str) -> Figure:
    project = lay_out(setting, language, [SOURCE_EDITS[language]])
    bare = ["sh", "-c", bare_line(setting, project)]
    ours, theirs = race(setting, project, [setting.truegreen, "check"], bare)
    what = f"{language}: check takes {ours:.3f} s, its commands bare {theirs:.3f} s"
    return at_most(what, ours / theirs, CHECK_RATIO + CHECK_ALLOWANCE / theirs)


def time_audit(setting: Setting) -> Figure:
    project = lay_out(setting, "python", THREE_FILES)
    peer: Command = [PEERS / "checkwash", "check"]
    ours, theirs = race(setting, project, [setting.truegreen, "audit"], peer)
    what = f"audit takes {ours * 1000:.0f} ms, checkwash {theirs * 1000:.0f} ms"
    return at_least(what, theirs / ours, AUDIT_SPEEDUP)


def measure(setting: Setting) -> Iterator[Figure]:
    for language in SOURCE_EDITS:
        yield time_check(setting.within(language), language)
    yield time_audit(setting.within("audit"))
