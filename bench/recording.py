"""Reads 3D Scanner App and Stray Scanner recordings for the peers, which have no readers for them."""

import csv
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from bench.harness import Skip

Array = NDArray[Any]
MAX_DEPTH_METERS = 5.0
ARKIT_COLOR_WIDTH = 1920


@dataclass(frozen=True)
class Frame:
    depth_mm: Array
    """Zero where Scanloom's defaults would ignore the reading: not high confidence, or too far."""
    photograph: Array | None
    """RGB, at its own size."""
    intrinsics: Array
    """3x3, at the depth's size."""
    world_from_camera: Array

    def points(self) -> Array:
        rows, columns = np.nonzero(self.depth_mm)
        (fx, _, cx), (_, fy, cy), _ = self.intrinsics
        z = self.depth_mm[rows, columns] / 1000
        local = np.column_stack([(columns - cx) / fx * z, (rows - cy) / fy * z, z, np.ones_like(z)])
        return np.asarray(local @ self.world_from_camera[:3].T)


def frames(folder: Path | str) -> Iterator[Frame]:
    """The frames that have any trusted depth."""
    folder = Path(folder)
    if (folder / "odometry.csv").is_file():
        found = stray_scanner(folder)
    elif any(folder.glob("depth_*.png")):
        found = scanner_app(folder)
    else:
        raise Skip("the peer reads only 3D Scanner App and Stray Scanner recordings")
    return (frame for frame in found if frame and frame.depth_mm.any())


def scanner_app(folder: Path) -> Iterator[Frame | None]:
    for path in sorted(folder.glob("frame_*.json")):
        fields = json.loads(path.read_text())
        number = path.stem.removeprefix("frame_")
        photograph = image(path.with_suffix(".jpg"), cv2.IMREAD_COLOR_RGB)
        # ARKit's camera has y up and looks along -z.
        pose = np.reshape(fields["cameraPoseARFrame"], (4, 4)) * [1.0, -1.0, -1.0, 1.0]
        files = folder / f"depth_{number}.png", folder / f"conf_{number}.png"
        yield assembled(*files, photograph, fields["intrinsics"], ARKIT_COLOR_WIDTH, pose)


def stray_scanner(folder: Path) -> Iterator[Frame | None]:
    camera = np.loadtxt(folder / "camera_matrix.csv", delimiter=",")
    video = cv2.VideoCapture(str(folder / "rgb.mp4")) if (folder / "rgb.mp4").is_file() else None
    width = video.get(cv2.CAP_PROP_FRAME_WIDTH) if video else ARKIT_COLOR_WIDTH
    for row in csv.reader((folder / "odometry.csv").read_text().splitlines()[1:]):
        if len(row) < 9:
            continue
        has_picture, picture = video.read() if video else (False, np.empty(0))
        photograph = cv2.cvtColor(picture, cv2.COLOR_BGR2RGB) if has_picture else None
        pose = rigid_motion(np.array(row[2:5], float), np.array(row[5:9], float))
        name = f"{int(row[1]):06}.png"
        files = folder / "depth" / name, folder / "confidence" / name
        yield assembled(*files, photograph, camera, width, pose)


def rigid_motion(position: Array, quaternion_xyzw: Array) -> Array:
    x, y, z, w = quaternion_xyzw / np.linalg.norm(quaternion_xyzw)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    pose = np.eye(4)
    pose[:3, :3] += 2 * w * cross + 2 * cross @ cross
    pose[:3, 3] = position
    return pose


def image(path: Path, mode: int) -> Array | None:
    return cv2.imread(str(path), mode | cv2.IMREAD_IGNORE_ORIENTATION) if path.is_file() else None


def assembled(
    depth_file: Path,
    confidence_file: Path,
    photograph: Array | None,
    camera: Array,
    camera_width: float,
    pose: Array,
) -> Frame | None:
    depth = image(depth_file, cv2.IMREAD_ANYDEPTH)
    if depth is None:
        return None
    depth[depth >= MAX_DEPTH_METERS * 1000] = 0
    confidence = image(confidence_file, cv2.IMREAD_GRAYSCALE)
    if confidence is not None:
        depth[confidence < 2] = 0
    intrinsics = scaled(np.reshape(camera, (3, 3)), depth.shape[1] / camera_width)
    return Frame(depth, photograph, intrinsics, pose)


def scaled(intrinsics: Array, scale: float) -> Array:
    """The camera of an image resized by `scale`, with pixel centres on integers."""
    shift = (scale - 1) / 2
    return np.asarray(np.array([[scale, 0, shift], [0, scale, shift], [0, 0, 1]]) @ intrinsics)
