"""Simplifying a fused room to a ninth of its triangles."""

from collections.abc import Iterator

import numpy as np
import open3d as o3d

from bench import open3d_jobs
from bench.accuracy import Surface, compared
from bench.harness import Bench
from bench.table import Row
from bench.worker import Stages


def decimate(stages: Stages, source: str, count: int, output: str) -> None:
    mesh = o3d.io.read_triangle_mesh(source)
    with stages("simplify"):
        mesh = mesh.simplify_quadric_decimation(count)
    o3d.io.write_triangle_mesh(output, mesh)


def millimetres_between(first: Surface, second: Surface) -> tuple[float, float]:
    """The mean and the root mean square of the distances in both directions."""
    both = (first.distances(second.samples()), second.distances(first.samples()))
    gaps = 1000 * np.concatenate(both)
    return float(gaps.mean()), float(np.sqrt(np.mean(gaps**2)))


def run(bench: Bench) -> Iterator[Row]:
    # The peer fuses the input, so that it cannot favour Scanloom.
    source = bench.folder / "simplify-input.ply"
    count = bench.peer(open3d_jobs.fuse, bench.recording, 0.02, source).report["triangles"] // 9
    our_file, their_file = bench.folder / "simplified.ply", bench.folder / "peer-simplified.ply"
    ours = bench.scanloom("convert", source, "-o", our_file, "--max-triangles", count)
    theirs = bench.peer(decimate, source, count, their_file)
    job = f"To {count:,}"
    yield Row(f"{job}: time", ours.stage("simplify"), theirs.stage("simplify"), "s", "lower")
    yield Row(f"{job}: peak memory", ours.peak_megabytes, theirs.peak_megabytes, "MB", "lower")
    original = Surface(source)
    errors = [millimetres_between(original, Surface(file)) for file in (our_file, their_file)]
    for place, name in enumerate(("mean", "RMS")):
        yield Row(f"{job}: {name} gap to input", errors[0][place], errors[1][place], "mm", "lower")
    yield from compared(bench, job, our_file, their_file)
