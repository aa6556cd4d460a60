"""Times `truegreen inspect` beside other readers, in CPU time, on large generated reports.

Both sides must find the counts that were generated.
"""

import json
import random
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from figure import Figure, at_least, at_most
from setting import PEERS, Setting
from timing import MB, Command, best, in_turns, timed

ROUNDS = 3
LINES_PER_FILE = 400

COUNT_WITH_JUNITPARSER = """
import sys
from junitparser import JUnitXml
passed = [case.is_passed for suite in JUnitXml.fromfile(sys.argv[1]) for case in suite]
print(sum(passed), "of", len(passed))
"""


@dataclass(frozen=True)
class Sample:
    path: Path
    counts: dict[str, int]
    peer_says: str


def hit_counts(chance: random.Random) -> list[int]:
    return [chance.randrange(1, 500) if chance.random() < 0.8 else 0 for _ in range(LINES_PER_FILE)]


def write_cobertura(folder: Path) -> Sample:
    """Also a diff that adds the first file, so that diff-cover has lines to look up."""
    path, chance, files, covered = folder / "coverage.xml", random.Random(1), 0, 0
    missed_in_first = 0
    with path.open("w") as out:
        out.write('<?xml version="1.0"?>\n<coverage><sources><source>.</source></sources>\n')
        out.write('<packages><package name="src"><classes>\n')
        while out.tell() < 50 * MB:
            out.write(f'<class name="m{files}" filename="src/m{files}.py"><methods/><lines>\n')
            counts = hit_counts(chance)
            for line, hits in enumerate(counts, 1):
                branch = ' branch="true" condition-coverage="50% (1/2)"' if line % 8 == 0 else ""
                out.write(f'\t\t\t\t\t\t<line number="{line}" hits="{hits}"{branch}/>\n')
            out.write("</lines></class>\n")
            missed_in_first = missed_in_first if files else counts.count(0)
            files, covered = files + 1, covered + len(counts) - counts.count(0)
        out.write("</classes></package></packages></coverage>\n")
    header = "diff --git a/src/m0.py b/src/m0.py\n--- /dev/null\n+++ b/src/m0.py\n"
    hunk = f"@@ -0,0 +1,{LINES_PER_FILE} @@\n" + "+pass\n" * LINES_PER_FILE
    (folder / "change.diff").write_text(header + hunk)
    subprocess.run(["git", "init", "--quiet", str(folder)], check=True)
    totals = {"lines_total": files * LINES_PER_FILE, "lines_covered": covered}
    return Sample(path, totals, f"Missing: {missed_in_first} lines")


def write_lcov(folder: Path) -> Sample:
    path, chance, files, covered = folder / "lcov.info", random.Random(2), 0, 0
    with path.open("w") as out:
        while out.tell() < 100 * MB:
            out.write(f"TN:\nSF:/project/src/m{files}.c\n")
            counts = hit_counts(chance)
            out.writelines(f"FN:{line},f{line}\n" for line in range(1, LINES_PER_FILE, 20))
            out.writelines(f"FNDA:1,f{line}\n" for line in range(1, LINES_PER_FILE, 20))
            out.writelines(f"DA:{line},{hits}\n" for line, hits in enumerate(counts, 1))
            for line in range(8, LINES_PER_FILE, 8):
                out.write(f"BRDA:{line},0,0,1\nBRDA:{line},0,1,0\n")
            out.write("end_of_record\n")
            files, covered = files + 1, covered + len(counts) - counts.count(0)
    total = files * LINES_PER_FILE
    return Sample(path, {"lines_total": total, "lines_covered": covered}, f"{covered} of {total}")


def write_junit(folder: Path) -> Sample:
    path, suites = folder / "junit.xml", 1000
    trace = "at shop.check(shop.py:12)\n" * 10
    endings = ["/>"] * 97 + ["><skipped/></testcase>"] * 2
    endings.append(f'><failure message="1 &lt; 2">{trace}</failure></testcase>')
    with path.open("w") as out:
        out.write('<?xml version="1.0" encoding="utf-8"?>\n<testsuites>\n')
        for suite in range(suites):
            out.write(f'<testsuite name="tests.test_m{suite}" tests="{len(endings)}">\n')
            for case, ending in enumerate(endings):
                names = f'classname="tests.test_m{suite}" name="test_case_{case}"'
                out.write(f'  <testcase {names} time="0.001"{ending}\n')
            out.write("</testsuite>\n")
        out.write("</testsuites>\n")
    total, passed = suites * len(endings), suites * endings.count("/>")
    return Sample(path, {"total": total, "passed": passed}, f"{passed} of {total}")


def race(
    setting: Setting, name: str, sample: Sample, peer: Command, target: int
) -> Iterator[Figure]:
    commands: list[Command] = [[setting.truegreen, "inspect", "--json"], peer]
    sides = [partial(timed, [*command, sample.path], setting.scratch) for command in commands]
    ours, theirs = map(best, in_turns(ROUNDS, *sides))
    if not sample.counts.items() <= json.loads(ours.output).items():
        sys.exit(f"truegreen did not find {sample.counts}:\n{ours.output}")
    if sample.peer_says not in theirs.output:
        sys.exit(f"{name} did not say {sample.peer_says!r}:\n{theirs.output}")
    what = f"{sample.path.name}, {sample.path.stat().st_size / MB:.0f} MB"
    times = f"inspect takes {ours.cpu:.2f} s, {name} {theirs.cpu:.2f} s"
    yield at_least(f"{what}: {times}", theirs.cpu / ours.cpu, target)
    memory = f"{what}: our memory, to its {theirs.memory / MB:.0f} MB"
    yield at_most(memory, ours.memory / MB, 100, " MB")


def measure(setting: Setting) -> Iterator[Figure]:
    folder = setting.scratch
    diff_cover: Command = [PEERS / "diff-cover", "--diff-file=change.diff"]
    junitparser: Command = [PEERS / "python", "-c", COUNT_WITH_JUNITPARSER]
    yield from race(setting, "diff-cover", write_cobertura(folder), diff_cover, 15)
    yield from race(setting, "lcov", write_lcov(folder), ["lcov", "--summary"], 40)
    yield from race(setting, "junitparser", write_junit(folder), junitparser, 6)
