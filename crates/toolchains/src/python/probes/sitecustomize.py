"""Makes Python import the scratch tree's code wherever it would import the working tree's.

Editable installs name the working tree by its absolute path: in .pth files, in finders of their
own, or through links. This runs at start-up, after all of those are in place.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location
from typing import Any

HERE = os.path.dirname(__file__)
WORKING = os.environ.get("TRUEGREEN_WORKING_TREE", "").replace("/", os.sep)
SCRATCH = os.environ.get("TRUEGREEN_SCRATCH_TREE", "").replace("/", os.sep)


def turned(path: str) -> str:
    real = os.path.realpath(path)
    if not (real + os.sep).startswith(WORKING + os.sep):
        return path
    twin = SCRATCH + real[len(WORKING) :]
    # An environment inside the project is shared by a link, and stays where it is.
    return path if os.path.realpath(twin) == real else twin


class Finder:
    """Asks the other finders, and turns their answer."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is None:
                continue
            if not (spec.has_location and spec.origin) or turned(spec.origin) == spec.origin:
                return spec
            if not os.path.exists(turned(spec.origin)):
                raise ModuleNotFoundError(f"No module named {name!r}", name=name)
            return spec_from_file_location(name, turned(spec.origin))
        return None


def turn_imports() -> bool:
    """Returns whether anything was installed from the working tree."""
    entries = list(sys.path)
    sys.path[:] = [turned(entry) if entry else entry for entry in entries]
    is_installed = entries != sys.path
    for name, module in list(sys.modules.items()):
        if name.startswith(("__editable__", "_editable_impl_")):
            is_installed = True
            mapping = getattr(module, "MAPPING", {})
            mapping.update({package: turned(path) for package, path in mapping.items()})
            for paths in getattr(module, "NAMESPACES", {}).values():
                paths[:] = [turned(path) for path in paths]
    sys.meta_path.insert(0, Finder())
    return is_installed


def follow_into_children() -> None:
    """A test may start Python with an environment of its own making, which lacks this hook."""
    import subprocess

    start = subprocess.Popen.__init__
    ours = {"TRUEGREEN_WORKING_TREE": WORKING, "TRUEGREEN_SCRATCH_TREE": SCRATCH}

    def start_with_hook(self: Any, args: Any, *more: Any, **options: Any) -> None:
        env = dict(os.environ if options.get("env") is None else options["env"])
        if not str(env.get("PYTHONPATH", "")).startswith(HERE):
            search_path = os.pathsep.join(filter(None, [HERE, env.get("PYTHONPATH")]))
            options["env"] = {**env, **ours, "PYTHONPATH": search_path}
        words = (
            [str(word) for word in args] if isinstance(args, (list, tuple)) else str(args).split()
        )
        if words and "python" in words[0] and {"-I", "-E"} & set(words[1:4]):
            with open(os.path.join(HERE, "leak"), "w") as leak:
                leak.write("a test starts Python with -I or -E, which imports the working tree")
        start(self, args, *more, **options)

    subprocess.Popen.__init__ = start_with_hook  # type: ignore[method-assign]


def run_the_shadowed_module() -> None:
    spec = PathFinder.find_spec("sitecustomize", [entry for entry in sys.path if entry != HERE])
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))


if WORKING and SCRATCH and turn_imports():
    follow_into_children()
run_the_shadowed_module()
