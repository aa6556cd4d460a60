"""What a target starts from: its seeds, the samples in its parsers' tests, and their words."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Iterator

FUZZ = Path(__file__).resolve().parent

# Where each target's parsers and their tests are, under `crates`.
SOURCES = {
    "change": "syntax/src/imports replay audit",
    "detection": "toolchains",
    "documents": "flows/src/spec learn",
    "hooks": "hosts/src/hook engine/src/plan/gate_script",
    "host_files": "hosts/src/install",
    "policy": "policy",
    "questions": "engine/src/ask",
    "replies": "flows/src/reply.rs flows/src/pr/options.rs learn/src/chat learn/src/tests/chat.rs",
    "reports": "reports",
    "runner_output": "reports core/src/failure.rs",
    "secrets": "secrets",
    "settings": "settings",
    "source": "syntax",
    "source_control": "system/src/vcs github/src/remote.rs",
    "step_output": "toolchains",
}
TAKE_FILES = {"change", "detection", "settings", "source"}

# Comments and characters are matched only to be passed over.
TOKEN = re.compile(r"""//[^\n]*|'\\?.'|\br(#*)"(.*?)"\1|"((?:[^"\\]|\\.)*)["]""", re.DOTALL)
ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "\n": ""}
PATH = re.compile(r"[\w./-]*\.[A-Za-z]+|Makefile")


def literals(code: str) -> Iterator[str]:
    for _, raw, plain in TOKEN.findall(code):
        text = raw or re.sub(r"(?s)\\(.)", lambda found: ESCAPES.get(found[1], found[1]), plain)
        if text:
            yield text


def as_files(texts: list[str]) -> Iterator[str]:
    """Each text, as a file at the path that the test last named."""
    path = None
    for text in texts:
        if PATH.fullmatch(text):
            path = text
        elif path:
            yield f"@@ {path}\n{text}\n"


def samples(target: str, tests: str) -> Iterator[str]:
    for test in tests.split("#[test]"):
        texts = list(literals(test))
        if target not in TAKE_FILES:
            yield from (text for text in texts if len(text) > 16)
        elif target == "source":
            yield from as_files(texts)
        else:
            yield "".join(as_files(texts))


def code_and_tests(target: str) -> Iterator[tuple[str, str]]:
    for place in (FUZZ.parent / "crates" / name for name in SOURCES[target].split()):
        for file in [place] if place.suffix else sorted(place.rglob("*.rs")):
            code, _, tests = file.read_text().partition("#[cfg(test)]\nmod tests {")
            is_for_tests = "tests" in file.relative_to(FUZZ.parent).with_suffix("").parts
            yield ("", code + tests) if is_for_tests else (code, tests)


def prepare(target: str, folder: Path) -> list[str]:
    """Writes the dictionary and the seeds. Returns the folders of inputs, the growing one first."""
    seeds, words = (FUZZ / "seeds" / f"{target}.txt").read_text().split("%%\n"), set()
    for code, tests in code_and_tests(target):
        seeds.extend(samples(target, tests))
        for text in literals(code):
            words.update([text] if len(text) < 24 else text.split())
    folders = [folder / "corpus", folder / "seeds"]
    for each in folders:
        each.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / "seeds" / str(number)).write_text(seed)
    encoded = (word.encode() for word in sorted(words))
    escaped = ("".join(f"\\x{byte:02x}" for byte in word) for word in encoded if len(word) < 64)
    entries = "".join(f'"{word}"\n' for word in escaped)
    (folder / "dictionary").write_text((FUZZ / "dictionary").read_text() + entries)
    return [str(each) for each in folders]
