"""How a textured, refined `reconstruct` grows with ten times the length, and ten times the area."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2

from bench import recording
from bench.harness import Bench
from bench.table import Row

PEER = ""
LAP_SHIFT_METERS = 30.0
WALKING_METERS_PER_SECOND = 0.5


def write_images(source: Path, folder: Path) -> list[dict[str, Any]]:
    """Saves the frames' images as the 3D Scanner App does, and returns their cameras."""
    folder.mkdir()
    cameras = []
    for number, frame in enumerate(recording.frames(source)):
        cv2.imwrite(str(folder / f"depth_{number}.png"), frame.depth_mm)
        width = recording.ARKIT_COLOR_WIDTH
        if frame.photograph is not None:
            cv2.imwrite(str(folder / f"frame_{number}.jpg"), frame.photograph[:, :, ::-1])
            width = frame.photograph.shape[1]
        intrinsics = recording.scaled(frame.intrinsics, width / frame.depth_mm.shape[1])
        pose = frame.world_from_camera * [1.0, -1.0, -1.0, 1.0]
        cameras.append({"intrinsics": intrinsics, "cameraPoseARFrame": pose})
    return cameras


def write_laps(
    images: Path, cameras: list[dict[str, Any]], folder: Path, laps: int, shift_meters: float
) -> None:
    """Walks the recording there and back, each lap `shift_meters` further along x."""
    folder.mkdir()
    for number in range(laps * len(cameras)):
        lap, step = divmod(number, len(cameras))
        original = len(cameras) - 1 - step if lap % 2 else step
        for name in ("depth_{}.png", "frame_{}.jpg"):
            if (images / name.format(original)).exists():
                (folder / name.format(f"{number:05}")).hardlink_to(images / name.format(original))
        fields = {key: value.ravel().tolist() for key, value in cameras[original].items()}
        fields["cameraPoseARFrame"][3] += lap * shift_meters
        # There is time to walk to the next copy, so the leap is no fault to repair.
        seconds = number / 10 + lap * shift_meters / WALKING_METERS_PER_SECOND
        (folder / f"frame_{number:05}.json").write_text(json.dumps(fields | {"time": seconds}))


def run(bench: Bench) -> Iterator[Row]:
    images = bench.folder / "lap-images"
    cameras = write_images(bench.recording, images)
    jobs = {"once": (1, 0.0), "10x length": (10, 0.0), "10x area": (10, LAP_SHIFT_METERS)}
    for name, (laps, shift_meters) in jobs.items():
        write_laps(images, cameras, bench.folder / name, laps, shift_meters)
        ours = bench.scanloom(
            "reconstruct", bench.folder / name, "-o", bench.folder / "laps.glb", "--refine", "on"
        )
        yield Row(f"{name}: frames", ours.report["frames"]["used"], None)
        yield Row(f"{name}: time", ours.seconds, None, "s")
        yield Row(f"{name}: peak memory", ours.peak_megabytes, None, "MB")
