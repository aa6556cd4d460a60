"""Routes each request, logs it, and takes the test's orders."""

from __future__ import annotations

import base64
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from .api import ARCHIVE_KEY, Api, days_ago, find_route
from .device import DeviceFlow
from .faults import Fault
from .messages import Refusal, Reply, Request
from .openapi import Description
from .people import act
from .repository import Repository

API_PATH = re.compile(r"/api/v3/(?:repos/([^/]+/[^/]+)|repositories/1)(/.*)?")
GIT_PATH = re.compile(r"/[^/]+/[^/]+/(info/refs|git-\w+-pack)")
FIRST_NAME = "acme/shop"


class Hub:
    def __init__(self, api: Api, description: Description, token: str) -> None:
        self.api, self.description, self.token = api, description, token
        self.repository: Repository = api.repository
        self.device = DeviceFlow(api.web, token)
        self.faults: list[Fault] = []
        self.calls: list[str] = []
        # Breaches of the description by either side, and tokens in the wrong place.
        self.problems: list[str] = []

    def serve(self, request: Request) -> Reply | None:
        if self.token in request.target or self.token.encode() in request.body:
            self.problems.append("the token is in a URL or a body")
        if match := API_PATH.fullmatch(request.path):
            return self.serve_api(request, match[1], match[2] or "")
        if match := GIT_PATH.fullmatch(request.path):
            name = "push" if match[1] == "git-receive-pack" else f"git {match[1]}"
            return self.attempt(name, partial(self.serve_git, request, match[1]))
        name = f"{request.method} {request.path[1:]}"
        return self.attempt(name, partial(self.device.serve, request))

    def serve_archive(self, request: Request) -> Reply | None:
        """The second host, which must never see the token."""
        if "authorization" in request.headers:
            self.problems.append("the token was sent to another host")

        def archive() -> Reply:
            if request.query.get("token") != ARCHIVE_KEY:
                raise Refusal(404, "Not Found")
            sha = request.path[1:]
            top = f"--prefix=acme-shop-{sha[:7]}/"
            return Reply(200, self.repository.run("archive", "--format=tar.gz", top, sha))

        return self.attempt("archive", archive)

    def serve_git(self, request: Request, path: str) -> Reply:
        login = base64.b64decode(request.headers.get("authorization", "").partition(" ")[2])
        if login.partition(b":")[2] != self.token.encode():
            return Reply(401, headers={"WWW-Authenticate": 'Basic realm="GitHub"'})
        return self.repository.serve(request, path)

    def serve_api(self, request: Request, slug: str | None, path: str) -> Reply | None:
        name = f"{request.method} {path[1:] or 'repository'}"
        if slug not in (None, FIRST_NAME, self.api.settings["name"]):
            name += f" of {slug}"
        found = find_route(request.method, path)
        if not found:
            self.problems.append(f"{name}: no such endpoint")
            return Refusal(404, "Not Found").reply
        template, handler, arguments = found

        def answer() -> Reply:
            if request.headers.get("authorization") != f"Bearer {self.token}":
                raise Refusal(401, "Bad credentials")
            if slug in (None, self.api.settings["name"]):
                return handler(self.api, request, *arguments)
            if slug != FIRST_NAME:
                raise Refusal(404, "Not Found")
            moved = Refusal(301, "Moved Permanently").reply
            moved.headers["Location"] = f"{self.api.web}/api/v3/repositories/1{path}"
            return moved

        operation = self.description.operation(request.method, template)
        self.problems += (f"{name}: {fault}" for fault in operation.request_faults(request))
        reply = self.attempt(name, answer)
        if reply:
            self.problems += (f"reply to {name}: {fault}" for fault in operation.complete(reply))
        return reply

    def attempt(self, name: str, answer: Callable[[], Reply]) -> Reply | None:
        self.calls.append(name)
        fault = next((fault for fault in self.faults if fault.strikes(name)), None)
        try:
            return fault.apply(answer, self.repository) if fault else answer()
        except Refusal as refusal:
            return refusal.reply

    def obey(self, order: str, value: Any) -> Any:
        if order == "fault":
            self.faults.append(Fault(**value))
        elif order == "set":
            self.api.settings.update(value)
        elif order == "device":
            self.device.errors = value
        elif order == "advance":
            self.repository.advance(value)
        elif order == "close":
            return self.add_closed_pull(**value)
        elif order == "edit":
            self.api.pull(value.pop("number")).update(value)
        elif order == "act":
            act(self.api, *value)
        elif order == "comments":
            return self.api.history["comments"]
        elif order == "deliver":
            payload, faults = self.description.webhook(*value)
            self.problems += faults
            return payload
        elif order == "calls":
            return self.calls
        elif order == "pulls":
            return [self.api.current(pull) for pull in self.api.pulls]
        elif order == "problems":
            problems, self.problems = self.problems, []
            return problems
        return None

    def add_closed_pull(
        self, commit: str, days: float, is_merged: bool = True, base: str = "main", **fields: Any
    ) -> int:
        """One that was squashed into `commit`."""
        sha, parent = self.repository.git("rev-parse", commit, f"{commit}^").split()
        when = days_ago(days)
        fields = {"state": "closed", "merge_commit_sha": sha, "updated_at": when, **fields}
        ends = {"ref": f"topic-{sha[:7]}", "sha": sha}, {"ref": base, "sha": parent}
        self.api.add_pull(*ends, merged_at=when if is_merged else None, **fields)
        return len(self.api.pulls)
