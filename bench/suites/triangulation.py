"""Ball pivoting and alpha shapes of a cloud, with the same normals and scales on both sides.

The cloud is a generated lumpy ball, or the file that SCANLOOM_BENCH_CLOUD names. If that file is a
mesh, its vertices are the cloud and its faces are what should be covered.
"""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import open3d as o3d

from bench.accuracy import Surface
from bench.harness import Bench, Failure
from bench.table import Row
from bench.worker import Stages

POINT_COUNT = 36_000


def lumpy_ball(path: Path) -> Path:
    """Writes a closed mesh over evenly spread, slightly shaken points."""
    steps = np.arange(POINT_COUNT)
    heights, angles = 1 - (2 * steps + 1) / POINT_COUNT, steps * np.pi * (3 - 5**0.5)
    rings = np.sqrt(1 - heights**2)
    rays = np.stack([rings * np.cos(angles), heights, rings * np.sin(angles)], axis=1)
    rays += np.random.default_rng(0).normal(0, 0.002, rays.shape)
    rays /= np.linalg.norm(rays, axis=1, keepdims=True)
    mesh, _ = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(rays)).compute_convex_hull()
    rays = np.asarray(mesh.vertices)
    lumps = 0.25 * np.sin(5 * rays).prod(axis=1) + 0.03 * np.sin(19 * rays).prod(axis=1)
    mesh.vertices = o3d.utility.Vector3dVector(0.07 * rays * (1 + lumps[:, None]))
    o3d.io.write_triangle_mesh(str(path), mesh)
    return path


def write_cloud_with_normals(source: Path, path: Path) -> None:
    cloud = o3d.io.read_point_cloud(str(source))
    if not cloud.has_points():
        raise Failure(f"Open3D cannot read {source}")
    if not cloud.has_normals():
        cloud.estimate_normals()
        cloud.orient_normals_consistent_tangent_plane(10)
    o3d.io.write_point_cloud(str(path), cloud)


def triangulate(stages: Stages, method: str, source: str, radii: list[float], output: str) -> None:
    cloud, meshes = o3d.io.read_point_cloud(source), o3d.geometry.TriangleMesh
    with stages("mesh"):
        if method == "alpha":
            mesh = meshes.create_from_point_cloud_alpha_shape(cloud, radii[0])
        else:
            balls = o3d.utility.DoubleVector(radii)
            mesh = meshes.create_from_point_cloud_ball_pivoting(cloud, balls)
    o3d.io.write_triangle_mesh(output, mesh)


def run(bench: Bench) -> Iterator[Row]:
    named = os.environ.get("SCANLOOM_BENCH_CLOUD")
    source = Path(named).resolve() if named else lumpy_ball(bench.folder / "lumpy-ball.ply")
    cloud = bench.folder / "triangulation-input.ply"
    write_cloud_with_normals(source, cloud)
    samples = Surface(source).samples()
    files = bench.folder / "joined.ply", bench.folder / "peer-joined.ply"
    for method in ("ball-pivoting", "alpha"):
        ours = bench.scanloom("mesh", cloud, "-o", files[0], "--method", method)
        radii = ours.report.get("radii") or [ours.report["alpha"]]
        theirs = bench.peer(triangulate, method, cloud, radii, files[1])
        # The peer is given the scales and trusts the normals; Scanloom finds and checks them.
        joining = ours.stage("pivot") if method != "alpha" else ours.stage("delaunay", "carve")
        yield Row(f"{method}: joining alone", joining, theirs.stage("mesh"), "s", "lower")
        seconds = ours.stage("total") - ours.stage("read", "write")
        yield Row(f"{method}: time", seconds, theirs.stage("mesh"), "s", "lower")
        reach = ours.report["spacing"] / 4
        shares = [100 * float(np.mean(Surface(file).distances(samples) < reach)) for file in files]
        yield Row(f"{method}: covered", shares[0], shares[1], "%", "higher")
