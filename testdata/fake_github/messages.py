"""Requests and replies, as the handlers see them."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit


@dataclass
class Request:
    method: str
    target: str
    headers: dict[str, str]
    body: bytes

    @property
    def path(self) -> str:
        return unquote(urlsplit(self.target).path)

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.target).query))

    @property
    def json(self) -> Any:
        return json.loads(self.body)


@dataclass
class Reply:
    status: int
    # Bytes are sent as they are, and anything else as JSON.
    body: Any = b""
    headers: dict[str, str] = field(default_factory=dict)
    # Whether the connection drops halfway through the body.
    is_cut: bool = False


class Refusal(Exception):
    def __init__(self, status: int, message: str, **more: Any) -> None:
        body = {"message": message, "documentation_url": "https://docs.invalid/rest", **more}
        self.reply = Reply(status, body)


def invalid(resource: str, **detail: str) -> Refusal:
    return Refusal(422, "Validation Failed", errors=[{"resource": resource, **detail}])
