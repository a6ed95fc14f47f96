"""Runs one of a peer's jobs in a process of its own, and prints a report shaped like Scanloom's."""

import importlib
import json
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from bench.harness import SKIP_STATUS, Skip


class Stages:
    """Adds up the time of each named stage: `with stages("read"): ...`."""

    def __init__(self) -> None:
        self.seconds: defaultdict[str, float] = defaultdict(float)

    @contextmanager
    def __call__(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[stage] += time.perf_counter() - start


def main(module: str, name: str, arguments: str) -> None:
    job = getattr(importlib.import_module(module), name)
    stages = Stages()
    with stages("total"):
        report = job(stages, *json.loads(arguments)) or {}
    print("\n" + json.dumps({**report, "seconds": stages.seconds}))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except Skip as reason:
        print(reason, file=sys.stderr)
        sys.exit(SKIP_STATUS)
