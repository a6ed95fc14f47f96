"""Opening a recording and decoding every frame at the depth's size, from a folder and a zip."""

import shutil
from collections.abc import Iterator

from bench import open3d_jobs
from bench.harness import Bench
from bench.table import Row
from bench.worker import Stages


def decode(stages: Stages, folder: str) -> dict[str, int]:
    return {"frames": len(open3d_jobs.load(stages, folder))}


def run(bench: Bench) -> Iterator[Row]:
    theirs = bench.peer(decode, bench.recording)
    archive = shutil.make_archive(str(bench.folder / "recording"), "zip", bench.recording)
    for kind, source in (("folder", bench.recording), ("zip", archive)):
        # The peer cannot read a zip, so its time is the folder's in both rows.
        ours = bench.scanloom("bench", source, "--voxel", 0.2, "--backend", "cpu")
        yield Row(f"{kind}: frames", ours.report["frames"]["read"], theirs.report["frames"])
        yield Row(f"{kind}: read", ours.stage("open", "read"), theirs.stage("read"), "s", "lower")
        # With voxels this large, the cloud's own memory does not count.
        streamed = bench.scanloom(
            "cloud", source, "--all-frames", "--voxel", 0.5, "-o", bench.folder / "coarse.ply"
        )
        yield Row(f"{kind}: peak memory while streaming", streamed.peak_megabytes, None, "MB")
