"""Generated changes of any size, each hard in its own way, with the verdict that each must get."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial

TESTS_PER_FILE = 10
TIER = """
[tier.{name}]
root = "{root}"

[[tier.{name}.step]]
name = "test"
kind = "test"
run = 'cp "$REPORTS/$(cat {up}source-side)$(cat {up}tests/test_side.py)"/* "$TRUEGREEN_OUT"'
"""
# A file's path, and its text with one test between the bars.
OTHER_LANGUAGES = {
    "JavaScript": ("shop.test.js", "|test('N', () => { expect(price(N)).toBe(VALUE); });\n|"),
    "Go": (
        "shop_test.go",
        "package shop\n|func TestN(t *testing.T) { if Price(N) != VALUE { t.Fail() } }\n|",
    ),
    "Rust": (
        "src/lib.rs",
        "#[cfg(test)]\nmod tests {\n|#[test]\nfn tN() { assert_eq!(price(N), VALUE); }\n|}\n",
    ),
}


@dataclass(frozen=True)
class Test:
    path: str
    name: str
    fails: bool = False


@dataclass
class Change:
    """Its step runs no test, but copies the report that was prepared for the tree that it is in."""

    before: dict[str, str] = field(default_factory=dict)
    #: The files that differ. `None` deletes one.
    after: dict[str, str | None] = field(default_factory=dict)
    base: list[Test] = field(default_factory=lambda: listed(1))
    #: `None` where they are the base's.
    now: list[Test] | None = None
    #: The base's tests on the new source, for a change that edits tests.
    replay: list[Test] | None = None
    #: Further reports of each side, by file name.
    base_reports: dict[str, str] = field(default_factory=dict)
    reports: dict[str, str] = field(default_factory=dict)
    config: str = TIER.format(name="all", root=".", up="")
    commits: int = 1
    decision: str = "PROCEED"
    #: The length that each of these lists of the ledger must have.
    ledger: dict[str, int] = field(default_factory=dict)


def module(index: int, top: str = "shop") -> str:
    return f"{top}/part{index // 100}/module{index}.py"


def test_file(index: int, top: str = "tests") -> str:
    return f"{top}/part{index // 100}/test_module{index}.py"


def cases(index: int, count: int = TESTS_PER_FILE) -> range:
    return range(index * count, (index + 1) * count)


def source(numbers: Iterable[int], name: str = "price", extra: str = "") -> str:
    return "".join(
        f"def {name}{n}(amount):\n    rate = amount * {n + 1000}\n    return rate{extra}\n\n\n"
        for n in numbers
    )


def tests(
    index: int, numbers: Iterable[int], name: str = "test_price", offset: int = 0, top: str = "shop"
) -> str:
    return f"from {top}.part{index // 100} import module{index} as shop\n" + "".join(
        f"\n\ndef {name}{n}():\n    assert shop.price{n}(1) == {n + 1000 + offset}\n"
        for n in numbers
    )


def listed(
    files: int,
    count: int = TESTS_PER_FILE,
    name: str = "test_price",
    top: str = "tests",
    fails: bool = False,
) -> list[Test]:
    return [
        Test(test_file(index, top), f"{name}{n}", fails)
        for index in range(files)
        for n in cases(index, count)
    ]


def project(modules: int, count: int = TESTS_PER_FILE) -> dict[str, str]:
    files = {module(index): source(cases(index, count)) for index in range(modules)}
    return files | {test_file(index): tests(index, cases(index, count)) for index in range(modules)}


def files_with_one_edited(size: int) -> Change:
    edited = {module(0): source(cases(0, 1), extra=" + 0")}
    return Change(project(size // 2, 1), {**edited})


def files_with_a_hundredth_edited(size: int) -> Change:
    edited = range(size // 100)
    after: dict[str, str | None] = {test_file(i): tests(i, cases(i, 1), offset=1) for i in edited}
    base, replay = listed(len(edited), 1), listed(len(edited), 1, fails=True)
    return Change(project(size // 2, 1), after, base, replay=replay, decision="REVIEW")


def tests_that_pass(size: int) -> Change:
    return Change(base=listed(size // TESTS_PER_FILE))


def tests_that_break(size: int) -> Change:
    base, now = (listed(size // TESTS_PER_FILE, fails=fails) for fails in (False, True))
    return Change(base=base, now=now, decision="STOP", ledger={"broke": size})


def tests_that_break_or_vanish(size: int) -> Change:
    base, now = listed(size // TESTS_PER_FILE), listed(size // TESTS_PER_FILE, fails=True)[::2]
    ledger = {"broke": size // 2, "removed": size // 2}
    return Change(base=base, now=now, decision="STOP", ledger=ledger)


def tests_that_still_fail(size: int) -> Change:
    base = listed(size // TESTS_PER_FILE, fails=True)
    return Change(base=base, decision="REVIEW", ledger={"still_failing": size})


def tests_that_move(size: int) -> Change:
    base, now = (listed(size // TESTS_PER_FILE, top=top) for top in ("tests", "tests/unit"))
    return Change(base=base, now=now, ledger={"renamed": size})


def table_rows_that_change(size: int) -> Change:
    def rows(value: int) -> list[Test]:
        return [Test(it.path, f"{it.name}[{value}]") for it in listed(size // TESTS_PER_FILE)]

    return Change(base=rows(1), now=rows(2), ledger={"added": size, "removed": size})


def lines_with_coverage(size: int) -> Change:
    modules = range(size // 100)
    lines = "".join(f"DA:{line + 1},1\n" for line in range(100))
    lcov = {"lcov.info": "".join(f"SF:{module(i)}\n{lines}end_of_record\n" for i in modules)}
    before = {module(index): source(cases(index, 20)) for index in modules}
    edited = modules[: len(modules) // 10]
    after: dict[str, str | None] = {module(i): source(cases(i, 20), extra=" + 0") for i in edited}
    return Change(before, after, base_reports=lcov, reports=lcov)


def one_file(size: int, text: str, now: list[Test] | None, fails: bool = False) -> Change:
    before = {test_file(0): tests(0, range(size))}
    replay = listed(1, size, fails=fails)
    return Change(before, {test_file(0): text}, listed(1, size), now, replay, decision="REVIEW")


def one_file_with_expectations_edited(size: int) -> Change:
    return one_file(size, tests(0, range(size), offset=1), None, fails=True)


def one_file_with_tests_renamed(size: int) -> Change:
    change = one_file(size, tests(0, range(size), "test_cost"), listed(1, size, "test_cost"))
    change.decision = "PROCEED"
    return change


def one_file_with_tests_removed(size: int) -> Change:
    change = one_file(size, tests(0, range(0, size, 2)), listed(1, size)[::2])
    change.ledger = {"removed": size // 2}
    return change


def one_file_with_tests_added(size: int) -> Change:
    change = one_file(size, tests(0, range(2 * size)), listed(1, 2 * size))
    change.before[module(0)] = source(range(size))
    change.after[module(0)] = source(range(2 * size))
    change.decision, change.ledger = "PROCEED", {"added": size}
    return change


def one_file_in(path: str, sample: str, size: int) -> Change:
    def text(value: str) -> str:
        head, test, tail = sample.replace("VALUE", value).split("|")
        return head + "".join(test.replace("N", str(n)) for n in range(size)) + tail

    return Change({path: text("1")}, {path: text("2")}, replay=listed(1))


def diff_of_moved_files(size: int) -> Change:
    after: dict[str, str | None] = dict.fromkeys(project(size // 2))
    for index in range(size // 2):
        after[module(index, "store")] = f"# Moved.\n{source(cases(index))}"
        after[test_file(index, "tests/store")] = tests(index, cases(index), top="store")
    base, now = listed(size // 2), listed(size // 2, top="tests/store")
    return Change(project(size // 2), after, base, now, base, ledger={"renamed": len(base)})


def diff_of_edited_tests(size: int) -> Change:
    after: dict[str, str | None] = {test_file(i): tests(i, cases(i), offset=1) for i in range(size)}
    replay = listed(size, fails=True)
    return Change(project(size), after, listed(size), replay=replay, decision="REVIEW")


def diff_of_deleted_tests(size: int) -> Change:
    after: dict[str, str | None] = {test_file(index): None for index in range(1, size + 1)}
    base, ledger = listed(size + 1), {"removed": size * TESTS_PER_FILE}
    return Change(project(size + 1), after, base, listed(1), base, decision="REVIEW", ledger=ledger)


def diff_of_new_tests_that_fail(size: int) -> Change:
    new = range(1, size + 1)
    after: dict[str, str | None] = {test_file(index): tests(index, cases(index)) for index in new}
    now = listed(1) + listed(size + 1, fails=True)[TESTS_PER_FILE:]
    ledger = {"broke": size * TESTS_PER_FILE}
    return Change(project(1), after, now=now, decision="STOP", ledger=ledger)


def diff_of_rewritten_functions(size: int) -> Change:
    after: dict[str, str | None] = {
        module(index): source(cases(index), "cost", " + 0") for index in range(size)
    }
    return Change({module(index): source(cases(index)) for index in range(size)}, after)


def tiers(size: int) -> Change:
    before = project(size * 100, 1)
    roots = [f"shop/part{index}" for index in range(size)]
    config = "".join(
        TIER.format(name=f"part{index}", root=root, up="../../") for index, root in enumerate(roots)
    )
    return Change(before, config=config)


def commits(size: int) -> Change:
    return Change(project(10), commits=size)


def files_that_import_each_other(size: int) -> Change:
    """Only a runner that is known can be narrowed. It is planned, and not run."""
    change = files_with_one_edited(size)
    for index in range(1, size // 2):
        parent = module((index - 1) // 2).removesuffix(".py").replace("/", ".")
        change.before[module(index)] = f"import {parent}\n{change.before[module(index)]}"
    change.after = {module(3): f"{change.before[module(3)]}# Edited.\n"}
    change.config = '[tier.all]\ntoolchain = "pytest"\n'
    return change


@dataclass(frozen=True)
class Shape:
    make: Callable[[int], Change]
    #: The smaller size. The larger is ten times that.
    size: int
    commands: tuple[str, ...] = ("check",)


AGAIN = ("check", "later check", "status")
SHAPES = {
    "files, one edited": Shape(files_with_one_edited, 10_000, (*AGAIN, "report", "audit")),
    "files, 1% edited tests": Shape(files_with_a_hundredth_edited, 10_000),
    "files that import": Shape(files_that_import_each_other, 10_000, ("fast",)),
    "tests that pass": Shape(tests_that_pass, 10_000, (*AGAIN, "report")),
    "tests that break": Shape(tests_that_break, 10_000, (*AGAIN, "outputs")),
    "tests, broken or gone": Shape(tests_that_break_or_vanish, 10_000),
    "tests that still fail": Shape(tests_that_still_fail, 10_000),
    "tests that moved": Shape(tests_that_move, 10_000),
    "tests with other rows": Shape(table_rows_that_change, 10_000),
    "lines with coverage": Shape(lines_with_coverage, 100_000),
    "tests of a file edited": Shape(one_file_with_expectations_edited, 1_000),
    "tests of a file renamed": Shape(one_file_with_tests_renamed, 1_000),
    "tests of a file halved": Shape(one_file_with_tests_removed, 1_000),
    "tests of a file added": Shape(one_file_with_tests_added, 1_000),
    **{
        f"tests of a {name} file edited": Shape(partial(one_file_in, *sample), 1_000)
        for name, sample in OTHER_LANGUAGES.items()
    },
    "moved files": Shape(diff_of_moved_files, 100),
    "edited test files": Shape(diff_of_edited_tests, 100, ("check", "audit")),
    "deleted test files": Shape(diff_of_deleted_tests, 100),
    "new failing test files": Shape(diff_of_new_tests_that_fail, 100, ("begin", *AGAIN)),
    "rewritten source files": Shape(diff_of_rewritten_functions, 100),
    "tiers": Shape(tiers, 20, AGAIN),
    "commits": Shape(commits, 1_000, (*AGAIN, "report")),
}
