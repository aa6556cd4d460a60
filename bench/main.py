"""Runs the benchmarks, and prints each figure beside its target. Exits with 1 if one is missed."""

import argparse
import importlib
import multiprocessing
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from setting import ROOT, Setting

BENCHMARKS = [
    "scores",
    "speed",
    "cost",
    "idle",
    "reports",
    "complexity",
    "changed_coverage",
    "mutation",
    "fast",
    "gate",
    "noise",
    "scale",
]


def run(name: str, truegreen: Path) -> bool:
    benchmark = importlib.import_module(name)
    print(f"\n{name}: {str(benchmark.__doc__).splitlines()[0]}", flush=True)
    is_met = True
    with TemporaryDirectory() as scratch:
        try:
            for figure in benchmark.measure(Setting(truegreen, Path(scratch).resolve())):
                print(f"  {figure}", flush=True)
                is_met &= figure.met is not False
        except (SystemExit, OSError) as why:
            print(f"  NOT MEASURED: {why}", flush=True)
            return False
    return is_met


def exit_with_outcome(name: str, truegreen: Path) -> None:
    sys.exit(int(not run(name, truegreen)))


def run_apart(name: str, truegreen: Path) -> bool:
    """A command's peak memory includes its parent's, so no benchmark inherits another's."""
    process = multiprocessing.Process(target=exit_with_outcome, args=[name, truegreen])
    process.start()
    process.join()
    if (process.exitcode or 0) < 0:
        print(f"  NOT MEASURED: it was ended by signal {-(process.exitcode or 0)}")
    return process.exitcode == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument("--truegreen", type=Path, help="default: a release build, made now")
    options = parser.parse_args()
    if unknown := set(options.names) - set(BENCHMARKS):
        parser.error(f"no benchmark is called {', '.join(sorted(unknown))}")
    if not options.truegreen:
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=ROOT, check=True)
    truegreen = (options.truegreen or ROOT / "target/release/truegreen").resolve()
    short = [name for name in options.names or BENCHMARKS if not run_apart(name, truegreen)]
    print(f"\nShort of a target: {', '.join(short)}" if short else "\nEvery target is met.")
    return int(bool(short))


if __name__ == "__main__":
    sys.exit(main())
