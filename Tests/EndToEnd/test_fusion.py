"""`cloud`, `reconstruct` and `bench`, and what every command does with a bad command line."""

import os
import pty
import subprocess

import numpy as np
import pytest
import trimesh
from scipy.spatial import cKDTree


def test_cloud_is_the_same_as_text_and_on_any_threads(scanloom, recording, tmp_path):
    binary, single, text = (tmp_path / f"{name}.ply" for name in ("binary", "single", "text"))
    report = scanloom.json("cloud", recording, "-o", binary, "--all-frames", "--threads", 3)
    scanloom.run("cloud", recording, "-o", single, "--all-frames", "--threads", 1)
    scanloom.run("cloud", recording, "-o", text, "--all-frames", "--ascii")
    assert binary.read_bytes() == single.read_bytes()
    assert report["frames"] == {"read": 12, "used": 12, "skipped": 0}
    points = trimesh.load(binary).vertices
    assert len(points) == report["vertices"] > 10_000
    assert np.allclose(points.min(0), report["bounds"]["min"], atol=1e-5)
    assert np.allclose(trimesh.load(text).vertices, points, atol=1e-5)


def test_one_frame_gives_a_consistently_wound_mesh(scanloom, recording, tmp_path):
    report = scanloom.json("reconstruct", recording, "-o", tmp_path / "one.ply", "--frames", "0:1")
    mesh = trimesh.load_mesh(tmp_path / "one.ply")
    assert len(mesh.faces) == report["triangles"] > 1000
    assert len(mesh.vertices) == report["vertices"], "merging equal vertices finds none"
    assert mesh.is_winding_consistent
    assert report["backend"] == "cpu"


def test_gpu_gives_the_cpus_mesh(scanloom, recording, tmp_path):
    vertices = []
    for backend in ("cpu", "gpu"):
        out = tmp_path / f"{backend}.ply"
        report = scanloom.json("reconstruct", recording, "-o", out, "--backend", backend)
        assert report["backend"] == backend
        vertices.append(trimesh.load_mesh(out).vertices)
    assert (cKDTree(vertices[0]).query(vertices[1])[0] > 0.001).mean() < 0.004


def test_auto_never_takes_a_software_device(scanloom, recording):
    software_only = {**os.environ, "VK_LOADER_DRIVERS_SELECT": "lvp*"}
    words = ("bench", recording, "--voxel", 0.002, "--max-depth", 1.5, "--threads", 1)
    assert scanloom.json(*words, env=software_only)["backend"] == "cpu"


def test_gpu_without_a_driver_says_what_to_do(scanloom, recording, tmp_path):
    nowhere = str(tmp_path / "none.json")
    env = {**os.environ, "VK_ICD_FILENAMES": nowhere, "VK_DRIVER_FILES": nowhere}
    words = ("reconstruct", recording, "-o", tmp_path / "out.ply", "--backend", "gpu")
    assert "--backend cpu" in scanloom.run(*words, status=1, env=env).stderr
    assert not (tmp_path / "out.ply").exists()


def test_bench_times_each_stage(scanloom, recording):
    report = scanloom.json("bench", recording, "--backend", "cpu")
    assert report["frames"]["used"] == 12
    assert report["triangles"] > 1000
    assert {"integrate", "extract", "total"} <= report["seconds"].keys()


def test_bench_times_the_same_cloud_that_cloud_makes(scanloom, recording, tmp_path):
    timed = scanloom.json("bench", recording, "--cloud", "--voxel", 0.01)
    words = ["-o", tmp_path / "a.ply", "--all-frames", "--refine", "off"]
    assert timed["vertices"] == scanloom.json("cloud", recording, *words)["vertices"]
    assert "accumulate" in timed["seconds"]


def test_bad_frames_are_named_and_counted(scanloom, recording, tmp_path):
    (recording / "depth_00002.png").unlink()
    truncated = recording / "depth_00005.png"
    truncated.write_bytes(truncated.read_bytes()[:300])
    (recording / "frame_00007.json").write_text("{ not JSON")
    report = scanloom.json("reconstruct", recording, "-o", tmp_path / "out.ply", "--all-frames")
    assert report["frames"] == {"read": 9, "used": 9, "skipped": 3}
    for name in ("depth_00002.png", "depth_00005.png", "frame_00007.json"):
        assert sum(name in warning for warning in report["warnings"]) == 1


@pytest.mark.parametrize("command", ["cloud", "reconstruct"])
def test_failures_name_their_cause_and_keep_the_old_file(scanloom, recording, tmp_path, command):
    out, empty = tmp_path / "out.ply", tmp_path / "holiday"
    out.write_text("earlier work")
    empty.mkdir()
    assert "holiday" in scanloom.run(command, empty, "-o", out, status=1).stderr
    near = scanloom.run(command, recording, "-o", out, "--max-depth", 0.06, status=1)
    assert "raise --max-depth" in near.stderr
    missing = scanloom.run(command, recording, "-o", tmp_path / "no" / "out.ply", status=1)
    assert "create its folder" in missing.stderr
    assert out.read_text() == "earlier work"
    assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["reconstuct"], "did you mean reconstruct?"),
        (["cloud", "scan", "-o", "a.ply", "--voxle", "1"], "did you mean --voxel?"),
        (["cloud", "scan", "-o", "a.ply", "--voxel", "nan"], "--voxel must be"),
        (["reconstruct", "scan", "-o", "a.ply", "--voxel", "0"], "--voxel must be"),
        (["reconstruct", "scan"], "-o room.glb"),
        (["reconstruct", "-o", "a.ply"], "RECORDING is missing"),
    ],
)
def test_bad_usage_exits_with_two(scanloom, words, message):
    assert message in scanloom.run(*words, status=2).stderr


def test_every_commands_help_has_an_example(scanloom):
    listing = scanloom.run("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    for command in (line.split()[0] for line in listing.splitlines()):
        assert f"scanloom {command}" in scanloom.run(command, "--help").stdout.split("Examples:")[1]


def test_progress_is_drawn_only_on_a_terminal(scanloom, recording, tmp_path):
    words = ["reconstruct", recording, "-o", tmp_path / "out.ply"]
    assert scanloom.run(*words).stderr == ""
    screen, terminal = pty.openpty()
    subprocess.run([scanloom.path, *words], stderr=terminal, check=True, timeout=600)
    assert "integrate ░" in os.read(screen, 4096).decode(errors="replace")
