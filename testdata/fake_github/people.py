"""What people do on pull requests, and the endpoints that tell of it."""

from __future__ import annotations

from datetime import datetime, timedelta, timezone
from typing import Any

from .api import Api, route
from .messages import Refusal, Reply, Request, invalid

ROLES = {"owner": "admin", "maintainer": "maintain", "triager": "triage", "labeler[bot]": "write"}
PERMISSIONS = {"admin": "admin", "maintain": "write", "write": "write", "triage": "read"}
JOBS_ACCOUNT = "github-actions[bot]"
FIRST_DAY = datetime(2030, 1, 1, tzinfo=timezone.utc)


def account(login: str) -> dict[str, str]:
    return {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}


def record(api: Api, kind: str, dated_by: str, **fields: Any) -> dict[str, Any]:
    """Each thing happens a minute after the last, so that no test has to wait."""
    number = sum(map(len, api.history.values())) + 1
    time = (FIRST_DAY + timedelta(minutes=number)).strftime("%Y-%m-%dT%H:%M:%SZ")
    api.history[kind].append({"id": number, dated_by: time, **fields})
    return api.history[kind][-1]


def act(api: Api, what: str, by: str, value: str) -> None:
    """On the first pull request, which the first push opens."""
    if not api.pulls:
        ends = ({"ref": name, "sha": api.repository.head(name) or ""} for name in (value, "main"))
        api.add_pull(*ends, title="Change")
    head = api.pull("1")["head"]
    if what == "comment":
        record(api, "comments", "created_at", user=account(by), body=value)
    elif what == "review":
        record(api, "reviews", "submitted_at", user=account(by), state=value, commit_id=head["sha"])
    elif what == "amend_reviews":
        for review in api.history["reviews"]:
            review.update({"state": value} if value.isupper() else {"commit_id": value})
    elif what in ("labeled", "unlabeled"):
        label = {"name": value, "color": "00ff00"}
        record(api, "events", "created_at", event=what, actor=account(by), label=label)
    if what in ("push", "labeled", "unlabeled"):
        source = {"head_sha": head["sha"], "head_branch": head["ref"], "head_repository": {"id": 2}}
        record(api, "runs", "created_at", event="pull_request", **source)


@route("GET", "/collaborators/{username}/permission")
def read_permission(api: Api, request: Request, login: str) -> Reply:
    if login not in ROLES:
        raise Refusal(404, "Not Found")
    return Reply(200, {"permission": PERMISSIONS[ROLES[login]], "role_name": ROLES[login]})


@route("GET", "/pulls/{pull_number}/reviews")
def list_reviews(api: Api, request: Request, number: str) -> Reply:
    return api.page(request, f"pulls/{number}/reviews", api.history["reviews"])


@route("GET", "/pulls/{pull_number}")
def read_pull(api: Api, request: Request, number: str) -> Reply:
    return Reply(200, api.pull(number))


@route("GET", "/issues/{issue_number}/events")
def list_events(api: Api, request: Request, number: str) -> Reply:
    return api.page(request, f"issues/{number}/events", api.history["events"])


@route("GET", "/actions/runs")
def list_runs(api: Api, request: Request) -> Reply:
    wanted = request.query.get("event"), request.query.get("branch")
    runs = [run for run in api.history["runs"] if (run["event"], run["head_branch"]) == wanted]
    return Reply(200, {"total_count": len(runs), "workflow_runs": runs[::-1]})


@route("GET", "/issues/{issue_number}/comments")
def list_comments(api: Api, request: Request, number: str) -> Reply:
    return api.page(request, f"issues/{number}/comments", api.history["comments"])


def body_of(request: Request) -> str:
    if len(body := str(request.json["body"])) > 65536:
        raise invalid("IssueComment", code="unprocessable", message="Body is too long")
    return body


@route("POST", "/issues/{issue_number}/comments")
def add_comment(api: Api, request: Request, number: str) -> Reply:
    act(api, "comment", JOBS_ACCOUNT, body_of(request))
    return Reply(201, api.history["comments"][-1])


@route("PATCH", "/issues/comments/{comment_id}")
def edit_comment(api: Api, request: Request, number: str) -> Reply:
    comment = next(each for each in api.history["comments"] if each["id"] == int(number))
    comment["body"] = body_of(request)
    return Reply(200, comment)
