"""Real rooms come out clean, by an independent measure."""

import json
import subprocess
import sys

import numpy as np
import pytest
import trimesh


@pytest.mark.parametrize(
    ("name", "phantom", "explained", "pieces", "rim"),
    [
        ("arkitscenes-kitchen", 0.02, 0.78, 12, 2),
        ("arkitscenes-kitchen-again", 0.02, 0.65, 12, 2),
        ("hololens-lounge", 0.01, 0.93, 12, 2.5),
        ("3dscanner-corridor", 0.01, 0.975, 4, 1),
    ],
)
def test_a_real_room_is_tidy(
    scanloom, shared_sample, tmp_path, name, phantom, explained, pieces, rim
):
    recording, model = shared_sample(f"recordings/{name}"), tmp_path / "room.glb"
    scanloom.run("reconstruct", recording, "-o", model, "--keep-axes", "--refine", "off")
    words = [sys.executable, shared_sample("../tools/tidiness.py"), model, recording]
    found = json.loads(subprocess.run(words, check=True, capture_output=True).stdout)
    assert found["phantom"] <= phantom
    assert found["explained"] >= explained
    assert found["pieces"] <= pieces
    assert found["rim"] <= rim


def test_a_real_kitchen_makes_a_collision_mesh(scanloom, shared_sample, tmp_path):
    recording, out = shared_sample("recordings/arkitscenes-kitchen"), tmp_path / "level.ply"
    report = scanloom.json("reconstruct", recording, "-o", out, "--closed", "--max-triangles", 2000)
    mesh = trimesh.load_mesh(out)
    assert report["warnings"] == []
    assert len(mesh.faces) <= 2000
    assert mesh.is_watertight and mesh.is_winding_consistent and mesh.body_count == 1
    # About 6.5 by 3.35 by 2.4 m, less its cupboards; negative since it faces inwards.
    assert -60 < mesh.volume < -38


def test_the_known_cases_come_right(scanloom, shared_sample, tmp_path):
    def made(command, case):
        scanloom.run(command, shared_sample(f"cases/{case}/scan"), "-o", tmp_path / "out.ply")
        return trimesh.load(tmp_path / "out.ply")

    depth = made("cloud", "flying-pixels").vertices[:, 2]
    assert ((depth > -1.95) & (depth < -1.05)).mean() < 0.001
    assert (made("reconstruct", "small-object-dropped").vertices[:, 2] > -0.6).any()
    mesh = made("reconstruct", "vertex-colour-bleed")
    wall = mesh.visual.vertex_colors[mesh.vertices[:, 2] < -1.95].astype(int)
    assert len(wall) > 20_000
    assert np.max(wall[:, 0] - wall[:, 1:3].max(1)) <= 20


def test_the_report_counts_what_keep_all_keeps(scanloom, recording, tmp_path):
    words = ["reconstruct", recording, "-o", tmp_path / "out.ply"]
    assert scanloom.json(*words)["removed"]["flying_readings"] > 0
    kept = scanloom.json(*words, "--keep-all")
    assert not any(kept["removed"].values())
    assert kept["filled_area"] == 0
    assert "together" in scanloom.run(*words, "--keep-all", "--closed", status=2).stderr
