"""The command line: finds the suites, runs them and prints their tables."""

import argparse
import importlib
import json
import os
import pkgutil
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from bench import suites, table
from bench.harness import ROOT, Bench, Failure, Skip
from bench.table import Row


def parse_arguments() -> argparse.Namespace:
    found = (module.name for module in pkgutil.iter_modules(suites.__path__))
    # Real recordings come first.
    names = sorted(found, key=lambda name: (name != "rooms", name))
    parser = argparse.ArgumentParser(
        prog="python -m bench", description="Times Scanloom beside its peers on this machine."
    )
    add = parser.add_argument
    add("--recording", type=Path, metavar="DIR", help="use this recording, not a generated one")
    add("--only", nargs="+", choices=names, default=names, metavar="SUITE", help=", ".join(names))
    add("--repeat", type=int, default=1, metavar="N", help="run each job N times, keep the fastest")
    add("--json", type=Path, metavar="FILE", help="also write the figures here")
    arguments = parser.parse_args()
    if arguments.repeat < 1:
        parser.error("--repeat must be 1 or more")
    if arguments.recording and not arguments.recording.is_dir():
        parser.error(f"{arguments.recording} is not a folder")
    if arguments.json and not arguments.json.parent.is_dir():
        parser.error(f"the folder of {arguments.json} does not exist")
    return arguments


def run_suite(name: str, bench: Bench) -> list[Row] | None:
    """Prints a suite's table and gives its rows, or None if it failed."""
    suite = importlib.import_module(f"{suites.__name__}.{name}")
    print(f"\n{(suite.__doc__ or name).splitlines()[0].rstrip('.')} ({name})", flush=True)
    rows: list[Row] = []
    problem: Exception | None = None
    try:
        rows.extend(suite.run(bench))
    except (Skip, Failure) as error:
        problem = error
    if rows:
        print(table.formatted(rows, getattr(suite, "PEER", "Open3D")))
    if problem:
        print(f"  {'skipped' if isinstance(problem, Skip) else 'FAILED'}: {problem}")
    return None if isinstance(problem, Failure) else rows


def main() -> int:
    arguments = parse_arguments()
    program = Path(os.environ.get("SCANLOOM", ROOT / ".build/release/scanloom")).resolve()
    if not program.is_file():
        sys.exit(f"error: {program} does not exist; run 'make build' first")
    machine = table.machine()
    print(f"Machine:   {machine}")
    print(f"Recording: {arguments.recording or 'the demo room, generated'}")
    print("A ratio above 1 favours Scanloom.")
    with tempfile.TemporaryDirectory(prefix="scanloom-bench-") as folder:
        bench = Bench(program, Path(folder), arguments.recording, arguments.repeat)
        results = {name: run_suite(name, bench) for name in arguments.only}
    if arguments.json:
        figures = {name: [asdict(row) for row in rows or []] for name, rows in results.items()}
        arguments.json.write_text(json.dumps({"machine": machine, "suites": figures}, indent=2))
    return 1 if None in results.values() else 0


if __name__ == "__main__":
    sys.exit(main())
