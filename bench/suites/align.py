"""Aligning two overlapping parts of a room, with no first guess."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import numpy as np
import open3d as o3d

from bench.harness import Bench, Failure, Run
from bench.recording import Array, rigid_motion
from bench.suites.rooms import ROOMS, SAMPLES
from bench.table import Row
from bench.worker import Stages

RIGHT_METERS, RIGHT_DEGREES = 0.05, 1.0
PAIRS_PER_ROOM = 5
PEER_VOXEL_METERS = 0.1
"""About the size that Scanloom chooses for a room. The tutorial's 5 cm is much slower."""


class Pair(NamedTuple):
    moving: Path
    fixed: Path
    fixed_from_moving: Array
    center: Array
    """Of the moving cloud. The error in place is measured there."""

    def is_right(self, run: Run) -> bool:
        found = np.reshape(run.report["transform"], (4, 4))
        meters = np.linalg.norm((found - self.fixed_from_moving) @ [*self.center, 1])
        cosine = (np.trace(found[:3, :3] @ self.fixed_from_moving[:3, :3].T) - 1) / 2
        return bool(meters < RIGHT_METERS and cosine > np.cos(np.radians(RIGHT_DEGREES)))


def run(bench: Bench) -> Iterator[Row]:
    """On the real rooms in ../shared, or without them on the bench's recording."""
    real = [SAMPLES / "data/recordings" / name for name in ROOMS]
    random = np.random.default_rng(0)
    ours: list[tuple[Pair, Run | None]] = []
    theirs: list[tuple[Pair, Run | None]] = []
    for recording in [folder for folder in real if folder.is_dir()] or [bench.recording]:
        for pair in halves(bench, recording, random):
            ours.append((pair, align_unless_refused(bench, pair)))
            theirs.append((pair, bench.peer(register, pair.moving, pair.fixed)))
    sides = (ours, theirs)
    seconds = [median(run.seconds for _, run in side if run) for side in sides]
    right = [sum(pair.is_right(run) for pair, run in side if run) for side in sides]
    refused = [sum(run is None for _, run in side) for side in sides]
    wrong = [len(ours) - good - none for good, none in zip(right, refused, strict=True)]
    yield Row("median time", seconds[0], seconds[1], "s", "lower")
    yield Row(f"right, of {len(ours)}", right[0], right[1], better="higher")
    yield Row("refused", refused[0], refused[1])
    yield Row("wrong", wrong[0], wrong[1])


def halves(bench: Bench, recording: Path, random: np.random.Generator) -> Iterator[Pair]:
    """Two parts that have a third of their surface in common, one turned about any axis and moved.

    The parts are made from alternate frames, so they have no reading in common.
    """
    moving, fixed = bench.folder / "moving.ply", bench.folder / "fixed.ply"
    clouds = []
    for start in (0, 1):
        words = ("--frames", f"{start}::2", "--refine", "off", "--voxel", 0.02)
        bench.scanloom("cloud", recording, *words, "-o", fixed)
        clouds.append(o3d.io.read_point_cloud(str(fixed)))
    for _ in range(PAIRS_PER_ROOM):
        heading = random.uniform(0, 2 * np.pi)
        along = [np.asarray(c.points) @ [np.cos(heading), 0, np.sin(heading)] for c in clouds]
        low, high = np.quantile(np.concatenate(along), [0.4, 0.6])
        motion = rigid_motion(random.uniform(-5, 5, 3), random.normal(size=4))
        moved = clouds[0].select_by_index(np.flatnonzero(along[0] < high)).transform(motion)
        kept = clouds[1].select_by_index(np.flatnonzero(along[1] > low))
        o3d.io.write_point_cloud(str(moving), moved)
        o3d.io.write_point_cloud(str(fixed), kept)
        yield Pair(moving, fixed, np.linalg.inv(motion), moved.get_center())


def align_unless_refused(bench: Bench, pair: Pair) -> Run | None:
    try:
        return bench.scanloom("align", pair.moving, pair.fixed)
    except Failure as failure:
        if "cannot align" not in str(failure):
            raise
        return None


def register(stages: Stages, moving: str, fixed: str) -> dict[str, Any]:
    """The steps of Open3D's tutorial on global registration, with ICP on thinned clouds."""
    methods, voxel = o3d.pipelines.registration, PEER_VOXEL_METERS
    o3d.utility.random.seed(0)
    with stages("read"):
        clouds = [o3d.io.read_point_cloud(path) for path in (moving, fixed)]
    with stages("features"):
        coarse = [cloud.voxel_down_sample(voxel) for cloud in clouds]
        for cloud in coarse:
            cloud.estimate_normals(o3d.geometry.KDTreeSearchParamHybrid(2 * voxel, 30))
        around = o3d.geometry.KDTreeSearchParamHybrid(5 * voxel, 100)
        features = [methods.compute_fpfh_feature(cloud, around) for cloud in coarse]
    with stages("ransac"):
        guess = methods.registration_ransac_based_on_feature_matching(
            *coarse,
            *features,
            mutual_filter=True,
            max_correspondence_distance=1.5 * voxel,
            checkers=[
                methods.CorrespondenceCheckerBasedOnEdgeLength(0.9),
                methods.CorrespondenceCheckerBasedOnDistance(1.5 * voxel),
            ],
            criteria=methods.RANSACConvergenceCriteria(100_000, 0.999),
        )
    with stages("icp"):
        fine = [cloud.voxel_down_sample(voxel / 2) for cloud in clouds]
        fit = methods.registration_icp(
            *fine, voxel / 2, guess.transformation, methods.TransformationEstimationPointToPlane()
        )
    return {"transform": fit.transformation.ravel().tolist()}
