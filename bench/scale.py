#!/usr/bin/env python3
"""Shows how CPU time and memory grow with the work, and how the store does with the runs.

Steps only copy a prepared report, so the cost is that of truegreen and of Git.
"""

import argparse
import json
import shutil
from collections.abc import Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from figure import Figure, at_most
from scale_shapes import SHAPES, Change, Test
from setting import Setting
from timing import MB, VERDICTS, Cost, shell, timed

GROWTH = 10
# Sorting, the processor's caches and a busy machine cost a little more. A square would cost 100.
MOST_GROWTH = 15
RUNS, MOST_STORE_GROWTH = 1000, 1.05

OUTPUTS = [f"--output={name}=../out.{name}" for name in ("junit", "sarif", "html", "markdown")]
COMMANDS = {
    "begin": ["begin"],
    "check": ["check"],
    "later check": ["check"],
    "status": ["status"],
    "report": ["report"],
    "audit": ["audit"],
    "fast": ["check", "--profile=fast", "--dry-run"],
    "outputs": ["check", "--reuse", *OUTPUTS],
}


def write(root: Path, files: Mapping[str, str | None]) -> None:
    for path, text in files.items():
        if text is None:
            (root / path).unlink()
        else:
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text)


def junit(tests: list[Test]) -> str:
    failure = '<failure message="wrong">assert 1 == 2</failure>'
    cases = (
        f'<testcase classname="{it.path}" file="{it.path}" name="{it.name}">'
        f"{failure if it.fails else ''}</testcase>\n"
        for it in tests
    )
    return f"<testsuite>{''.join(cases)}</testsuite>"


def commit(files: Mapping[str, str]) -> str:
    """As `git fast-import` reads it."""
    edits = (f"M 644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items())
    return (
        f"commit refs/heads/main\ncommitter dev <dev@example.com> 0 +0000\ndata 0\n{''.join(edits)}"
    )


def lay_out(setting: Setting, change: Change) -> None:
    """Two files tell the step whose source and whose tests it is among."""
    project = setting.scratch / "project"
    project.mkdir()
    own = {"truegreen.toml": change.config, "source-side": "base", "tests/test_side.py": "#base"}
    history = [change.before | own, *({"log": str(n)} for n in range(1, change.commits))]
    line = "git init -qb main && git fast-import --quiet && git checkout -qf main"
    timed(["sh", "-c", line], project, setting.env, given="".join(map(commit, history)))

    tests = "#base" if change.replay is None else "#new"
    write(project, change.after | {"source-side": "new", "tests/test_side.py": tests})
    now = change.base if change.now is None else change.now
    for sides, results, more in [
        ("base#base", change.base, change.base_reports),
        ("base#new", now, {}),
        ("new#base", change.replay or [], {}),
        (f"new{tests}", now, change.reports),
    ]:
        write(setting.scratch / "reports" / sides, {"junit.xml": junit(results), **more})


def prepare(setting: Setting, name: str, size: int) -> tuple[str, dict[str, int]]:
    change = SHAPES[name].make(size)
    lay_out(setting, change)
    return change.decision, change.ledger


def verify(file: Path, decision: str, ledger: dict[str, int]) -> None:
    verdict = json.loads(file.read_text())
    lengths = {name: len(verdict["tests"][name]) for name in ledger}
    if (verdict["decision"], lengths) != (decision, ledger):
        raise SystemExit(f"{verdict['decision']} ({verdict['summary']}) with {lengths} is wrong")


def run(setting: Setting, *arguments: str, given: str = "") -> Cost:
    command = ["sh", "-c", 'exec "$@" >../answer.json', "sh", str(setting.truegreen), *arguments]
    env = setting.env | {"REPORTS": str(setting.scratch / "reports")}
    return timed(command, setting.scratch / "project", env, VERDICTS, given)


def costs(setting: Setting, name: str, size: int) -> dict[str, Cost]:
    """All that is large is done in another process, or its memory would count as truegreen's."""
    with ProcessPoolExecutor(1) as apart:
        expected = apart.submit(prepare, setting, name, size).result()
        found = {}
        for label in SHAPES[name].commands:
            found[label] = run(setting, *COMMANDS[label], "--json")
            if label.endswith("check"):
                apart.submit(verify, setting.scratch / "answer.json", *expected).result()
    shutil.rmtree(setting.scratch)
    return found


def growth(setting: Setting, name: str, shrink: int) -> Iterator[Figure]:
    size = SHAPES[name].size // shrink
    small, large = (costs(setting.within(str(it)), name, it) for it in (size, size * GROWTH))
    for label, (less, more) in {it: (small[it], large[it]) for it in small}.items():
        what = f"{size:,} to {size * GROWTH:,} {name}: {label}"
        seconds = f"{less.cpu:.2f} to {more.cpu:.2f} s"
        yield at_most(f"{what}, {seconds}", more.cpu / less.cpu, MOST_GROWTH)
        megabytes = f"{less.memory / MB:.0f} to {more.memory / MB:.0f} MB"
        yield at_most(f"{what}, {megabytes}", more.memory / less.memory, MOST_GROWTH)


def store(setting: Setting, runs: int) -> Iterator[Figure]:
    """Each run is of a new tree, in a new conversation, and every tenth is committed."""
    lay_out(setting, Change())
    project, sizes = setting.scratch / "project", []
    for number in range(1, runs + 1):
        start = {"session_id": str(number), "cwd": str(project), "hook_event_name": "SessionStart"}
        run(setting, "hook", "claude", "start", given=json.dumps(start))
        write(project, {"notes.txt": f"{number}\n"})
        run(setting, "check")
        if number % 10 == 0:
            shell("git add -A && git commit -qm More", project, setting.env)
        if number % (runs // 2) == 0:
            found = [it.stat() for it in (setting.scratch / "home").rglob("*")]
            sizes.append((len(found), sum(it.st_size for it in found) / MB))
    (files, megabytes), (more_files, more_megabytes) = sizes
    what = f"the store after {runs // 2} and {runs} runs"
    yield at_most(f"{what}: {files} and {more_files} files", more_files / files, MOST_STORE_GROWTH)
    what += f": {megabytes:.2f} and {more_megabytes:.2f} MB"
    yield at_most(what, more_megabytes / megabytes, MOST_STORE_GROWTH)


def measure(setting: Setting, only: str = "", shrink: int = 1) -> Iterator[Figure]:
    for name in SHAPES:
        if only in name:
            yield from growth(setting, name, shrink)
    if only in "store":
        yield from store(setting.within("store"), RUNS)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("truegreen", type=Path)
    parser.add_argument("--only", default="", help="a part of a shape's name, or `store`")
    parser.add_argument(
        "--shrink", type=int, choices=(1, 2, 5, 10), default=1, help="divides each size"
    )
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        given = Setting(options.truegreen.resolve(), Path(scratch).resolve())
        for figure in measure(given, options.only, options.shrink):
            print(figure, flush=True)
