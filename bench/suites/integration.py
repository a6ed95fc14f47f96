"""Fusing decoded frames on the CPU."""

from collections.abc import Iterator

from bench import open3d_jobs
from bench.harness import Bench
from bench.table import Row


def run(bench: Bench) -> Iterator[Row]:
    for size, voxel in (("2 cm", 0.02), ("1 cm", 0.01)):
        ours = bench.scanloom("bench", bench.recording, "--voxel", voxel, "--backend", "cpu")
        theirs = bench.peer(open3d_jobs.fuse, bench.recording, voxel, None)
        counts = [side.report["frames"]["used"] for side in (ours, theirs)]
        rates = counts[0] / ours.stage("integrate"), counts[1] / theirs.stage("integrate")
        yield Row(f"{size}: frames", counts[0], counts[1])
        yield Row(f"{size}: integrate", *rates, "frames/s", "higher")
        yield Row(f"{size}: extract", ours.stage("extract"), theirs.stage("extract"), "s", "lower")
