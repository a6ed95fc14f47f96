"""The default job on all cores and on the GPU, beside the same job on two threads."""

from collections.abc import Iterator

from bench.harness import Bench, Failure
from bench.suites.rooms import ROOMS, SAMPLES
from bench.table import Row

PEER = "Two threads"


def run(bench: Bench) -> Iterator[Row]:
    real = [path for name in ROOMS if (path := SAMPLES / "data/recordings" / name).is_dir()]
    for recording in real or [bench.recording]:
        words = ("reconstruct", recording, "-o", bench.folder / "room.glb", "--backend")
        two = bench.scanloom(*words, "cpu", "--threads", 2)
        runs = {"all cores": bench.scanloom(*words, "cpu")}
        try:
            runs["GPU"] = bench.scanloom(*words, "gpu")
        except Failure as error:
            if "no GPU can be used" not in str(error):
                raise
        for name, ours in runs.items():
            yield Row(f"{recording.name}: {name}", ours.seconds, two.seconds, "s", "lower")
