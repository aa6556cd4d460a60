"""Writes coverage.py's LCOV report, without analysing again what the last report did.

Analysing every file can take a third as long as the tests. A file's record follows from its text,
what ran of it, and the settings, so it is kept under a digest of those.
"""

from __future__ import annotations

import hashlib
import json
import os
import sys
from contextlib import suppress
from typing import Any

END = "end_of_record\n"
# These name a folder of this one run, and have no bearing on a record.
PASSING = {"data_file", "config_file", "config_files_attempted", "config_files_read"}


def write(tool: Any, outfile: str, omit: list[str], cache: str) -> None:
    def report(paths: list[str] | None) -> None:
        tool.lcov_report(morfs=paths, outfile=outfile, omit=omit, ignore_errors=True)

    import coverage

    data = tool.get_data()
    # A plugin's records may depend on anything.
    if tool.config.plugins:
        return report(None)
    settings = sorted(item for item in vars(tool.config).items() if item[0] not in PASSING)
    common = repr([sys.version, coverage.__version__, settings]).replace(os.getcwd(), "")
    keys = {path: key_of(path, data, common) for path in data.measured_files()}
    known = read(cache)
    records = {key: known.get(key, "") for key in keys.values()}
    fresh = {os.path.realpath(path): path for path, key in keys.items() if key not in known}
    if fresh:
        with suppress(coverage.exceptions.NoDataError):
            report(list(fresh.values()))
        for record in records_in(outfile):
            path = fresh.get(os.path.realpath(record.partition("SF:")[2].partition("\n")[0]))
            if path is None:
                return report(None)
            records[keys[path]] += record
    if not any(records.values()):
        return report(None)
    with open(outfile, "w", encoding="utf-8") as file:
        file.writelines(records.values())
    keep(records, cache)


def key_of(path: str, data: Any, common: str) -> str:
    ran = sorted((data.arcs(path) if data.has_arcs() else data.lines(path)) or [])
    key = hashlib.sha256(ascii([common, os.path.relpath(path), data.has_arcs(), ran]).encode())
    with suppress(OSError), open(path, "rb") as source:
        key.update(b"\0" + source.read())
    return key.hexdigest()


def records_in(report: str) -> list[str]:
    with suppress(FileNotFoundError), open(report, encoding="utf-8") as file:
        return [record + END for record in file.read().split(END)[:-1]]
    return []


def read(cache: str) -> dict[str, str]:
    with suppress(OSError, ValueError, TypeError), open(cache, encoding="utf-8") as file:
        return dict(json.load(file))
    return {}


def keep(records: dict[str, str], cache: str) -> None:
    draft = f"{cache}.{os.getpid()}"
    with suppress(OSError):
        with open(draft, "w", encoding="utf-8") as file:
            json.dump(records, file)
        os.replace(draft, cache)
