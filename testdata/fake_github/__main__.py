"""The two listeners, and the loop that reads orders."""

from __future__ import annotations

import contextlib
import json
import sys
import threading
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from .api import Api
from .hub import Hub
from .messages import Reply, Request
from .openapi import Description
from .repository import Repository

ONE_AT_A_TIME = threading.Lock()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        # A client may hang up on a reply that it has no use for.
        with contextlib.suppress(ConnectionError):
            super().handle()

    def handle_any(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, self.path, headers, self.read_body())
        with ONE_AT_A_TIME:
            try:
                reply = (hub.serve if self.server is web else hub.serve_archive)(request)
            except Exception:
                hub.problems.append(traceback.format_exc())
                reply = None
        if reply:
            self.write(reply)
        self.close_connection = not reply or reply.is_cut

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = handle_any

    def read_body(self) -> bytes:
        if self.headers["transfer-encoding"] != "chunked":
            return self.rfile.read(int(self.headers["content-length"] or 0))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:size]
        self.rfile.readline()
        return body

    def write(self, reply: Reply) -> None:
        body, headers = reply.body, {"Date": self.date_time_string(), **reply.headers}
        if not isinstance(body, bytes):
            body, headers["Content-Type"] = json.dumps(body).encode(), "application/json"
        self.send_response_only(reply.status)
        for name, value in {**headers, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if reply.is_cut else body)

    def log_message(self, format: str, *args: Any) -> None:
        """The hub keeps the log."""


def address(server: ThreadingHTTPServer) -> str:
    return f"http://127.0.0.1:{server.server_port}"


folder, description, token = sys.argv[1:]
web, archives = (ThreadingHTTPServer(("127.0.0.1", 0), Handler) for _ in range(2))
api = Api(Repository(Path(folder)), address(web), address(archives))
hub = Hub(api, Description(Path(description)), token)
for listener in (web, archives):
    threading.Thread(target=listener.serve_forever, daemon=True).start()
print(json.dumps(address(web)), flush=True)
for line in sys.stdin:
    with ONE_AT_A_TIME:
        print(json.dumps(hub.obey(*json.loads(line))), flush=True)
