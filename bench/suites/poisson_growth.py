"""How `mesh` grows with the cloud, on a rippled torus without normals."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from bench.harness import Bench
from bench.table import Row

PEER = ""


def write_torus(path: Path, count: int) -> None:
    around, over = np.random.default_rng(0).uniform(0, 2 * np.pi, (2, count)).astype(np.float32)
    tube = 0.35 + 0.02 * np.sin(24 * around) * np.sin(8 * over)
    spoke = 1 + tube * np.cos(over)
    points = np.column_stack([spoke * np.cos(around), tube * np.sin(over), spoke * np.sin(around)])
    properties = "".join(f"property float {axis}\n" for axis in "xyz")
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {count}\n{properties}"
    path.write_bytes(f"{header}end_header\n".encode() + points.astype("<f4").tobytes())


def run(bench: Bench) -> Iterator[Row]:
    cloud, mesh = bench.folder / "torus.ply", bench.folder / "torus-mesh.ply"
    for count in (100_000, 1_000_000, 10_000_000):
        write_torus(cloud, count)
        ours = bench.scanloom("mesh", cloud, "-o", mesh)
        yield Row(f"{count:,} points: time", ours.seconds, None, "s")
        yield Row(f"{count:,} points: peak memory", ours.peak_megabytes, None, "MB")
        yield Row(f"{count:,} points: triangles", ours.report["triangles"], None)
