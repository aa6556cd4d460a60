"""The bare Git repository, which the API and `git push` both act on."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path
from typing import Any

from .messages import Refusal, Reply, Request

STATUSES = {"A": "added", "M": "modified", "D": "removed", "R": "renamed", "T": "changed"}
AUTHOR = ["-c", "user.name=hub", "-c", "user.email=hub@example.com"]


class Repository:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(parents=True)
        self.git("init", "--bare", "--initial-branch=main")
        self.git("config", "http.receivepack", "true")

    def run(self, *arguments: str, data: bytes = b"", **env: str) -> bytes:
        """Raises a 404 when Git fails, which it does for what it cannot find."""
        command = ["git", *AUTHOR, *arguments]
        env = {**os.environ, **env}
        done = subprocess.run(command, cwd=self.folder, input=data, env=env, capture_output=True)
        if done.returncode:
            raise Refusal(404, "Not Found")
        return done.stdout

    def git(self, *arguments: str, data: bytes = b"") -> str:
        return self.run(*arguments, data=data).decode().strip()

    def head(self, branch: str) -> str | None:
        try:
            return self.git("show-ref", "--verify", "--hash", f"refs/heads/{branch}")
        except Refusal:
            return None

    def tree_with(self, base: str | None, entries: list[dict[str, Any]]) -> str:
        index = self.folder / "draft-index"
        index.unlink(missing_ok=True)
        lines = "".join(f"{entry['mode']} {entry['sha']}\t{entry['path']}\0" for entry in entries)
        self.run("read-tree", base or "--empty", GIT_INDEX_FILE=str(index))
        self.run(
            "update-index", "-z", "--index-info", data=lines.encode(), GIT_INDEX_FILE=str(index)
        )
        return self.run("write-tree", GIT_INDEX_FILE=str(index)).decode().strip()

    def advance(self, branch: str) -> None:
        """Somebody else pushes a commit to `branch`, which starts at main if it is new."""
        parent = self.head(branch) or "main"
        blob = self.git("hash-object", "-w", "--stdin", data=f"After {parent}\n".encode())
        tree = self.tree_with(parent, [{"mode": "100644", "sha": blob, "path": "NEWS.md"}])
        commit = self.git("commit-tree", tree, "-p", parent, "-m", "Add news")
        self.git("update-ref", f"refs/heads/{branch}", commit)

    def changed_files(self, base: str, head: str) -> list[dict[str, Any]]:
        span = f"{base}...{head}"
        fields = iter(self.git("diff", "--name-status", "-z", "-M", span).split("\0")[:-1])
        files = []
        for status in fields:
            paths = [next(fields) for _ in range(2 if status[0] == "R" else 1)]
            file = {"filename": paths[-1], "status": STATUSES[status[0]]}
            if len(paths) == 2:
                file["previous_filename"] = paths[0]
            diff = self.run("--literal-pathspecs", "diff", "-M", span, "--", *paths)
            _, start, hunks = diff.decode(errors="replace").partition("\n@@")
            if start:
                file["patch"] = "@@" + hunks.rstrip("\n")
            files.append(file)
        return files

    def serve(self, request: Request, path: str) -> Reply:
        """Git's smart HTTP protocol, by Git's own server."""
        output = self.run(
            "http-backend",
            data=request.body,
            GIT_HTTP_EXPORT_ALL="1",
            GIT_PROJECT_ROOT=str(self.folder),
            PATH_INFO=f"/{path}",
            QUERY_STRING=request.target.partition("?")[2],
            REQUEST_METHOD=request.method,
            CONTENT_TYPE=request.headers.get("content-type", ""),
            HTTP_CONTENT_ENCODING=request.headers.get("content-encoding", ""),
        )
        head, _, body = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return Reply(int(headers.pop("Status", "200")[:3]), body, headers)
