"""Open3D doing Scanloom's main jobs, through its tensor interface, which is its faster one."""

from typing import Any, NamedTuple

import cv2
import numpy as np
import open3d as o3d

from bench import recording
from bench.worker import Stages

DEPTH_RANGE = {"depth_scale": 1000.0, "depth_max": recording.MAX_DEPTH_METERS}
TSDF_RANGE = {**DEPTH_RANGE, "trunc_voxel_multiplier": 4.0}


class TensorFrame(NamedTuple):
    depth: Any
    color: Any
    """At the depth's size, or None."""
    intrinsics: Any
    camera_from_world: Any


def load(stages: Stages, folder: str) -> list[TensorFrame]:
    """Decodes every frame, as the stage `read`."""
    with stages("read"):
        return [as_tensors(frame) for frame in recording.frames(folder)]


def as_tensors(frame: recording.Frame) -> TensorFrame:
    color = None
    if frame.photograph is not None:
        height, width = frame.depth_mm.shape
        small = cv2.resize(frame.photograph, (width, height), interpolation=cv2.INTER_AREA)
        color = o3d.t.geometry.Image(small)
    return TensorFrame(
        o3d.t.geometry.Image(frame.depth_mm),
        color,
        o3d.core.Tensor(frame.intrinsics),
        o3d.core.Tensor(np.linalg.inv(frame.world_from_camera)),
    )


def fuse(stages: Stages, folder: str, voxel_meters: float, output: str | None) -> dict[str, Any]:
    """Every frame into blocks of 8x8x8 voxels with a band of 4, then a coloured mesh."""
    frames = load(stages, folder)
    grid = o3d.t.geometry.VoxelBlockGrid(
        attr_names=("tsdf", "weight", "color"),
        attr_dtypes=(o3d.core.float32,) * 3,
        attr_channels=(1, 1, 3),
        voxel_size=voxel_meters,
        block_resolution=8,
        # Room for a small flat, so that no time goes on growing the table.
        block_count=round(6 / voxel_meters**2),
    )
    with stages("integrate"):
        for depth, color, camera, pose in frames:
            blocks = grid.compute_unique_block_coordinates(depth, camera, pose, **TSDF_RANGE)
            if color is None:
                grid.integrate(blocks, depth, camera, pose, **TSDF_RANGE)
            else:
                grid.integrate(blocks, depth, color, camera, camera, pose, **TSDF_RANGE)
    with stages("extract"):
        mesh = grid.extract_triangle_mesh(weight_threshold=0.5)
    if output:
        with stages("write"):
            o3d.io.write_triangle_mesh(output, mesh.to_legacy())
    return {"frames": {"used": len(frames)}, "triangles": len(mesh.triangle.indices)}


def accumulate(stages: Stages, folder: str, voxel_meters: float, output: str) -> dict[str, Any]:
    """Every frame's points, averaged in a voxel grid."""
    frames = load(stages, folder)
    cloud = o3d.geometry.PointCloud()
    with stages("accumulate"):
        for depth, color, camera, pose in frames:
            if color is None:
                # Joining a cloud without colours would discard those of all the others.
                color = o3d.t.geometry.Image(np.full((depth.rows, depth.columns, 3), 180, np.uint8))
            pair = o3d.t.geometry.RGBDImage(color, depth)
            part = o3d.t.geometry.PointCloud.create_from_rgbd_image(
                pair, camera, pose, **DEPTH_RANGE
            )
            cloud += part.to_legacy()
        cloud = cloud.voxel_down_sample(voxel_meters)
    with stages("write"):
        o3d.io.write_point_cloud(output, cloud)
    return {"frames": {"used": len(frames)}, "vertices": len(cloud.points)}
