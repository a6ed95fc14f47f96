"""From a point cloud to a mesh: 1 cm voxels, normals, Poisson at depth 9 and trimming."""

from collections.abc import Iterator

from bench import accuracy, poisson_jobs
from bench.harness import Bench, time_and_memory
from bench.poisson_jobs import DEPTH, VOXEL_METERS
from bench.table import Row


def run(bench: Bench) -> Iterator[Row]:
    our_file, their_file = bench.folder / "poisson.ply", bench.folder / "peer-poisson.ply"
    cloud = poisson_jobs.raw_cloud(bench)
    ours = bench.scanloom("mesh", cloud, "-o", our_file, "--voxel", VOXEL_METERS, "--depth", DEPTH)
    theirs = bench.peer(poisson_jobs.poisson, cloud, their_file)
    yield from time_and_memory("PLY to PLY", ours, theirs)
    yield from accuracy.compared(bench, "PLY to PLY", our_file, their_file)

    cloud = poisson_jobs.oriented_cloud(bench)
    ours = bench.scanloom("mesh", cloud, "-o", our_file, "--depth", DEPTH)
    theirs = bench.peer(poisson_jobs.poisson, cloud, their_file)
    our_seconds = ours.seconds - ours.stage("read", "write")
    yield Row("given normals: time", our_seconds, theirs.stage("poisson"), "s", "lower")
    yield Row("given normals: triangles", ours.report["triangles"], theirs.report["triangles"])
    yield from accuracy.compared(bench, "given normals", our_file, their_file)
