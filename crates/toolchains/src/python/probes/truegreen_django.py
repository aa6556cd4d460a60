"""Runs a project's own command for Django's tests, reporting each test to truegreen.

Whichever runner class the project has chosen ends by calling a suite with a result.
"""

from __future__ import annotations

import json
import os
import runpy
import sys
import unittest
from pathlib import Path
from traceback import format_exception_only, print_exc
from typing import Any

from truegreen_events import emit, printable
from truegreen_unittest import STOPPED, Reporting


def watch_outermost_suites() -> None:
    call = unittest.BaseTestSuite.__call__
    is_running = False

    def watched(suite: Any, result: Any, *more: Any, **named: Any) -> Any:
        nonlocal is_running
        if is_running:
            return call(suite, result, *more, **named)
        if not isinstance(result, Reporting):
            result.__class__ = type("Result", (Reporting, type(result)), {})
        is_running, is_whole = True, False
        try:
            ended = call(suite, result, *more, **named)
            is_whole = not result.shouldStop
            return ended
        finally:
            is_running = False
            if not is_whole:
                emit("trouble", message=STOPPED)

    unittest.BaseTestSuite.__call__ = watched  # type: ignore[method-assign, assignment]


def load_only(wanted: set[str]) -> None:
    """A project's own script may take no labels, so its loader is narrowed."""
    names_in = unittest.TestLoader.getTestCaseNames

    def wanted_names(loader: Any, case: Any) -> list[str]:
        owner = f"{case.__module__}.{case.__qualname__}"
        is_whole = case.__module__ in wanted
        return [name for name in names_in(loader, case) if is_whole or f"{owner}.{name}" in wanted]

    unittest.TestLoader.getTestCaseNames = wanted_names  # type: ignore[method-assign, assignment]


def run_command() -> None:
    """As `python` would run the same arguments."""
    if sys.argv[1] == "-m":
        del sys.argv[:2]
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    else:
        del sys.argv[0]
        script = os.path.abspath(sys.argv[0])
        sys.path[0] = os.path.dirname(script)
        runpy.run_path(script, run_name="__main__")


def main() -> Any:
    emit("start")
    watch_outermost_suites()
    wanted = json.loads(Path(__file__).with_name("only.json").read_text(encoding="utf-8"))
    if wanted:
        load_only(set(wanted))
    code = None
    try:
        run_command()
    except SystemExit as ending:
        code = ending.code
    except Exception as error:
        # The settings, an app or a migration did not load, which fails every test.
        print_exc()
        message = printable("".join(format_exception_only(type(error), error)))
        emit("result", status="failed", message=message, suite="", scope="suite")
        code = 1
    emit("end")
    return code


if __name__ == "__main__":
    sys.exit(main())
