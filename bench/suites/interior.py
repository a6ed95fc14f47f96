"""Splitting and emptying a room, beside the default job on the same recording."""

from collections.abc import Iterator

from bench.harness import Bench, time_and_memory
from bench.suites.rooms import ROOMS, SAMPLES
from bench.table import Row

PEER = "Default job"


def run(bench: Bench) -> Iterator[Row]:
    real = [path for name in ROOMS if (path := SAMPLES / "data/recordings" / name).is_dir()]
    for recording in real or [bench.recording]:
        words = ("reconstruct", recording, "-o", bench.folder / "room.glb", "--backend", "cpu")
        split = bench.scanloom(*words, "--parts")
        yield from time_and_memory(recording.name, split, bench.scanloom(*words))
