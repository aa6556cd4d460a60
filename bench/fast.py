"""Holds `check --profile fast` against the whole suite of a real project, in CPU time.

Modules that are not generated are edited one at a time and timed, first with no result stored for
the base and then with one. Bugs are then injected one at a time, spread evenly over those modules,
and the whole suite is run for each that `fast` lets through.
"""

import json
import os
import random
import re
import resource
import statistics
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path

from figure import Figure, at_least, at_most, shown
from releases import debian_go, history
from setting import Setting
from timing import VERDICTS, shell, timed

TIMED, BUGS = 9, 30
MOST_BYTES = 2 << 30
SUITE = ["go", "test", "-count=1", "./..."]
# Today's `go vet` refuses the names of their examples.
LEFT_OUT = "collate/sort_test.go encoding/example_test.go feature/plural/example_test.go"
SWAPS = {
    "==": "!=",
    "!=": "==",
    "<": ">=",
    ">": "<=",
    "<=": ">",
    ">=": "<",
    "+": "-",
    "&&": "||",
    "||": "&&",
    "true": "false",
    "false": "true",
}
COMMENT = r"//.*|/\*[\s\S]*?\*/"
STRING = r"\"(?:\\.|[^\"\n])*\"|'(?:\\.|[^'\n])*'|`[^`]*`"
TOKEN = re.compile(rf"{COMMENT}|{STRING}|\w+|(?<= )[-+<>=!&|]+(?=\s)")


@dataclass(frozen=True)
class Bug:
    module: Path
    token: re.Match[str]

    @property
    def place(self) -> str:
        line = self.token.string.count("\n", 0, self.token.start()) + 1
        return f"{self.module.name}:{line} {self.token[0]} to {SWAPS[self.token[0]]}"

    @property
    def text(self) -> str:
        whole, (start, end) = self.token.string, self.token.span()
        return whole[:start] + SWAPS[self.token[0]] + whole[end:]


def fast(setting: Setting, project: Path) -> tuple[set[str], float]:
    """The rules that were violated, and the time."""
    command = [str(setting.truegreen), "check", "--profile", "fast", "--json"]
    ran = timed(command, project, setting.env, VERDICTS)
    # A test that fails at random says nothing of the edit.
    return {it["rule"] for it in json.loads(ran.output)["violations"]} - {"flaky"}, ran.cpu


@contextmanager
def edited(module: Path, text: str) -> Iterator[None]:
    original = module.read_bytes()
    module.write_text(text, encoding="utf-8")
    try:
        yield
    finally:
        module.write_bytes(original)


def bugs_in(module: Path, chance: random.Random) -> list[Bug]:
    tokens = TOKEN.finditer(module.read_text(encoding="utf-8"))
    bugs = [Bug(module, token) for token in tokens if token[0] in SWAPS]
    chance.shuffle(bugs)
    return bugs


def gains(setting: Setting, project: Path, modules: list[Path]) -> Iterator[Figure]:
    whole = timed(SUITE, project, setting.env).cpu
    times = []
    for number, module in enumerate(modules):
        fresh = setting.within(str(number))
        with edited(module, module.read_text(encoding="utf-8") + "\n"):
            (rules, first), (_, again) = fast(fresh, project), fast(fresh, project)
        if rules:
            sys.exit(f"a harmless edit of {module} gave {', '.join(rules)}")
        times.append((first, again))
    first, again = map(statistics.median, zip(*times, strict=True))
    what = f"The median of {len(modules)} edits, against a suite of {whole:.0f} s"
    yield at_least(what, whole / first, 5)
    yield Figure("The same, with the base's result stored", shown(whole / again))
    yield Figure("The least gain", shown(whole / max(times)[0]))


def misses(setting: Setting, project: Path, modules: list[Path]) -> Figure:
    chance = random.Random(1)
    by_module = [bugs_in(module, chance) for module in modules]
    chance.shuffle(by_module)
    caught = missed = 0
    for bug in [bug for bug in chain(*zip_longest(*by_module)) if bug][:BUGS]:
        with edited(bug.module, bug.text):
            if fast(setting, project)[0] & {"build_failed", "test_broke", "no_evidence"}:
                caught += 1
            # Go's cache spares the packages that the bug cannot touch.
            elif timed(["go", "test", "./..."], project, setting.env, expect=(0, 1)).exit_code:
                print(f"  missed: {bug.place}")
                missed += 1
    what = f"Of {BUGS} bugs it catches {caught}; caught only by the whole suite"
    return at_most(what, missed, 0, "")


def measure(setting: Setting) -> Iterator[Figure]:
    # A bug may loop for ever, and take all memory as it goes. This process is the benchmark's own.
    os.environ["GOFLAGS"] = "-timeout=60s"
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    project = history(setting, debian_go, "golang-golang-x-text-dev", "0.7.0-1")
    prepare = f"""
        git rm -q {LEFT_OUT} go.sum; printf 'module golang.org/x/text\\ngo 1.17\\n' >go.mod
        git commit -qam 'Build with no other module'
        go test ./...
    """
    shell(prepare, project, setting.env)
    listing = shell(
        "go list -f '{{range .GoFiles}}{{$.Dir}}/{{.}}\n{{end}}' ./...", project, setting.env
    )
    modules = [Path(line) for line in listing.output.splitlines() if line]
    modules = [it for it in modules if b"DO NOT EDIT" not in it.read_bytes()[:200]]
    yield from gains(setting, project, sorted(random.Random(1).sample(modules, TIMED)))
    yield misses(setting, project, modules)
