"""Each depth and colour filter on one frame, beside the same job in OpenCV."""

import statistics
import timeit
from collections.abc import Callable, Iterator
from typing import Any

import cv2
import numpy as np

from bench import recording
from bench.harness import Bench, Skip
from bench.table import Row
from bench.worker import Stages

PEER = "OpenCV"
PHOTOGRAPH, UPSAMPLED, DEPTH = (1920, 1440), (1024, 768), (256, 192)

JOBS = {
    "ycbcr": "YCbCr to RGB, 1920x1440",
    "ycbcr-to-256": "YCbCr to RGB at 256x192",
    "bgra": "BGRA to RGB, 1920x1440",
    "scale-to-1024": "bilinear scaling to 1024x768",
    "jet": "jet depth, 1920x1440",
    "gray": "grey depth, 1920x1440",
    "confidence": "confidence colours, 1920x1440",
    "rosy": "colour matrix, 1920x1440",
    "mix": "mix with 256x192 depth, 1920x1440",
    "guided-upsample": "guided filter, 256x192 to 1024x768",
    "guided-full-size": "guided filter, all at 1024x768",
    "upsample": "edge-aware upsampling to 1024x768",
    "smooth": "smoothing over time, 256x192",
}


def run(bench: Bench) -> Iterator[Row]:
    theirs = bench.peer(opencv_filters, bench.recording).report["medians"]
    ours = bench.scanloom("bench", bench.recording, "--filters")
    for stage, job in JOBS.items():
        peer = theirs[stage] * 1000 if stage in theirs else None
        yield Row(job, ours.stage(stage) * 1000, peer, "ms", "lower")


def opencv_filters(_: Stages, folder: str) -> dict[str, Any]:
    frame = next((each for each in recording.frames(folder) if each.photograph is not None), None)
    if frame is None or frame.photograph is None:
        raise Skip("the recording has no photographs")
    photograph = cv2.cvtColor(cv2.resize(frame.photograph, PHOTOGRAPH), cv2.COLOR_RGB2RGBA)
    depth = cv2.resize(frame.depth_mm.astype(np.float32) / 1000, DEPTH)
    jobs = color_jobs(photograph) | depth_jobs(photograph, depth)
    return {
        "medians": {
            stage: statistics.median(timeit.repeat(job, number=1, repeat=9))
            for stage, job in jobs.items()
        }
    }


def color_jobs(photograph: recording.Array) -> dict[str, Callable[[], object]]:
    """Full-size results go into one buffer, as Scanloom's go into its pool."""
    out = np.empty_like(photograph)
    nv12 = cv2.cvtColor(photograph, cv2.COLOR_RGBA2YUV_I420)
    rosy = np.diag([1.0, 0, 1, 1])

    def convert() -> recording.Array:
        return cv2.cvtColor(nv12, cv2.COLOR_YUV2RGBA_NV12, out)

    return {
        "ycbcr": convert,
        "ycbcr-to-256": lambda: cv2.resize(convert(), DEPTH, interpolation=cv2.INTER_AREA),
        "bgra": lambda: cv2.cvtColor(photograph, cv2.COLOR_BGRA2RGBA, out),
        "scale-to-1024": lambda: cv2.resize(photograph, UPSAMPLED),
        "rosy": lambda: cv2.transform(photograph, rosy, out),
    }


def depth_jobs(
    photograph: recording.Array, depth: recording.Array
) -> dict[str, Callable[[], object]]:
    out = np.empty_like(photograph)
    guide = cv2.cvtColor(cv2.resize(photograph, UPSAMPLED), cv2.COLOR_RGBA2RGB)
    large, enlarged = cv2.resize(depth, PHOTOGRAPH), cv2.resize(depth, UPSAMPLED)

    def levels(meters: recording.Array) -> recording.Array:
        return cv2.convertScaleAbs(meters, alpha=255 / 2.5)

    def mix() -> recording.Array:
        return cv2.addWeighted(photograph, 0.5, cv2.resize(overlay, PHOTOGRAPH, out), 0.5, 0, out)

    def guided(source: recording.Array) -> object:
        return cv2.ximgproc.guidedFilter(guide, source, 2, 0.004 * 255**2)

    overlay = cv2.cvtColor(cv2.applyColorMap(levels(depth), cv2.COLORMAP_JET), cv2.COLOR_BGR2RGBA)
    return {
        "jet": lambda: cv2.applyColorMap(levels(large), cv2.COLORMAP_JET),
        "gray": lambda: cv2.cvtColor(levels(large), cv2.COLOR_GRAY2RGBA, out),
        "mix": mix,
        "guided-upsample": lambda: guided(cv2.resize(depth, UPSAMPLED)),
        "guided-full-size": lambda: guided(enlarged),
    }
