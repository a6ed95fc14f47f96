"""A live scan: 1920x1440 colour at 60 frames a second, then ten minutes in one room."""

import math
from collections.abc import Iterator

from bench.harness import Bench
from bench.table import Row

PEER = "Target"
SCAN_SECONDS = 600
# A hand-held camera moves the 2 cm or 2° that make a keyframe about this often.
KEYFRAMES_PER_SECOND = 15


def run(bench: Bench) -> Iterator[Row]:
    replay = ("replay", bench.recording, "--photograph-width", 1920)
    paced = bench.scanloom(*replay, "--rate", 60).report
    yield Row("60 frames/s: keyframes fused", paced["frames"]["used"], None)
    yield Row("60 frames/s: keyframes dropped", paced["frames"]["dropped"], 0)
    yield Row("callback, median", paced["callback_ms"]["median"], None, "ms")
    yield Row("callback, 99th percentile", paced["callback_ms"]["p99"], 2.0, "ms", "lower")
    yield Row("frame to mesh, median", paced["latency_ms"]["median"], None, "ms")
    yield Row("mesh updates", paced["mesh_updates_per_second"], 5.0, "/s", "higher")

    laps = math.ceil(SCAN_SECONDS * KEYFRAMES_PER_SECOND / paced["frames"]["read"])
    pace = ("--rate", KEYFRAMES_PER_SECOND, "--speed", 0, "--laps", laps)
    memory = bench.scanloom(*replay, *pace, "-o", bench.folder / "live.usdz").report["memory_mb"]
    yield Row("peak memory, first lap", memory["first_lap"], None, "MB")
    yield Row("peak memory, ten minutes", memory["scanning"], 500, "MB", "lower")
    yield Row("peak memory, finishing", memory["finished"], 500, "MB", "lower")
    yield Row("peak memory, textured", memory["peak"], 700, "MB", "lower")
