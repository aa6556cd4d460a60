"""What can go wrong with a call."""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from email.utils import formatdate
from typing import Any

from .messages import Refusal, Reply, invalid
from .repository import Repository

SECONDARY = "You have exceeded a secondary rate limit."
# The limit's reset is by the server's clock, which is not the client's.
CLOCK_SKEW = 7200


@dataclass
class Fault:
    # A pattern for the whole of a call's name, such as `POST pulls`.
    call: str
    kind: str
    value: Any
    times: int
    # How many matching calls succeed first.
    after: int

    def strikes(self, call: str) -> bool:
        if not self.times or not re.fullmatch(self.call, call):
            return False
        if self.after:
            self.after -= 1
            return False
        self.times -= 1
        return True

    def apply(self, answer: Callable[[], Reply], repository: Repository) -> Reply | None:
        """The reply to give in place of `answer()`; None drops the connection."""
        if self.kind == "dropped_before":
            return None
        if self.kind == "dropped_after":
            answer()
            return None
        if self.kind == "cut_short":
            return replace(answer(), is_cut=True)
        if self.kind == "moved_head":
            repository.advance(self.value)
            return answer()
        if self.kind == "error_after":
            answer()
            return Refusal(502, "Server Error").reply
        return self.refusal()

    def refusal(self) -> Reply:
        if self.kind == "primary_limit":
            now = int(time.time()) + CLOCK_SKEW
            headers = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(now + self.value)}
            headers["Date"] = formatdate(now, usegmt=True)
            return replace(Refusal(403, "API rate limit exceeded").reply, headers=headers)
        if self.kind == "secondary_limit" and self.value:
            return replace(Refusal(429, SECONDARY).reply, headers={"retry-after": str(self.value)})
        if self.kind == "secondary_limit":
            return Refusal(403, SECONDARY).reply
        if self.value == 422:
            return invalid("Request", code="custom", message="A rule forbids this").reply
        messages = {401: "Bad credentials", 403: "Resource not accessible by this token"}
        return Refusal(self.value, messages.get(self.value, "Server Error")).reply
