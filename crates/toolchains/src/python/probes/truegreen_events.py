"""Writes the events that truegreen reads, one JSON object to a line."""

from __future__ import annotations

import os
from json import dumps

# Bound now, as tests may patch these, change the environment, or fake the file system.
_write = os.write
_getpid = os.getpid
_owner = os.getpid()
_events = os.open(
    os.path.join(os.environ["TRUEGREEN_OUT"], "events.jsonl"),
    os.O_WRONLY | os.O_CREAT | os.O_APPEND,
)
# From Python's way of keeping a file name's bytes that are not UTF-8, to truegreen's.
_RAW_BYTES = {0xDC00 + byte: 0x10FF00 + byte for byte in range(0x80, 0x100)}


def emit(event: str, **fields: object) -> None:
    # A forked child that falls back into the runner must not report a second time.
    if _getpid() == _owner:
        _write(_events, (dumps({"event": event, **fields}) + "\n").encode())


def printable(text: object) -> str:
    """JSON can hold a lone surrogate, but its readers refuse one."""
    return str(text).translate(_RAW_BYTES).encode("utf-8", "backslashreplace").decode()
