"""A model that follows a script, behind the four APIs that the hosts speak. It prints its address.

The one argument is a folder. `script.json` there lists the steps, and `requests.jsonl` gets each
request that took one. A step has `text`, or a `tool` and its `arguments`. In Anthropic's API it may
have both, and then the call waits until a file in the folder matches the pattern `after`.
"""

from __future__ import annotations

import itertools
import json
import sys
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

FOLDER = Path(sys.argv[1])
STEPS = iter(json.loads((FOLDER / "script.json").read_text()))
NUMBERS = itertools.count(1)


def chat_completions(step: dict[str, Any], name: str) -> Iterator[Any]:
    delta = {"role": "assistant", "content": step.get("text")}
    if "tool" in step:
        function = {"name": step["tool"], "arguments": json.dumps(step["arguments"])}
        delta["tool_calls"] = [{"index": 0, "id": name, "type": "function", "function": function}]
    chunk = {"id": name, "object": "chat.completion.chunk", "created": 0, "model": "m"}
    end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if "tool" in step else "stop"}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    yield {**chunk, "choices": [{"index": 0, "delta": delta}]}
    yield {**chunk, "choices": [end], "usage": usage}
    yield "[DONE]"


def responses(step: dict[str, Any], name: str) -> Iterator[Any]:
    item: dict[str, Any]
    if "tool" in step:
        arguments = json.dumps(step["arguments"])
        item = {"type": "function_call", "call_id": name, "name": step["tool"]}
        item["arguments"] = arguments
    else:
        content = [{"type": "output_text", "text": step["text"]}]
        item = {"type": "message", "role": "assistant", "id": name, "content": content}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    yield {"type": "response.created", "response": {"id": name}}
    if "tool" not in step:
        # Over ACP, Codex passes on only the text that arrives in pieces.
        begun = {**item, "content": []}
        yield {"type": "response.output_item.added", "output_index": 0, "item": begun}
        yield {"type": "response.output_text.delta", "item_id": name, "delta": step["text"]}
    yield {"type": "response.output_item.done", "output_index": 0, "item": item}
    yield {"type": "response.completed", "response": {"id": name, "usage": usage}}


def messages(step: dict[str, Any], name: str) -> Iterator[Any]:
    def block(index: int, empty: dict[str, Any], delta: dict[str, Any]) -> Iterator[Any]:
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}

    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": name, "type": "message", "role": "assistant", "model": "m", "content": []}
    yield {"type": "message_start", "message": {**message, "stop_reason": None, "usage": usage}}
    if "text" in step:
        text = {"type": "text_delta", "text": step["text"]}
        yield from block(0, {"type": "text", "text": ""}, text)
    while "after" in step and not any(FOLDER.glob(step["after"])):
        time.sleep(0.1)
    if "tool" in step:
        call = {"type": "tool_use", "id": name, "name": step["tool"], "input": {}}
        arguments = {"type": "input_json_delta", "partial_json": json.dumps(step["arguments"])}
        yield from block(int("text" in step), call, arguments)
    end = {"stop_reason": "tool_use" if "tool" in step else "end_turn"}
    yield {"type": "message_delta", "delta": end, "usage": usage}
    yield {"type": "message_stop"}


def gemini(step: dict[str, Any], _: str) -> Iterator[Any]:
    call = {"functionCall": {"name": step.get("tool"), "args": step.get("arguments")}}
    content = {"role": "model", "parts": [call if "tool" in step else {"text": step["text"]}]}
    yield {
        "candidates": [{"index": 0, "content": content, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
    }


APIS = {
    "/chat/completions": chat_completions,
    "/responses": responses,
    "/messages": messages,
    ":streamGenerateContent": gemini,
}


def is_on_the_side(request: dict[str, Any]) -> bool:
    """A request for a title offers no tools, or in Codex's adapter asks for a title alone."""
    schema = request.get("text", {}).get("format", {}).get("schema", {})
    return not request.get("tools") or list(schema.get("properties", {})) == ["title"]


class Model(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        path = self.path.partition("?")[0]
        api = next((api for ending, api in APIS.items() if path.endswith(ending)), None)
        if api is None:
            self.send_error(404)
            return
        step = {"text": "Untitled"}
        if not is_on_the_side(request):
            step = next(STEPS, {"text": "The script has ended."})
            with (FOLDER / "requests.jsonl").open("a") as log:
                print(json.dumps({"path": path, **request}), file=log)
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for event in api(step, f"call_{next(NUMBERS)}"):
            kind = f"event: {event['type']}\n" if "type" in event else ""
            data = event if isinstance(event, str) else json.dumps(event)
            self.wfile.write(f"{kind}data: {data}\n\n".encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
