"""What the release offered and stored, from Tests/Released, against the program of today."""

import json
import re

import pytest
from conftest import ROOT

RELEASED = ROOT / "Tests/Released"
FLAGS = json.loads((RELEASED / "flags.json").read_text())


@pytest.mark.parametrize("command", FLAGS)
def test_every_flag_is_still_offered(scanloom, command):
    text = scanloom.run(command, "--help").stdout
    offered = re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.MULTILINE)
    assert set(FLAGS[command]) - set(offered) == set()


def test_a_live_sessions_recording_opens_whole(scanloom):
    report = scanloom.json("info", RELEASED / "recording")
    expected = {
        "frames": {"read": 9, "skipped": 0, "photographed": 3},
        "duration_seconds": 0.8,
        "depth_size": [256, 192],
        "color_size": [512, 384],
        "has_confidence": True,
        "has_poses": True,
        "distance_meters": 1.2,
        "faults": [],
        "warnings": [],
    }
    assert {key: report[key] for key in expected} == expected
    camera = {"fx": 212, "fy": 212, "cx": 127.5, "cy": 95.5}
    assert report["intrinsics"] == pytest.approx(camera, abs=1e-3)
    # Frames agree only if depth, poses and camera are all read as they were meant.
    assert report["agreement_mm"] < 5


def members(value, path=""):
    """The path and the JSON type of everything that is not null."""
    if isinstance(value, dict):
        return {found for key in value for found in members(value[key], f"{path}.{key}")}
    if isinstance(value, list):
        return {(path, list)} | {found for item in value for found in members(item, path + "[]")}
    return set() if value is None else {(path, float if type(value) is int else type(value))}


def test_a_plan_keeps_every_member(scanloom, tmp_path):
    scanloom.run("demo", "-o", tmp_path, "--flat", 5, "--scan-only", "--photograph-every", 1000)
    scanloom.run("plan", tmp_path / "truth/surface.ply", "-o", tmp_path / "plan.json")
    old, new = (json.loads((folder / "plan.json").read_text()) for folder in (RELEASED, tmp_path))
    assert members(old) - members(new) == set()
    assert new["units"] == old["units"]
