"""A pytest plugin that watches the tests and forks for mutants. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest
import truegreen_switch as switch
from truegreen_events import printable
from truegreen_forks import Workers, watching

if TYPE_CHECKING:
    from collections.abc import Callable, Generator

_workers = Workers()


def name_of(item: Any) -> str:
    return printable(item.config.cwd_relative_nodeid(item.nodeid))


@pytest.hookimpl(hookwrapper=True)
def pytest_cmdline_main(config: Any) -> Generator[None, Any, None]:
    """pytest-xdist takes longer to start than a few tests take to run."""
    if getattr(config.option, "numprocesses", None) and any("::" in it for it in config.args):
        config.option.numprocesses = 0
    yield


@pytest.hookimpl(hookwrapper=True)
def pytest_runtestloop(session: Any) -> Generator[None, Any, None]:
    items = {name_of(item): item for item in session.items}
    if items and not hasattr(session.config, "workerinput"):
        _workers.fork(lambda tests, tell: run(session, [items[test] for test in tests], tell))
    yield


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item: Any) -> Generator[None, Any, None]:
    with watching(name_of(item)):
        yield


@pytest.hookimpl(hookwrapper=True)
def pytest_fixture_setup(fixturedef: Any) -> Generator[None, Any, None]:
    """What a wider fixture computes is seen by more tests than the one that asked first."""
    test = switch.test
    if fixturedef.scope != "function" and fixturedef.func.__module__ != "_pytest.tmpdir":
        switch.test = ""
    yield
    switch.test = test


def pytest_unconfigure() -> None:
    _workers.release()


class Failures:
    def __init__(self, session: Any) -> None:
        self.session = session

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.failed:
            # This also makes pytest tear down the wider fixtures.
            self.session.shouldfail = "a test failed"


def run(session: Any, items: list[Any], tell: Callable[[bool], None]) -> None:
    config = session.config
    config.pluginmanager.register(Failures(session))
    # A fork never cleans up, so it gets a folder that the worker's next fork will empty.
    if hasattr(config, "_tmp_path_factory"):
        config._tmp_path_factory._given_basetemp = Path(switch.FOLDER, f"tmp-{os.getppid()}")
    for item, following in zip(items, [*items[1:], None]):
        # Describing a failure takes longer than most tests do.
        item.repr_failure = lambda *_, **__: ""
        config.hook.pytest_runtest_protocol(item=item, nextitem=following)
        tell(not session.shouldfail)
        if session.shouldfail:
            return
