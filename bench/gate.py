"""Measures `truegreen gate` under a flood of output, and with twenty runs started at once."""

import json
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from figure import Figure, at_most
from setting import Setting
from timing import MB, Command, shell, timed

FLOOD = "yes 'one line of a talkative test runner' | head -c 1000000000"
WAIT = "until [ -e go ]; do sleep 0.05; done"
RUNS = 20


def measure(setting: Setting) -> Iterator[Figure]:
    project, env = setting.within("project").scratch, setting.env
    shell("git init -q; mkdir quality", project, env)
    script = project / "quality/gate.sh"
    gate: Command = [setting.truegreen, "gate", "--json", "--timeout=120"]

    script.write_text(FLOOD)
    flooded = timed(gate, project, env)
    kept = Path(json.loads(flooded.output)["log"]).stat().st_size
    yield at_most("The log of a script that prints 1 GB", kept / 2**20, 8, " MiB")
    yield at_most("The largest process of that run", flooded.memory / MB, 50, " MB")

    script.write_text(WAIT)
    runs = [
        subprocess.Popen(gate, cwd=project, env=env, stdout=subprocess.PIPE) for _ in range(RUNS)
    ]
    while sum(run.poll() is None for run in runs) > 1:
        time.sleep(0.05)
    (project / "go").touch()
    statuses = [json.loads(run.communicate()[0])["status"] for run in runs]
    found = f"{statuses.count('PASS')}, {statuses.count('BUSY')}"
    wanted = f"1, {RUNS - 1}"
    yield Figure(f"Of {RUNS} runs started at once: PASS, BUSY", found, wanted, found == wanted)
