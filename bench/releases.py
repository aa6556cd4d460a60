"""Real projects to measure on: releases from the registries, of packages that ship their tests."""

import json
import shutil
import tarfile
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from setting import PEERS, TOOLS, Setting
from timing import shell, timed

MANIFEST = """\
[package]
name = "download"
edition = "2021"
[lib]
path = "none.rs"
[workspace]
[dependencies]
{name} = "={version}"
"""
LITTER = "__pycache__ .coverage *.egg-info node_modules /coverage /target"

# Downloads a package's version into an empty folder, and returns the root of its source.
Registry = Callable[[str, str, Path], Path]


def unpacked(folder: Path) -> Path:
    [archive] = folder.iterdir()
    with tarfile.open(archive) as opened:
        opened.extractall(folder / "source", filter="data")
    [root] = (folder / "source").iterdir()
    return root


def pypi(name: str, version: str, folder: Path) -> Path:
    options = ["--no-deps", f"--no-binary={name}"]
    timed([PEERS / "pip", "download", *options, f"{name}=={version}"], folder)
    return unpacked(folder)


def npm(name: str, version: str, folder: Path) -> Path:
    timed(["npm", "pack", f"{name}@{version}"], folder)
    return unpacked(folder)


def crates(name: str, version: str, folder: Path) -> Path:
    (folder / "Cargo.toml").write_text(MANIFEST.format(name=name, version=version))
    packages = json.loads(timed(["cargo", "metadata", "--format-version=1"], folder).output)
    [manifest] = (it["manifest_path"] for it in packages["packages"] if it["name"] == name)
    return Path(manifest).parent


def debian_go(name: str, version: str, folder: Path) -> Path:
    shell(f"apt-get download {name}={version}; dpkg-deb -x ./*.deb .", folder)
    return min(folder.rglob("go.mod"), key=lambda path: len(path.parts)).parent


def release(registry: Registry, name: str, version: str) -> Path:
    """Downloaded once, and only read from then on."""
    kept = TOOLS / "releases" / f"{name}-{version}"
    if not kept.exists():
        kept.parent.mkdir(exist_ok=True)
        with TemporaryDirectory(dir=kept.parent) as folder:
            whole = shutil.copytree(registry(name, version, Path(folder)), Path(folder, "whole"))
            Path(whole).rename(kept)
    return kept


def history(setting: Setting, registry: Registry, name: str, *versions: str) -> Path:
    """A repository with a commit for each version, tagged with its number."""
    project = setting.within(name).scratch
    shell("git init -q -b main", project, setting.env)
    (project / ".git/info/exclude").write_text(LITTER.replace(" ", "\n"))
    for version in versions:
        shell("git rm -rq --ignore-unmatch .", project, setting.env)
        # Archives give every file one date, which Git would take for a sign that it is unchanged.
        source = release(registry, name, version)
        shutil.copytree(source, project, dirs_exist_ok=True, copy_function=shutil.copy)
        tag = version.replace("~", "-")
        shell(f"git add -A; git commit -qm {tag}; git tag {tag}", project, setting.env)
    return project
