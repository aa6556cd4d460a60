"""Keeps pytest or unittest to one shard's test files. PYTEST_DONT_REWRITE

Every shard collects all the tests, so that they are imported as they are in a whole run.
"""

from __future__ import annotations

import json
import os
import sys
import unittest
from functools import lru_cache
from pathlib import Path
from typing import Any

SHARE = json.loads(Path(__file__).with_name("share.json").read_text(encoding="utf-8"))
FILES = {os.path.realpath(path): is_own for path, is_own in SHARE["files"].items()}


@lru_cache(maxsize=None)  # noqa: UP033 - `cache` came with Python 3.9
def is_own(path: str | None) -> bool:
    return bool(FILES.get(os.path.realpath(path or ""), SHARE["rest"]))


def pytest_collection_modifyitems(config: Any, items: list[Any]) -> None:
    own: list[Any] = []
    others: list[Any] = []
    for item in items:
        path = getattr(item, "path", None) or item.fspath
        (own if is_own(str(path)) else others).append(item)
    config.hook.pytest_deselected(items=others)
    items[:] = own


def keep_own(test: Any) -> bool:
    """Thins a suite out in place, as it may be a class of the project's own."""
    if isinstance(test, unittest.BaseTestSuite):
        kept: list[Any] = [inner for inner in test if keep_own(inner)]
        test._tests = kept
        return bool(kept)
    module = type(test).__module__
    # A module that does not load has no file to go by, so every shard tells of it.
    return module == "unittest.loader" or is_own(getattr(sys.modules.get(module), "__file__", ""))
