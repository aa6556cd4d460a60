"""Holds requests and replies to GitHub's OpenAPI description.

Beyond what the description says, a field or parameter that it does not know is a fault.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jsonschema import Draft4Validator

from .messages import Reply, Request

# What any endpoint may answer, although the description lists it for only some.
COMMON_ERRORS = {301, 307, 401, 403, 404, 429, 500, 502, 503}
PLACEHOLDERS = {"string": "", "integer": 0, "number": 0, "boolean": False, "array": []}


class Description:
    def __init__(self, file: Path) -> None:
        self.document = json.loads(file.read_bytes())

    def operation(self, method: str, template: str) -> Operation:
        return Operation(self.inlined(self.document["paths"][template][method.lower()]), self)

    def webhook(self, name: str, payload: Any) -> tuple[Any, list[str]]:
        """The payload with the required fields that it leaves out, and its faults."""
        schema = self.inlined({"$ref": f"#/components/schemas/webhook-{name}"})
        payload = filled(payload, schema)
        return payload, [f"{name}: {fault}" for fault in faults(payload, schema)]

    def inlined(self, node: Any) -> Any:
        """Without references, and with OpenAPI's `nullable` as JSON Schema says it."""
        if isinstance(node, list):
            return [self.inlined(item) for item in node]
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            _, _, kind, name = node["$ref"].split("/")
            return self.inlined(self.document["components"][kind][name])
        plain = {key: self.inlined(value) for key, value in node.items() if key != "examples"}
        return {"anyOf": [{"type": "null"}, plain]} if node.get("nullable") is True else plain


class Operation:
    def __init__(self, operation: dict[str, Any], description: Description) -> None:
        self.operation = operation
        self.basic_error = description.inlined({"$ref": "#/components/schemas/basic-error"})

    def request_faults(self, request: Request) -> Iterator[str]:
        for name, wanted in [
            ("accept", r"application/vnd\.github\+json"),
            ("x-github-api-version", r"\d{4}-\d\d-\d\d"),
            ("user-agent", r".+"),
        ]:
            if not re.fullmatch(wanted, request.headers.get(name, "")):
                yield f"the header {name} is wrong"
        known = {p["name"]: p["schema"] for p in self.operation["parameters"] if p["in"] == "query"}
        for name, text in request.query.items():
            if name not in known:
                yield f"unknown parameter {name}"
            else:
                is_number = known[name]["type"] == "integer" and text.isdigit()
                limit = {"maximum": 100} if name == "per_page" else {}
                yield from faults(int(text) if is_number else text, {**known[name], **limit})
        schema = json_schema(self.operation.get("requestBody", {}))
        if schema:
            yield from faults(request.json, schema)
        elif request.body:
            yield "it takes no body"

    def complete(self, reply: Reply) -> Iterator[str]:
        """Fills in the required fields that the handlers do not model, then checks the reply."""
        response = self.operation["responses"].get(str(reply.status))
        if response is None and reply.status not in COMMON_ERRORS:
            yield f"undocumented status {reply.status}"
        schema = self.basic_error if response is None else json_schema(response)
        if schema:
            reply.body = filled(reply.body, schema) if reply.status < 300 else reply.body
            yield from faults(reply.body, schema)


def json_schema(holder: dict[str, Any]) -> Any:
    return holder.get("content", {}).get("application/json", {}).get("schema")


def faults(value: Any, schema: dict[str, Any]) -> Iterator[str]:
    for error in Draft4Validator(schema).iter_errors(value):
        yield f"{error.json_path}: {error.message[:200]}"
    yield from unknown_fields(value, schema)


def choices(schema: dict[str, Any]) -> list[dict[str, Any]]:
    inner = schema.get("anyOf") or schema.get("oneOf")
    return [choice for each in inner for choice in choices(each)] if inner else [schema]


def inner_schema(schema: dict[str, Any], key: str) -> Any:
    return next((choice[key] for choice in choices(schema) if key in choice), {})


def properties(schema: dict[str, Any]) -> dict[str, Any]:
    """Some fields are required, and described nowhere."""
    undescribed: dict[str, Any] = {name: {} for name in inner_schema(schema, "required")}
    return {**undescribed, **inner_schema(schema, "properties")}


def unknown_fields(value: Any, schema: dict[str, Any]) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from unknown_fields(item, inner_schema(schema, "items"))
    elif isinstance(value, dict) and (known := properties(schema)):
        for name, item in value.items():
            yield from unknown_fields(item, known[name]) if name in known else [f"unknown {name}"]


def filled(value: Any, schema: dict[str, Any]) -> Any:
    if isinstance(value, list):
        return [filled(item, inner_schema(schema, "items")) for item in value]
    if not isinstance(value, dict):
        return value
    known = properties(schema)
    required = {name: placeholder(known[name]) for name in inner_schema(schema, "required")}
    return {**required, **{key: filled(item, known.get(key, {})) for key, item in value.items()}}


def placeholder(schema: dict[str, Any]) -> Any:
    first = choices(schema)[0]
    if "enum" in first:
        return first["enum"][0]
    kind = first.get("type", "null")
    return filled({}, first) if kind == "object" else PLACEHOLDERS.get(kind)
