"""`mesh --method ball-pivoting` and `--method alpha`, checked with trimesh."""

import numpy as np
import pytest
import trimesh

each_method = pytest.mark.parametrize("method", ["ball-pivoting", "alpha"])


@pytest.fixture
def ball(tmp_path):
    path = tmp_path / "ball.ply"
    trimesh.PointCloud(trimesh.creation.icosphere(4).vertices).export(path)
    return path


@each_method
def test_a_ball_is_closed_and_its_scales_are_printed(scanloom, ball, tmp_path, method):
    result = scanloom.run("mesh", ball, "-o", tmp_path / "out.ply", "--method", method)
    mesh = trimesh.load_mesh(tmp_path / "out.ply")
    assert mesh.is_watertight and mesh.is_winding_consistent
    assert mesh.volume == pytest.approx(trimesh.creation.icosphere(4).volume, rel=1e-5)
    assert "Point spacing" in result.stdout
    assert ("with alpha" if method == "alpha" else "with radii") in result.stdout


def test_given_scales_are_used_and_imply_their_method(scanloom, ball, tmp_path):
    words = ("mesh", ball, "-o", tmp_path / "out.ply")
    report = scanloom.json(*words, "--radii", "0.2, 0.1")
    assert (report["method"], report["radii"]) == ("ball-pivoting", [0.1, 0.2])
    assert scanloom.json(*words, "--method", "alpha", "--alpha", 0.3)["alpha"] == 0.3
    assert "try an alpha near" in scanloom.run(*words, "--alpha", 0.001, status=1).stderr


@pytest.mark.parametrize(
    "options",
    [
        "--radii 0.1,,0.2",
        "--radii -1",
        "--alpha nan",
        "--method alpha --radii 1",
        "--method ball-pivoting --depth 8",
        "--alpha 1 --watertight",
    ],
)
def test_bad_options_are_usage_errors(scanloom, ball, tmp_path, options):
    scanloom.run("mesh", ball, "-o", tmp_path / "out.ply", *options.split(), status=2)


@each_method
def test_the_bunny_is_covered_alike_at_every_scale(scanloom, shared_sample, tmp_path, method):
    bunny = trimesh.load_mesh(shared_sample("clouds/stanford_bunny_zipper.ply"), process=False)
    counts = []
    for scale in (0.01, 1, 100):
        trimesh.PointCloud(bunny.vertices * scale).export(tmp_path / "in.ply")
        scanloom.run("mesh", tmp_path / "in.ply", "-o", tmp_path / "out.ply", "--method", method)
        mesh = trimesh.load_mesh(tmp_path / "out.ply", process=False)
        assert mesh.is_winding_consistent
        assert mesh.area / scale**2 == pytest.approx(bunny.area, rel=0.02)
        counts.append(len(mesh.faces))
    assert np.ptp(counts) < 0.002 * counts[1]


@each_method
def test_clumped_points_join_into_sheets(scanloom, shared_sample, tmp_path, method):
    source = shared_sample("clouds/scenex_iphone_corner.ply")
    scanloom.run("mesh", source, "-o", tmp_path / "out.ply", "--method", method)
    mesh = trimesh.load_mesh(tmp_path / "out.ply", process=False)
    # Clumps meshed one by one would have a border at about every third edge, and little area.
    assert 2 * len(mesh.face_adjacency) > 0.94 * 3 * len(mesh.faces)
    assert 6 < mesh.area < 10
