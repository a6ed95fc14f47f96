"""What `scanloom view` writes, and how it opens it."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import trimesh
from browsing import FLOOR, room_mesh, where


@pytest.fixture
def room(tmp_path):
    room_mesh().export(tmp_path / "room.ply")
    return tmp_path / "room.ply"


def test_names_stay_text(scanloom, browse, room, tmp_path):
    # A file's name cannot hold a slash, but these derail a script element just as well.
    name = '<!--<script>"&<img src=x onerror=alert(1)>\n<\\script>.ply'
    (tmp_path / "<").mkdir()
    model = room.rename(tmp_path / "<" / f"script>{name}")
    assert "</script>" in str(model)
    scanloom.run("view", model, "--place", model, "-o", tmp_path / "page.html")
    viewer = browse(tmp_path / "page.html")
    assert viewer.text("title") == viewer.page.text_content("#pieces span") == model.name
    viewer.drop("</script><img src=x>.stl", trimesh.creation.box().export(file_type="stl"))
    assert viewer.page.locator("img:not(#picture, #drawing)").count() == 0


@pytest.mark.parametrize("kind", ["point", "texture", "triangle", "frame"])
def test_a_large_input_is_thinned_and_the_page_says_so(scanloom, browse, demo, tmp_path, kind):
    if kind == "triangle":
        source = tmp_path / "ball.ply"
        trimesh.creation.icosphere(subdivisions=7).export(source)
    else:
        source = demo / {"point": "cloud.ply", "texture": "room.glb", "frame": "recording"}[kind]
    page = tmp_path / "page.html"
    report = scanloom.json("view", source, "-o", page, "--max-size", 1)["page"]
    assert 400_000 < page.stat().st_size == report["bytes"] <= 1_000_000
    assert any(kind in loss for loss in report["thinned"])
    viewer = browse(page)
    assert viewer.text("note") == f"Thinned to fit 1 MB: {'; '.join(report['thinned'])}."


def test_up_turns_a_model_and_survey_coordinates_survive(scanloom, browse, tmp_path):
    mesh = room_mesh()
    x, y, z = mesh.vertices.T
    rows = np.c_[x + 500_000, -z - 4_000_000, y, mesh.visual.vertex_colors[:, :3] / 255]
    lines = [f"v {' '.join(map(str, row))}" for row in rows]
    lines += [f"f {a} {b} {c}" for a, b, c in mesh.faces + 1]
    (tmp_path / "survey.obj").write_text("\n".join(lines))
    scanloom.run("view", tmp_path / "survey.obj", "--up", "z", "-o", tmp_path / "page.html")
    viewer = browse(tmp_path / "page.html")
    assert where(viewer.picture(), FLOOR).mean() > 0.05
    assert viewer.save().bounds - [500_000, 0, 4_000_000] == pytest.approx(mesh.bounds, abs=5e-3)
    viewer.click("Paint", "Navy")
    assert len(viewer.saved_bounds()) == 5


def test_the_browser_is_opened_only_without_an_output(scanloom, room, tmp_path):
    browser, heard = tmp_path / "my browser; exit", tmp_path / "heard"
    browser.write_text(f'#!/bin/sh\nprintf %s "$1" > "{heard}"\n')
    browser.chmod(0o755)
    environment = os.environ | {"BROWSER": str(browser), "TMPDIR": str(tmp_path)}
    scanloom.run("view", room, "-o", tmp_path / "page.html", env=environment)
    assert not heard.exists()
    os.mkfifo(heard)
    path = Path(scanloom.json("view", room, env=environment)["page"]["path"])
    assert heard.read_text() == str(path)
    assert path.read_bytes() == (tmp_path / "page.html").read_bytes()
    assert path.parent.stat().st_mode & 0o077 == 0


def test_without_a_browser_the_path_is_given(scanloom, room, tmp_path):
    report = scanloom.json("view", room, env={"PATH": str(tmp_path), "TMPDIR": str(tmp_path)})
    assert report["page"]["path"] in report["warnings"][0]


def test_bad_usage_and_input_write_nothing(scanloom, room, tmp_path):
    assert "must end in .html" in scanloom.run("view", room, "-o", room, status=2).stderr
    (tmp_path / "bad.glb").write_text("no")
    options = ("--place", tmp_path / "bad.glb", "-o", tmp_path / "page.html")
    assert "bad.glb" in scanloom.run("view", room, *options, status=1).stderr
    assert not (tmp_path / "page.html").exists()


def test_the_lounges_page_is_under_15_mb_and_offline(scanloom, browse, shared_sample, tmp_path):
    page = tmp_path / "page.html"
    report = scanloom.json("view", shared_sample("recordings/hololens-lounge"), "-o", page)
    assert page.stat().st_size < 15_000_000
    viewer = browse(page, offline=True, viewport={"width": 400, "height": 400})
    assert viewer.page.locator("#pieces li").count() == report["pieces"] >= 3


def test_a_zip_gives_its_name_without_the_ending(scanloom, browse, demo, tmp_path):
    packed = shutil.make_archive(tmp_path / "12 Mill Lane", "zip", demo / "recording")
    scanloom.run("view", packed, "--frames", "::20", "-o", tmp_path / "page.html")
    assert browse(tmp_path / "page.html").text("title") == "12 Mill Lane"
