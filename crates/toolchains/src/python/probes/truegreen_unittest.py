"""`python -m unittest`, reporting each test to truegreen."""

from __future__ import annotations

import os
import re
import sys
import unittest
from traceback import format_exception_only
from typing import Any

from truegreen_events import emit, printable

# How unittest names a failure in setUpClass and its like.
FIXTURE = re.compile(r"(\w+) \((.+)\)")
STOPPED = "the run was stopped before its last test"


def place_of(test: Any) -> dict[str, object]:
    fixture = FIXTURE.fullmatch(test.id())
    if fixture and not isinstance(test, unittest.TestCase):
        hook, owner = fixture.groups()
        module, _, name = (owner, "", "") if hook.endswith("Module") else owner.rpartition(".")
        return {"suite": module, "names": [name, hook] if name else [hook], "scope": "suite"}
    if type(test).__module__ == "unittest.loader":
        return {"suite": test._testMethodName, "scope": "suite"}
    module, name = type(test).__module__, printable(test.id())
    if not name.startswith(module + "."):
        return {"suite": module, "names": [name]}
    code = getattr(getattr(type(test), test._testMethodName, None), "__code__", None)
    file = getattr(sys.modules.get(module), "__file__", None)
    line = code.co_firstlineno if code and code.co_filename == file else None
    return {
        "suite": module,
        "names": name[len(module) + 1 :].split(".", 1),
        "file": file,
        "line": line,
    }


class Reporting(unittest.TestResult):
    """Goes in front of any class of results."""

    current: object = None
    status = "passed"
    messages: list[str]

    def record(self, test: Any, status: str, error: Any = None) -> None:
        message = printable("".join(format_exception_only(*error[:2]))) if error else ""
        if self.current is None:
            emit("result", status=status, message=message, **place_of(test))
        elif status == "failed" or (test is self.current and self.status == "passed"):
            self.status = status
            self.messages.append(message)

    def startTest(self, test: Any) -> None:
        self.current, self.status, self.messages = test, "passed", []
        super().startTest(test)

    def stopTest(self, test: Any) -> None:
        super().stopTest(test)
        if self.current is not None:
            emit("result", status=self.status, message="".join(self.messages), **place_of(test))
        self.current = None

    def addError(self, test: Any, err: Any) -> None:
        super().addError(test, err)
        self.record(test, "failed", err)

    def addFailure(self, test: Any, err: Any) -> None:
        super().addFailure(test, err)
        self.record(test, "failed", err)

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
        super().addSubTest(test, subtest, err)
        if err is not None:
            self.record(test, "failed", err)

    def addSkip(self, test: Any, reason: str) -> None:
        super().addSkip(test, reason)
        self.record(test, "skipped")

    def addExpectedFailure(self, test: Any, err: Any) -> None:
        super().addExpectedFailure(test, err)
        self.record(test, "skipped")

    def addUnexpectedSuccess(self, test: Any) -> None:
        super().addUnexpectedSuccess(test)
        self.record(test, "failed", (AssertionError, AssertionError("unexpected success")))


class Result(Reporting, unittest.TextTestResult):
    pass


class Runner(unittest.TextTestRunner):
    resultclass: Any = Result

    def run(self, test: Any) -> Any:
        if os.path.exists(os.path.join(os.path.dirname(__file__), "share.json")):
            from truegreen_share import keep_own

            keep_own(test)
        return super().run(test)


def main() -> int:
    emit("start")
    result = unittest.main(module=None, testRunner=Runner, exit=False).result
    if result.shouldStop:
        emit("trouble", message=STOPPED)
    emit("end")
    return 0 if result.wasSuccessful() else 1


if __name__ == "__main__":
    sys.exit(main())
