"""From a recording's files to a textured GLB, beside Open3D's mesh with vertex colours."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import open3d as o3d
import trimesh

from bench import open3d_jobs, recording
from bench.harness import Bench, Skip, time_and_memory
from bench.recording import Array
from bench.table import Row

TEXTURE_STAGES = ("unwrap", "survey", "align", "paint")
VIEW_COUNT = 12
ZOOM = 3


def run(bench: Bench) -> Iterator[Row]:
    our_file, their_file = bench.folder / "textured.glb", bench.folder / "peer-coloured.ply"
    ours = bench.scanloom("reconstruct", bench.recording, "-o", our_file, "--backend", "cpu")
    if "texture" not in ours.report:
        raise Skip("the recording has no photographs")
    theirs = bench.peer(open3d_jobs.fuse, bench.recording, 0.02, their_file)
    yield from time_and_memory("model", ours, theirs)
    yield Row("model: of which texturing", ours.stage(*TEXTURE_STAGES), None, "s")
    yield Row("model: triangles", ours.report["triangles"], theirs.report["triangles"], "", "lower")
    our_size, their_size = (file.stat().st_size / 1e6 for file in (our_file, their_file))
    yield Row("model: file size", our_size, their_size, "MB", "lower")

    step = max(1, ours.report["frames"]["read"] // VIEW_COUNT)
    views = photographed_frames(bench.recording, step)
    our_psnr, their_psnr = (Painted(file).psnr(views) for file in (our_file, their_file))
    yield Row("model: PSNR against its photographs", our_psnr, their_psnr, "dB")


def photographed_frames(folder: Path, step: int) -> list[recording.Frame]:
    """The first frame with a photograph in each run of `step` frames."""
    frames, chosen = recording.frames(folder), []
    while run_of_frames := list(islice(frames, step)):
        chosen += [frame for frame in run_of_frames if frame.photograph is not None][:1]
    return chosen


class Painted:
    """A mesh file, with a texture or vertex colours, that rays can be cast at."""

    def __init__(self, path: Path) -> None:
        scene: Any = trimesh.load_scene(path, process=False)
        self._parts: list[trimesh.Trimesh] = scene.dump()
        self._scene = o3d.t.geometry.RaycastingScene()
        for part in self._parts:
            self._scene.add_triangles(part.vertices.astype("f4"), part.faces.astype("u4"))

    def psnr(self, frames: list[recording.Frame]) -> float:
        """Over the pixels where the mesh is within 3 cm of the measured depth."""
        squares = np.concatenate([self._color_errors(frame) ** 2 for frame in frames])
        return float(10 * np.log10(255**2 / squares.mean()))

    def _color_errors(self, frame: recording.Frame) -> Array:
        assert frame.photograph is not None
        depth = frame.depth_mm.repeat(ZOOM, axis=0).repeat(ZOOM, axis=1) / 1000
        height, width = depth.shape
        # Open3D puts pixel centres on halves.
        camera = np.array([[ZOOM, 0, ZOOM / 2], [0, ZOOM, ZOOM / 2], [0, 0, 1]]) @ frame.intrinsics
        pose = np.linalg.inv(frame.world_from_camera)
        hits = self._scene.cast_rays(self._scene.create_rays_pinhole(camera, pose, width, height))
        is_near = (depth > 0) & (abs(hits["t_hit"].numpy() - depth) < 0.03)
        photograph = cv2.resize(frame.photograph, (width, height), interpolation=cv2.INTER_AREA)
        errors = []
        for number, part in enumerate(self._parts):
            own = is_near & (hits["geometry_ids"].numpy() == number)
            faces, places = hits["primitive_ids"].numpy()[own], hits["primitive_uvs"].numpy()[own]
            errors.append(colors_on(part, faces, places) - photograph[own])
        return np.concatenate(errors)


def colors_on(part: trimesh.Trimesh, faces: Array, places: Array) -> Array:
    def interpolated(values: Array) -> Array:
        first, second, third = values[part.faces[faces].T].astype(float)
        return np.asarray(
            first + (second - first) * places[:, :1] + (third - first) * places[:, 1:]
        )

    visual: Any = part.visual
    if visual.kind != "texture":
        return interpolated(visual.vertex_colors[:, :3])
    return np.asarray(visual.material.to_color(interpolated(visual.uv))[:, :3], float)
