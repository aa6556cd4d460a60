"""Measures a test run with coverage.py, from the moment it is imported. PYTEST_DONT_REWRITE

It is a pytest plugin, and the front of the probe that its first argument names. It reads the
project's coverage settings but enforces none of them, and no failure of its own reaches the run.
"""

from __future__ import annotations

import atexit
import gc
import os
import sys
import time
import warnings
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import truegreen_lcov

if TYPE_CHECKING:
    from collections.abc import Iterator

OUT = os.environ["TRUEGREEN_OUT"]
KEPT = os.environ["TRUEGREEN_LCOV_RECORDS"]
ROOT = os.getcwd()
OWNER = os.getpid()
# Tests are measured too, to notice an assertion that no longer runs.
UNMEASURED = ["*/conftest.py", "*/site-packages/*"]


@contextmanager
def harmless() -> Iterator[None]:
    """The project may turn warnings into errors."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    except Exception as error:
        with open(os.path.join(OUT, "coverage-trouble"), "a", errors="replace") as trouble:
            trouble.write(f"coverage.py failed: {error}\n")


class Measurement:
    def __init__(self) -> None:
        self.tool: Any = None
        self.is_running = False
        self.has_own_scope = True

    def start(self) -> None:
        import coverage

        self.tool = coverage.Coverage(data_suffix=True)
        settings = self.tool.config
        scopes = ("source", "source_pkgs", "source_dirs", "run_include")
        self.has_own_scope = any(getattr(settings, name, None) for name in scopes)
        if not self.has_own_scope:
            settings.run_include = [os.path.join(ROOT, "*")]
            settings.run_omit = [*settings.run_omit, *below_the_root(UNMEASURED)]
        # Child processes read the settings anew, and data with and without branches do not combine.
        if "multiprocessing" not in settings.concurrency and not os.getenv(
            "COVERAGE_PROCESS_START"
        ):
            settings.branch = True
        settings.dynamic_context = None
        # Unlike the filter above, this also reaches warnings that are raised while tests run.
        settings.disable_warnings = [*settings.disable_warnings, "already-imported", "no-sysmon"]
        self.tool.start()
        self.is_running = True

    def stop(self) -> None:
        if self.is_running:
            self.is_running = False
            self.tool.stop()

    def save(self) -> None:
        self.stop()
        self.tool.save()

    def report(self) -> None:
        if os.getpid() != OWNER or self.tool is None:
            return
        with harmless():
            os.chdir(ROOT)
            self.save()
            self.tool.combine()
            if not self.has_own_scope:
                self.add_unloaded_files()
            settings = self.tool.config
            # The process is about to end, and its heap would be searched many times over.
            gc.disable()
            omit = [*settings.run_omit, *(settings.report_omit or [])]
            started = time.perf_counter()
            truegreen_lcov.write(self.tool, os.path.join(OUT, "covered", "lcov.info"), omit, KEPT)
            with open(os.path.join(OUT, "coverage-seconds"), "w") as spent:
                spent.write(str(time.perf_counter() - started))

    def add_unloaded_files(self) -> None:
        with open(os.path.join(OUT, "sources"), encoding="utf-8") as listed:
            paths = [path for path in listed.read().splitlines() if os.path.exists(path)]
        data = self.tool.get_data()
        # Files can only be added once the data knows which kind it holds.
        (data.add_arcs if self.tool.config.branch else data.add_lines)({})
        is_relative = self.tool.config.relative_files
        data.touch_files([path if is_relative else os.path.realpath(path) for path in paths])


def below_the_root(patterns: list[str]) -> list[str]:
    """The project itself may lie in a folder named `test`."""
    return [os.path.join(ROOT, start + pattern[2:]) for pattern in patterns for start in ("", "*/")]


measurement = Measurement()
with harmless():
    measurement.start()


def pytest_addoption(parser: Any, pluginmanager: Any) -> None:
    import pytest

    class GiveWay:
        """Where the project asks for pytest-cov, its measurement is the only one."""

        @pytest.hookimpl(hookwrapper=True)
        def pytest_load_initial_conftests(self, early_config: Any) -> Iterator[None]:
            options = early_config.known_args_namespace
            if getattr(options, "cov_source", None) and not getattr(options, "no_cov", False):
                with harmless():
                    measurement.stop()
                measurement.tool = None
            yield

    pluginmanager.register(GiveWay())


def pytest_sessionfinish(session: Any) -> None:
    if hasattr(session.config, "workerinput") and measurement.is_running:
        with harmless():
            measurement.save()


def pytest_unconfigure(config: Any) -> None:
    with harmless():
        measurement.stop()
        theirs = getattr(config.pluginmanager.getplugin("_cov"), "cov_controller", None)
        if theirs is not None:
            measurement.tool, measurement.has_own_scope = theirs.cov, True
    if not hasattr(config, "workerinput"):
        # By then pytest's exit code is settled.
        atexit.register(measurement.report)


if __name__ == "__main__":
    code = __import__(sys.argv.pop(1)).main()
    measurement.report()
    sys.exit(code)
