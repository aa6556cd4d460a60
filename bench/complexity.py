"""Runs `truegreen complexity` beside lizard, on the same files of this Python's own library."""

import ast
import csv
import json
import shutil
import sysconfig
import warnings
from collections.abc import Iterator
from pathlib import Path

from figure import Figure, at_least, shown
from setting import PEERS, Setting
from timing import Command, timed

# A function's file, and the line of its name.
Place = tuple[str, int]


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef):
            yield child
            yield from own_nodes(child)


def only_lizard_counts(node: ast.AST) -> bool:
    """The documented differences in Python: `finally`, and `case _`."""
    if isinstance(node, ast.match_case):
        return isinstance(node.pattern, ast.MatchAs) and node.pattern.name is None
    return isinstance(node, ast.Try | ast.TryStar) and bool(node.finalbody)


def documented_differences(tree: Path, paths: list[str]) -> dict[Place, int]:
    """Python's own parser finds them, so neither side has a say."""
    warnings.simplefilter("ignore")
    found = {}
    for path in filter(lambda path: path.endswith(".py"), paths):
        try:
            module = ast.parse((tree / path).read_bytes())
        except (SyntaxError, ValueError):
            continue
        for node in ast.walk(module):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                found[path, node.lineno] = sum(map(only_lizard_counts, own_nodes(node)))
    return found


def measure(setting: Setting) -> Iterator[Figure]:
    tree, listing = setting.scratch / "library", setting.scratch / "files"
    litter = shutil.ignore_patterns("site-packages", "__pycache__")
    shutil.copytree(sysconfig.get_path("stdlib"), tree, ignore=litter)
    our_run = timed([setting.truegreen, "complexity", "--all", "--json"], tree, setting.env)
    functions = json.loads(our_run.output)["functions"]
    ours = {(found["path"], found["line"]): found["complexity"] for found in functions}
    paths = sorted({path for path, _ in ours})
    listing.write_text("".join(f"{path}\n" for path in paths))
    lizard: Command = [PEERS / "lizard", "--csv", "--input_file", listing]
    # lizard exits with 1 when it has warnings.
    their_run = timed(lizard, tree, expect=(0, 1))
    rows = csv.reader(their_run.output.splitlines())
    theirs = {(row[6], int(row[9])): int(row[1]) for row in rows if len(row) > 10}

    times = f"complexity takes {our_run.wall:.2f} s, lizard {their_run.wall:.1f} s"
    yield at_least(f"{len(ours):,} functions: {times}", their_run.wall / our_run.wall, 5)
    set_aside = documented_differences(tree, paths)
    shared, either = ours.keys() & theirs.keys(), len(ours.keys() | theirs.keys())
    equal = sum(ours[place] == theirs[place] for place in shared)
    agreed = sum(ours[place] + set_aside.get(place, 0) == theirs[place] for place in shared)
    yield Figure("Functions with the same complexity", shown(100 * equal / either, "%"))
    yield at_least("With the documented differences set aside", 100 * agreed / either, 95, "%")
