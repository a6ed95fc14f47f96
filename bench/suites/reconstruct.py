"""From a recording's files to a PLY mesh with vertex colours, using every frame."""

from collections.abc import Iterator

from bench import accuracy, open3d_jobs
from bench.harness import Bench, time_and_memory
from bench.table import Row


def run(bench: Bench) -> Iterator[Row]:
    our_file, their_file = bench.folder / "mesh.ply", bench.folder / "peer-mesh.ply"
    for size, voxel in (("2 cm", 0.02), ("1 cm", 0.01)):
        options = ("--all-frames", "--color", "vertex", "--voxel", voxel, "--backend", "cpu")
        ours = bench.scanloom("reconstruct", bench.recording, "-o", our_file, *options)
        theirs = bench.peer(open3d_jobs.fuse, bench.recording, voxel, their_file)
        yield from time_and_memory(size, ours, theirs)
        yield Row(f"{size}: triangles", ours.report["triangles"], theirs.report["triangles"])
        yield from accuracy.compared(bench, size, our_file, their_file)
