"""`scanloom replay`: the live session, fed with ARKit's buffers."""

import json
import os
import shutil
import subprocess
import time

import numpy as np
import open3d as o3d
import pytest
import trimesh

FRAMES = ("--frames", "0:40")


def cloud_gaps(first, second):
    """Each point's distance to the other cloud, in both directions."""
    one, other = (o3d.io.read_point_cloud(str(file)) for file in (first, second))
    assert len(one.points) > 50_000
    return np.concatenate(
        [one.compute_point_cloud_distance(other), other.compute_point_cloud_distance(one)]
    )


@pytest.fixture(scope="module")
def replayed(scanloom, demo, tmp_path_factory):
    folder = tmp_path_factory.mktemp("replay")
    outputs = ("-o", folder / "room.glb", "--cloud", folder / "live.ply")
    words = (*FRAMES, "--speed", 0, "--record", folder / "recording", *outputs)
    return folder, scanloom.json("replay", demo / "recording", *words)


def test_the_report_accounts_for_every_frame(replayed):
    report = replayed[1]
    assert report["frames"] == {"read": 40, "used": 40, "dropped": 0, "rejected": 0}
    assert 0 < report["callback_ms"]["median"] <= report["callback_ms"]["p99"]
    assert report["latency_ms"]["median"] > report["callback_ms"]["median"]
    assert 0 < report["memory_mb"]["budgeted"] < report["memory_mb"]["finished"]
    assert report["memory_mb"]["finished"] < report["memory_mb"]["peak"]
    assert report["warnings"] == []


def test_the_finished_scan_is_textured(replayed):
    mesh = trimesh.load(replayed[0] / "room.glb", force="mesh")
    assert len(mesh.faces) > 200
    assert np.asarray(mesh.visual.material.baseColorTexture).std() > 10


def test_the_arkit_path_and_both_recordings_give_the_same_cloud(scanloom, demo, replayed):
    folder, report = replayed
    words = (*FRAMES, "--refine", "off", "--voxel", report["voxel"]["cloud"])
    for recording in (demo / "recording", folder / "recording"):
        scanloom.run("cloud", recording, *words, "-o", folder / "files.ply")
        assert np.quantile(cloud_gaps(folder / "live.ply", folder / "files.ply"), 0.99) < 1e-5


def start_recording(scanloom, demo, folder, frames):
    """A replay that has recorded this many frames, and has many to go."""
    words = ("replay", demo / "recording", *FRAMES, "--laps", 3, "--rate", 40, "--record", folder)
    process = subprocess.Popen(
        [str(word) for word in (scanloom.path, *words)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    while process.poll() is None and len(list(folder.glob("frame_*.json"))) < frames:
        time.sleep(0.002)
    return process


@pytest.mark.parametrize("frames", [1, 6, 15])
def test_a_killed_scan_opens_with_every_complete_frame(scanloom, demo, tmp_path, frames):
    folder = tmp_path / "recording"
    process = start_recording(scanloom, demo, folder, frames)
    process.kill()
    process.communicate()
    complete = len(list(folder.glob("frame_*.json")))
    report = scanloom.json("cloud", folder, "--all-frames", "-o", tmp_path / "cloud.ply")
    assert report["frames"]["used"] == complete >= frames


def test_the_scan_outlives_its_recording(scanloom, demo, tmp_path):
    folder = tmp_path / "recording"
    process = start_recording(scanloom, demo, folder, 2)
    os.rename(folder, tmp_path / "gone")
    output, errors = process.communicate()
    assert process.returncode == 0
    assert errors.count("the recording has stopped") == 1
    assert "triangles" in output


def test_a_small_budget_coarsens_and_says_so(scanloom, demo):
    words = (*FRAMES, "--speed", 0, "--max-memory", "8M")
    report = scanloom.json("replay", demo / "recording", *words)
    assert report["memory_mb"]["budgeted"] <= 8
    assert report["voxel"]["mesh"] > 0.02 and report["triangles"] > 1000
    assert any("to save memory" in warning for warning in report["warnings"])


def test_quiet_prints_nothing_and_a_gap_is_told_and_shortened(scanloom, replayed, tmp_path):
    for file in (replayed[0] / "recording").glob("*_0000[0-3].*"):
        shutil.copy(file, tmp_path)
    last = tmp_path / "frame_00003.json"
    last.write_text(json.dumps(json.loads(last.read_text()) | {"time": 1e6}))
    result = scanloom.run("replay", tmp_path, "--quiet", "--speed", 10)
    assert result.stdout == ""
    assert "has 1 gap of up to" in result.stderr


def test_the_gpu_makes_the_same_live_mesh(scanloom, demo, replayed):
    words = (*FRAMES, "--speed", 0, "--backend", "gpu")
    report, expected = scanloom.json("replay", demo / "recording", *words), replayed[1]
    if report["backend"] == "cpu" and "CI" not in os.environ:
        pytest.skip("there is no Vulkan device")
    assert (report["backend"], expected["backend"]) == ("gpu", "cpu")
    assert report["points"] == expected["points"]
    cpu = scanloom.json("replay", demo / "recording", *words[:-2])
    assert report["triangles"] == pytest.approx(cpu["triangles"], rel=0.005)


def test_bad_requests_are_refused(scanloom, demo, tmp_path):
    recording = demo / "recording"
    assert "--speed" in scanloom.run("replay", recording, "--speed", -1, status=2).stderr
    shutil.copy(recording / "frame_00000.json", tmp_path)
    result = scanloom.run("replay", recording, "--record", tmp_path, status=1)
    assert "already holds a recording" in result.stderr
