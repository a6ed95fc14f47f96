"""A coloured 1 cm point cloud from every frame."""

from collections.abc import Iterator

from bench import accuracy, open3d_jobs
from bench.harness import Bench, time_and_memory
from bench.table import Row


def run(bench: Bench) -> Iterator[Row]:
    our_file, their_file = bench.folder / "cloud.ply", bench.folder / "peer-cloud.ply"
    ours = bench.scanloom("cloud", bench.recording, "-o", our_file, "--all-frames", "--voxel", 0.01)
    theirs = bench.peer(open3d_jobs.accumulate, bench.recording, 0.01, their_file)
    decoded = bench.scanloom("bench", bench.recording, "--cloud", "--voxel", 0.01)
    for name, side in (("frames decoded first", decoded), ("while decoding", ours)):
        seconds = side.stage("accumulate"), theirs.stage("accumulate")
        yield Row(f"accumulate, {name}", *seconds, "s", "lower")
    yield from time_and_memory("files to PLY", ours, theirs)
    yield Row("cloud: points", ours.report["vertices"], theirs.report["vertices"])
    yield from accuracy.compared(bench, "cloud", our_file, their_file)
