"""The REST endpoints of one repository, and the state behind them."""

from __future__ import annotations

import base64
import re
from collections import defaultdict
from collections.abc import Callable
from datetime import datetime, timedelta, timezone
from typing import Any
from urllib.parse import urlencode

from .messages import Refusal, Reply, Request, invalid
from .repository import Repository

Handler = Callable[..., Reply]
ROUTES: list[tuple[str, str, Handler]] = []
ARCHIVE_KEY = "signed-archive-key"


def route(method: str, template: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        ROUTES.append((method, template, handler))
        return handler

    return register


def find_route(method: str, path: str) -> tuple[str, Handler, tuple[str, ...]] | None:
    for known, template, handler in ROUTES:
        match = re.fullmatch(re.sub(r"\{\w+\}", "(.+)", template), path)
        if match and known == method:
            return "/repos/{owner}/{repo}" + template, handler, match.groups()
    return None


def days_ago(days: float) -> str:
    return (datetime.now(timezone.utc) - timedelta(days=days)).strftime("%Y-%m-%dT%H:%M:%SZ")


class Api:
    def __init__(self, repository: Repository, web: str, archives: str) -> None:
        self.repository, self.web, self.archives = repository, web, archives
        self.pulls: list[dict[str, Any]] = []
        self.labels: dict[str, dict[str, Any]] = {}
        self.history: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self.settings: dict[str, Any] = {
            "name": "acme/shop",
            "default_branch": "main",
            "archived": False,
            "has_drafts": True,
            "page_size": 100,
            "pages_elsewhere": False,
        }

    def add_pull(self, head: dict[str, str], base: dict[str, str], **fields: Any) -> dict[str, Any]:
        number = len(self.pulls) + 1
        url = f"{self.web}/{self.settings['name']}/pull/{number}"
        pull = {"number": number, "html_url": url, "head": head, "base": base, "state": "open"}
        self.pulls.append({**pull, "labels": [], "updated_at": days_ago(0), **fields})
        return self.pulls[-1]

    def current(self, pull: dict[str, Any]) -> dict[str, Any]:
        """An open pull request follows its branch."""
        if pull["state"] == "open":
            pull["head"]["sha"] = self.repository.head(pull["head"]["ref"]) or pull["head"]["sha"]
        return pull

    def page(self, request: Request, path: str, items: list[Any]) -> Reply:
        number = int(request.query.get("page", 1))
        size = min(int(request.query.get("per_page", 30)), self.settings["page_size"])
        origin = self.archives if self.settings["pages_elsewhere"] else self.web
        pages = {"prev": number - 1, "next": number + 1 if number * size < len(items) else 0}
        links = ", ".join(
            f"<{origin}/api/v3/repositories/1/{path}?{urlencode({**request.query, 'page': page})}>"
            f'; rel="{relation}"'
            for relation, page in pages.items()
            if page
        )
        return Reply(200, items[(number - 1) * size :][:size], {"Link": links} if links else {})

    @route("GET", "")
    def describe(self, request: Request) -> Reply:
        name = self.settings["name"]
        facts = {key: self.settings[key] for key in ("default_branch", "archived")}
        return Reply(200, {"id": 1, "full_name": name, "html_url": f"{self.web}/{name}", **facts})

    @route("GET", "/git/ref/{ref}")
    def read_ref(self, request: Request, ref: str) -> Reply:
        if not self.repository.git("for-each-ref"):
            raise Refusal(409, "Git Repository is empty.")
        sha = self.repository.git("show-ref", "--verify", "--hash", f"refs/{ref}")
        return Reply(200, {"ref": f"refs/{ref}", "object": {"type": "commit", "sha": sha}})

    @route("POST", "/git/refs")
    def create_ref(self, request: Request) -> Reply:
        ref, sha = request.json["ref"], request.json["sha"]
        if self.repository.git("for-each-ref", ref):
            raise Refusal(422, "Reference already exists")
        self.repository.git("update-ref", ref, sha, "")
        return Reply(201, {"ref": ref, "object": {"type": "commit", "sha": sha}})

    def commit(self, sha: str) -> dict[str, Any]:
        shown = self.repository.git("log", "-1", "--format=%H%n%T%n%P%n%B", sha, "--") + "\n"
        sha, tree, parents, message = shown.split("\n", 3)
        before = [{"sha": parent} for parent in parents.split()]
        return {"sha": sha, "tree": {"sha": tree}, "parents": before, "message": message.strip()}

    @route("GET", "/git/commits/{commit_sha}")
    def read_commit(self, request: Request, sha: str) -> Reply:
        return Reply(200, self.commit(sha))

    @route("POST", "/git/commits")
    def create_commit(self, request: Request) -> Reply:
        new = request.json
        parents = [word for parent in new.get("parents", []) for word in ("-p", parent)]
        sha = self.repository.git("commit-tree", new["tree"], *parents, "-m", new["message"])
        return Reply(201, self.commit(sha))

    def tree(self, sha: str, *options: str) -> dict[str, Any]:
        records = self.repository.git("ls-tree", "-z", *options, sha).split("\0")[:-1]
        fields = (re.split(r"[ \t]", record, maxsplit=3) for record in records)
        entries = [dict(zip(("mode", "type", "sha", "path"), each)) for each in fields]
        return {"sha": sha, "truncated": False, "tree": entries}

    @route("GET", "/git/trees/{tree_sha}")
    def read_tree(self, request: Request, sha: str) -> Reply:
        return Reply(200, self.tree(sha, *(["-r", "-t"] if "recursive" in request.query else [])))

    @route("POST", "/git/trees")
    def create_tree(self, request: Request) -> Reply:
        sha = self.repository.tree_with(request.json.get("base_tree"), request.json["tree"])
        return Reply(201, self.tree(sha))

    @route("GET", "/git/blobs/{file_sha}")
    def read_blob(self, request: Request, sha: str) -> Reply:
        content = base64.encodebytes(self.repository.run("cat-file", "blob", sha)).decode()
        return Reply(200, {"sha": sha, "content": content, "encoding": "base64"})

    @route("POST", "/git/blobs")
    def create_blob(self, request: Request) -> Reply:
        content = request.json["content"].encode()
        data = base64.b64decode(content) if request.json.get("encoding") == "base64" else content
        return Reply(201, {"sha": self.repository.git("hash-object", "-w", "--stdin", data=data)})

    @route("GET", "/tarball/{ref}")
    def link_to_archive(self, request: Request, ref: str) -> Reply:
        sha = self.repository.git("rev-parse", "--verify", f"{ref}^{{commit}}")
        return Reply(302, headers={"Location": f"{self.archives}/{sha}?token={ARCHIVE_KEY}"})

    @route("GET", "/pulls")
    def list_pulls(self, request: Request) -> Reply:
        query, owner = request.query, self.settings["name"].split("/")[0]
        pulls = [
            self.current(pull)
            for pull in self.pulls
            if query.get("state", "open") in ("all", pull["state"])
            and query.get("base") in (None, pull["base"]["ref"])
            and query.get("head") in (None, f"{owner}:{pull['head']['ref']}")
        ]
        key = "updated_at" if query.get("sort") == "updated" else "number"
        direction = query.get("direction", "desc" if key == "number" else "asc")
        pulls.sort(key=lambda pull: pull[key], reverse=direction == "desc")
        return self.page(request, "pulls", pulls)

    @route("POST", "/pulls")
    def open_pull(self, request: Request) -> Reply:
        new, ends = request.json, {}
        for end in ("head", "base"):
            if not (sha := self.repository.head(new[end])):
                raise invalid("PullRequest", field=end, code="invalid")
            ends[end] = {"ref": new[end], "sha": sha}
        if new.get("draft") and not self.settings["has_drafts"]:
            raise Refusal(422, "Draft pull requests are not supported in this repository.")
        if objection := self.objection(new):
            raise invalid("PullRequest", code="custom", message=objection)
        fields = {"title": new["title"], "body": new.get("body"), "draft": new.get("draft", False)}
        return Reply(201, self.add_pull(ends["head"], ends["base"], **fields))

    def objection(self, new: dict[str, Any]) -> str | None:
        head, base = new["head"], new["base"]
        if any(pull["state"] == "open" and pull["head"]["ref"] == head for pull in self.pulls):
            return f"A pull request already exists for {head}."
        if not self.repository.git("rev-list", f"{base}..{head}", "--"):
            return f"No commits between {base} and {head}"
        if len(new["title"]) > 256 or len(new.get("body", "")) > 65536:
            return "The title or the body is too long"
        return None

    def pull(self, number: str) -> dict[str, Any]:
        if not 0 < int(number) <= len(self.pulls):
            raise Refusal(404, "Not Found")
        return self.current(self.pulls[int(number) - 1])

    @route("PATCH", "/pulls/{pull_number}")
    def edit_pull(self, request: Request, number: str) -> Reply:
        self.pull(number).update(request.json)
        return Reply(200, self.pull(number))

    @route("GET", "/pulls/{pull_number}/files")
    def list_files(self, request: Request, number: str) -> Reply:
        pull = self.pull(number)
        files = self.repository.changed_files(pull["base"]["sha"], pull["head"]["sha"])
        return self.page(request, f"pulls/{number}/files", files)

    @route("GET", "/labels/{name}")
    def read_label(self, request: Request, name: str) -> Reply:
        if name not in self.labels:
            raise Refusal(404, "Not Found")
        return Reply(200, self.labels[name])

    @route("POST", "/labels")
    def create_label(self, request: Request) -> Reply:
        if request.json["name"] in self.labels:
            raise invalid("Label", field="name", code="already_exists")
        return Reply(201, self.labels.setdefault(request.json["name"], request.json))

    @route("POST", "/issues/{issue_number}/labels")
    def add_labels(self, request: Request, number: str) -> Reply:
        labels = self.pull(number)["labels"]
        for name in request.json["labels"]:
            if (label := self.labels.setdefault(name, {"name": name})) not in labels:
                labels.append(label)
        return Reply(200, labels)
