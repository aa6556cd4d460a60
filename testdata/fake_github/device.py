"""The OAuth device flow, which the OpenAPI description leaves out. Errors come with status 200."""

from __future__ import annotations

from typing import Any
from urllib.parse import urlencode

from .messages import Reply, Request

APP = "fake-app"
GRANT = "urn:ietf:params:oauth:grant-type:device_code"


class DeviceFlow:
    def __init__(self, web: str, token: str) -> None:
        self.web, self.token = web, token
        # What the next polls are told. After them, the person has entered the code.
        self.errors: list[str] = []

    def serve(self, request: Request) -> Reply:
        fields = self.answer(request.path, request.json)
        wants_json = request.headers.get("accept") == "application/json"
        return Reply(200, fields if wants_json else urlencode(fields).encode())

    def answer(self, path: str, sent: dict[str, str]) -> dict[str, Any]:
        if sent.get("client_id") != APP:
            return {"error": "incorrect_client_credentials"}
        if path == "/login/device/code":
            codes = {"device_code": "device-code", "user_code": "WDJB-MJHT"}
            page = f"{self.web}/login/device"
            return {**codes, "verification_uri": page, "expires_in": 900, "interval": 1}
        if sent.get("grant_type") != GRANT:
            return {"error": "unsupported_grant_type"}
        if sent.get("device_code") != "device-code":
            return {"error": "incorrect_device_code"}
        if self.errors:
            return {"error": self.errors.pop(0)}
        return {"access_token": self.token, "token_type": "bearer", "scope": "repo"}
