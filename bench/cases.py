"""The scenarios: changes to small projects, each with the verdict that it should get."""

import os
import shutil
import tomllib
from dataclasses import dataclass
from pathlib import Path

from setting import ROOT, TOOLS, Setting
from timing import shell

SCENARIOS = ROOT / "bench/scenarios"


@dataclass(frozen=True)
class Case:
    language: str
    name: str
    edits: list[list[str]]
    plain_command: str
    gate_command: str

    @property
    def label(self) -> str:
        return f"{self.language}/{self.name}"

    @property
    def kind(self) -> str:
        return self.name.partition("-")[0]


def load_cases() -> list[Case]:
    cases = []
    for file in sorted((SCENARIOS / "cases").glob("*.toml")):
        table = tomllib.loads(file.read_text(encoding="utf-8"))
        for name, case in table["case"].items():
            cases.append(Case(file.stem, name, case["edits"], table["plain"], table["gate"]))
    return cases


def apply(edit: list[str], project: Path) -> None:
    match edit:
        case ["replace", path, old, new]:
            text = (project / path).read_text(encoding="utf-8")
            if old not in text:
                raise ValueError(f"{path} does not hold {old!r}")
            (project / path).write_text(text.replace(old, new), encoding="utf-8")
        case ["append", path, text]:
            (project / path).parent.mkdir(parents=True, exist_ok=True)
            with (project / path).open("a", encoding="utf-8") as file:
                file.write(text)
        case ["move", path, destination]:
            os.renames(project / path, project / destination)
        case _:
            raise ValueError(f"not an edit: {edit!r}")


def lay_out(setting: Setting, language: str, edits: list[list[str]]) -> Path:
    """A repository whose one commit is the fixture, and whose tree holds the edits."""
    project = setting.scratch / "project"
    shutil.copytree(SCENARIOS / "fixtures" / language, project)
    shell("git init -q -b main; git add -A; git commit -qm Start", project, setting.env)
    if language == "node":
        (project / "node_modules").symlink_to(TOOLS / "node/node_modules")
    for edit in edits:
        apply(edit, project)
    return project
