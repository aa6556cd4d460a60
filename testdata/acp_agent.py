"""An ACP agent that does as its prompt says, for the faults that no real host commits on demand.

The prompt's last line is the order. Arguments: `load` to take up sessions, `login` to demand one.
Every message that it gets is added to `heard.jsonl`, in the folder above its own.
"""

from __future__ import annotations

import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

MODELS = [{"value": name, "name": name} for name in ("small", "large")]
MODEL = {"id": "model", "name": "Model", "category": "model", "type": "select"}
OPTIONS = {"configOptions": [{**MODEL, "currentValue": "small", "options": MODELS}]}
KINDS = ("allow_always", "reject_always", "reject_once", "allow_once")


def send(**message: Any) -> None:
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def hear() -> Any:
    line = sys.stdin.readline()
    if not line:
        sys.exit()
    with Path("../heard.jsonl").open("a") as heard:
        heard.write(line)
    return json.loads(line)


def update(sort: str, **fields: Any) -> None:
    news = {"sessionId": "s1", "update": {"sessionUpdate": sort, **fields}}
    send(method="session/update", params=news)


def say(text: str, message: str | None = "last") -> None:
    update("agent_message_chunk", content={"type": "text", "text": text}, messageId=message)


def is_allowed(kind: str, path: str) -> bool:
    update("tool_call", toolCallId="t1", title=kind, kind=kind, locations=[{"path": path}])
    options = [{"optionId": f"id-{name}", "name": name, "kind": name} for name in KINDS]
    request = {"sessionId": "s1", "toolCall": {"toolCallId": "t1"}, "options": options}
    send(id="may-i", method="session/request_permission", params=request)
    return bool(hear()["result"]["outcome"].get("optionId") == "id-allow_once")


def obey(order: str) -> str:
    """Returns the reason for which the turn ends."""
    verb, _, rest = order.partition(" ")
    if verb == "ask" and not is_allowed(*rest.split()):
        return "cancelled"
    if verb == "hang":
        return "cancelled" if hear()["method"] == "session/cancel" else "end_turn"
    if verb == "freeze":
        time.sleep(600)
    if verb == "crash":
        subprocess.Popen(["sleep", "600"])
        sys.exit("it broke")
    while verb == "flood":
        say("x" * 100_000)
    say("Let me think.", "first")
    say(order[:2])
    say("Warning: a notice of the adapter's own.", None)
    say(order[2:])
    return rest if verb == "end" else "end_turn"


def answer(method: str, params: Any) -> dict[str, Any]:
    if method == "initialize":
        able = {"loadSession": "load" in sys.argv}
        return {"result": {"protocolVersion": 1, "agentCapabilities": able}}
    if "login" in sys.argv:
        return {"error": {"code": -32000, "message": "Authentication required"}}
    if method == "session/prompt":
        return {"result": {"stopReason": obey(params["prompt"][0]["text"].splitlines()[-1])}}
    if method == "session/load":
        say("A reply of long ago.")
    if params.get("value") not in (None, "small", "large"):
        return {"error": {"code": -32602, "message": "Invalid params"}}
    return {"result": {"sessionId": "s1", **OPTIONS}}


if __name__ == "__main__":
    print("A launcher's banner", flush=True)
    while True:
        heard = hear()
        if "id" in heard and "method" in heard:
            send(id=heard["id"], **answer(heard["method"], heard["params"]))
