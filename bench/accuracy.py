"""Scores both sides' models by the same code, which is none of Scanloom's."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import open3d as o3d

from bench import recording
from bench.harness import Bench, Failure
from bench.recording import Array
from bench.table import Row

SAMPLE_COUNT = 200_000


class Surface:
    """A mesh or cloud file that can be sampled and measured against."""

    def __init__(self, path: Path) -> None:
        with o3d.utility.VerbosityContextManager(o3d.utility.VerbosityLevel.Error):
            self._mesh = o3d.io.read_triangle_mesh(str(path))
        if not self._mesh.has_vertices():
            raise Failure(f"{path} is empty or cannot be read")

    def samples(self) -> Array:
        if not self._mesh.has_triangles():
            return thinned(np.asarray(self._mesh.vertices))
        o3d.utility.random.seed(0)
        return np.asarray(self._mesh.sample_points_uniformly(SAMPLE_COUNT).points)

    def distances(self, points: Array) -> Array:
        if not self._mesh.has_triangles():
            queries = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(points))
            cloud = o3d.geometry.PointCloud(self._mesh.vertices)
            return np.asarray(queries.compute_point_cloud_distance(cloud))
        scene = o3d.t.geometry.RaycastingScene()
        scene.add_triangles(
            np.asarray(self._mesh.vertices, np.float32), np.asarray(self._mesh.triangles, np.uint32)
        )
        return np.asarray(scene.compute_distance(points.astype(np.float32)).numpy())


def thinned(points: Array) -> Array:
    if len(points) <= SAMPLE_COUNT:
        return points
    return points[np.random.default_rng(0).choice(len(points), SAMPLE_COUNT, replace=False)]


def against_truth(model: Path, truth: Path) -> tuple[float, float]:
    """The mean error in millimetres, and the F-score at 1 cm."""
    surface = Surface(model)
    errors = Surface(truth / "surface.ply").distances(surface.samples())
    gaps = surface.distances(Surface(truth / "seen.ply").samples())
    precision, recall = float(np.mean(errors < 0.01)), float(np.mean(gaps < 0.01))
    return 1000 * float(errors.mean()), 2 * precision * recall / (precision + recall or 1)


def against_readings(model: Path, readings: Array) -> tuple[float, float]:
    """The median distance in millimetres from depth readings, and the share within 3 cm."""
    gaps = Surface(model).distances(readings)
    return 1000 * float(np.median(gaps)), float(np.mean(gaps < 0.03))


def compared(bench: Bench, job: str, ours: Path, theirs: Path) -> Iterator[Row]:
    """Rows for two models: against the truth if there is one, or else the recording's own depth."""
    if truth := bench.truth:
        names = "mean error", "F-score at 1 cm"
        first, second = against_truth(ours, truth), against_truth(theirs, truth)
    else:
        names = "median gap to depth", "depth within 3 cm"
        some_frames = islice(recording.frames(bench.recording), 0, None, 5)
        readings = thinned(np.concatenate([frame.points()[::7] for frame in some_frames]))
        first, second = against_readings(ours, readings), against_readings(theirs, readings)
    yield Row(f"{job}: {names[0]}", first[0], second[0], "mm", "lower")
    yield Row(f"{job}: {names[1]}", first[1], second[1])
