"""The input of the Poisson suites, and Open3D's jobs on it."""

from pathlib import Path
from typing import Any

import numpy as np
import open3d as o3d

from bench import open3d_jobs
from bench.harness import Bench
from bench.worker import Stages

DEPTH = 9
VOXEL_METERS = 0.01


def raw_cloud(bench: Bench) -> Path:
    """The recording's points without normals. The peer makes them, so they cannot favour us."""
    path = bench.folder / "poisson-input.ply"
    if not path.exists():
        bench.peer(open3d_jobs.accumulate, bench.recording, VOXEL_METERS, path)
    return path


def oriented_cloud(bench: Bench) -> Path:
    """The same points with sound normals, from which the Poisson step is compared alone."""
    path = bench.folder / "poisson-oriented.ply"
    if not path.exists():
        bench.scanloom("filter", raw_cloud(bench), "-o", path, "--voxel", VOXEL_METERS, "--normals")
    return path


def poisson(stages: Stages, source: str, output: str) -> dict[str, Any]:
    """The usual script. A cloud without normals is first downsampled and given them."""
    with stages("read"):
        cloud = o3d.io.read_point_cloud(source)
    if not cloud.has_normals():
        with stages("normals"):
            cloud = cloud.voxel_down_sample(VOXEL_METERS)
            cloud.estimate_normals(o3d.geometry.KDTreeSearchParamHybrid(radius=0.1, max_nn=30))
            # Consistent orientation takes Open3D minutes, so it is given the quick way.
            cloud.orient_normals_towards_camera_location(cloud.get_center())
    with stages("poisson"):
        mesh, densities = o3d.geometry.TriangleMesh.create_from_point_cloud_poisson(cloud, DEPTH)
        values = np.asarray(densities)
        mesh.remove_vertices_by_mask(values < np.quantile(values, 0.01))
    with stages("write"):
        o3d.io.write_triangle_mesh(output, mesh)
    return {"triangles": len(mesh.triangles)}
