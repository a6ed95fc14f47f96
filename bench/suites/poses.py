"""Checking and refining recorded poses, and tracking a recording that has none."""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import open3d as o3d

from bench import open3d_jobs, recording
from bench.harness import Bench, Skip
from bench.recording import Array
from bench.table import Row
from bench.worker import Stages

TRACKED_FRAMES = 200


def run(bench: Bench) -> Iterator[Row]:
    yield from refining(bench)
    yield from tracking(bench)


def refining(bench: Bench) -> Iterator[Row]:
    """Open3D has no one call for this, so there is no peer."""
    words = ("cloud", bench.recording, "-o", bench.folder / "poses.ply", "--voxel", 0.1)
    checked, refined = bench.scanloom(*words), bench.scanloom(*words, "--refine", "on")
    yield Row("check for drift: time", checked.stage("drift"), None, "s")
    yield Row("refine: time", refined.stage("refine"), None, "s")
    yield Row("refine: peak memory", refined.peak_megabytes, None, "MB")
    for moment, meters in refined.report["poses"].get("disagreement", {}).items():
        yield Row(f"refine: disagreement {moment}", 1000 * meters, None, "mm")


def tracking(bench: Bench) -> Iterator[Row]:
    """Both sides read the same files, and are scored against the recorded poses."""
    folder, export = bench.folder / "unposed", bench.folder / "tracked"
    recorded = write_without_poses(bench.recording, folder)
    ours = bench.scanloom("convert", folder, "--to", "nerfstudio", "--all-frames", "-o", export)
    theirs = bench.peer(odometry, folder)
    frames = json.loads((export / "transforms.json").read_text())["frames"]
    numbers = [int(Path(frame["file_path"]).stem.split("_")[-1]) for frame in frames]
    places = np.array([frame["transform_matrix"] for frame in frames])[:, :3, 3]
    their_error = path_error_mm(np.array(theirs.report["places"]), recorded)
    yield Row("track: time", ours.stage("track", "refine"), theirs.seconds, "s", "lower")
    yield Row("track: frames placed", len(frames), len(recorded))
    yield Row(
        "track: path error", path_error_mm(places, recorded[numbers]), their_error, "mm", "lower"
    )


def write_without_poses(source: Path, folder: Path) -> Array:
    """Writes a plain depth folder, and gives the places that the cameras were recorded at."""
    frames = list(islice(recording.frames(source), TRACKED_FRAMES))
    for name in ("depth", "color"):
        (folder / name).mkdir(parents=True)
    for number, frame in enumerate(frames):
        if frame.photograph is None:
            raise Skip("the peer's odometry needs a photograph for every frame")
        height, width = frame.depth_mm.shape
        small = cv2.resize(frame.photograph, (width, height), interpolation=cv2.INTER_AREA)
        cv2.imwrite(str(folder / f"depth/{number:05}.png"), frame.depth_mm)
        cv2.imwrite(str(folder / f"color/{number:05}.jpg"), small[..., ::-1])
    np.savetxt(folder / "intrinsics.txt", frames[0].intrinsics)
    return np.array([frame.world_from_camera[:3, 3] for frame in frames])


def odometry(stages: Stages, folder: str) -> dict[str, Any]:
    """Open3D's hybrid RGB-D odometry from frame to frame, each started from the motion before."""
    camera = o3d.core.Tensor(np.loadtxt(Path(folder) / "intrinsics.txt"))
    files = zip(
        *(sorted(Path(folder).glob(f"{name}/*")) for name in ("color", "depth")), strict=True
    )
    pose, step, previous, places = np.eye(4), o3d.core.Tensor(np.eye(4)), None, []
    for pair in files:
        with stages("read"):
            image = o3d.t.geometry.RGBDImage(*(o3d.t.io.read_image(str(path)) for path in pair))
        if previous is not None:
            with stages("track"):
                step = motion(image, previous, camera, guess=step)
            pose = pose @ step.numpy()
        previous = image
        places.append(pose[:3, 3].tolist())
    return {"places": places}


def motion(source: Any, target: Any, camera: Any, guess: Any) -> Any:
    try:
        return o3d.t.pipelines.odometry.rgbd_odometry_multi_scale(
            source, target, camera, guess, **open3d_jobs.DEPTH_RANGE
        ).transformation
    except RuntimeError:
        # It raises when its equations are singular.
        return o3d.core.Tensor(np.eye(4))


def path_error_mm(places: Array, truth: Array) -> float:
    """The root mean square distance after the best rigid fit."""
    places, truth = places - places.mean(axis=0), truth - truth.mean(axis=0)
    left, _, right = np.linalg.svd(places.T @ truth)
    left[:, 2] *= np.linalg.det(left @ right)
    return 1000 * float(np.sqrt(np.mean(np.sum((places @ left @ right - truth) ** 2, axis=1))))
