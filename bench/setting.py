"""What every benchmark is given. Each is a module with `measure(setting) -> Iterator[Figure]`."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = Path(os.environ.get("TRUEGREEN_TEST_TOOLS", ROOT / "target/tools")).resolve()
PEERS = TOOLS / "peers/bin"


@dataclass(frozen=True)
class Setting:
    """`scratch` is an empty folder, removed afterwards."""

    truegreen: Path
    scratch: Path

    def within(self, name: str) -> "Setting":
        """With a scratch folder, and so a store, of its own."""
        (self.scratch / name).mkdir(parents=True)
        return replace(self, scratch=self.scratch / name)

    @property
    def env(self) -> dict[str, str]:
        """The tests' tools, an empty store, and nothing of the user's Git or of CI."""
        env = {k: v for k, v in os.environ.items() if k != "CI" and not k.startswith("GIT")}
        env.pop("CARGO_TARGET_DIR", None)
        # Commands that run bare keep their bytecode, as they do for most users.
        env.pop("PYTHONDONTWRITEBYTECODE", None)
        env["PATH"] = os.pathsep.join([f"{TOOLS}/venv/bin", f"{TOOLS}/go/bin", env["PATH"]])
        env |= {"VIRTUAL_ENV": f"{TOOLS}/venv", "CGO_ENABLED": "0", "GIT_CONFIG_GLOBAL": os.devnull}
        for role in ("AUTHOR", "COMMITTER"):
            env |= {f"GIT_{role}_NAME": "dev", f"GIT_{role}_EMAIL": "dev@example.com"}
        return env | {"TRUEGREEN_HOME": str(self.scratch / "home")}
