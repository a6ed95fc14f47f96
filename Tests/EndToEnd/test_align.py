"""`align`, `compare --align`, joining recordings and mending their tracking."""

import json
import shutil

import numpy as np
import open3d as o3d
import pytest
import trimesh

MOTION = trimesh.transformations.rotation_matrix(2.3, [0, 1, 0], [1, 0, -4])
KITCHENS = ("recordings/arkitscenes-kitchen", "recordings/arkitscenes-kitchen-again")


def read_cloud(path):
    return o3d.io.read_point_cloud(str(path))


def write_cloud(path, cloud):
    o3d.io.write_point_cloud(str(path), cloud)
    return path


def distances(cloud, reference):
    return np.asarray(cloud.compute_point_cloud_distance(reference))


def assert_undoes_motion(transform, meters):
    left = np.reshape(transform, (4, 4)) @ MOTION
    assert left[:3, :3] == pytest.approx(np.eye(3), abs=0.005)
    assert left @ [2.5, 1, 2, 1] == pytest.approx([2.5, 1, 2, 1], abs=meters)


@pytest.fixture(scope="module")
def room(demo, tmp_path_factory):
    """The demo's cloud, thinned."""
    cloud = read_cloud(demo / "cloud.ply").voxel_down_sample(0.025)
    return write_cloud(tmp_path_factory.mktemp("align") / "room.ply", cloud)


def test_a_textured_mesh_is_laid_on_a_cloud_and_keeps_its_texture(scanloom, demo, room, tmp_path):
    fixed = write_cloud(tmp_path / "fixed.ply", read_cloud(room).transform(np.linalg.inv(MOTION)))
    report = scanloom.json("align", demo / "room.glb", fixed, "-o", tmp_path / "moved.glb")
    assert_undoes_motion(report["transform"], 0.03)
    assert report["overlap"] > 0.8
    assert report["residual"] < 0.005
    moved = trimesh.load_scene(tmp_path / "moved.glb").dump()
    assert all(part.visual.kind == "texture" for part in moved)
    points = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(moved[0].vertices))
    assert np.median(distances(points, read_cloud(fixed))) < 0.02


def test_refusals_name_both_files_and_write_nothing(scanloom, room, tmp_path):
    millimetres, ring, moved_ring, output = (tmp_path / f"{name}.ply" for name in "abcd")
    scanloom.run("convert", room, "--scale", 1000, "-o", millimetres)
    trimesh.creation.torus(2, 0.5).export(ring)
    trimesh.load(ring).apply_transform(MOTION).export(moved_ring)
    for moving, fixed, cause in (
        (millimetres, room, "moving one is in millimetres"),
        (ring, room, "different places"),
        (moved_ring, ring, "several ways"),
    ):
        message = scanloom.run("align", moving, fixed, "-o", output, status=1).stderr
        assert f"{moving} to {fixed}" in message
        assert cause in message
    assert not output.exists()


def test_compare_hints_at_aligning_and_then_shows_what_was_added(scanloom, room, tmp_path):
    ball = o3d.geometry.TriangleMesh.create_sphere(0.3).translate([2.3, 1.6, 2.1])
    added = (
        ball.compute_vertex_normals().paint_uniform_color([1, 0, 0]).sample_points_uniformly(5000)
    )
    today = write_cloud(tmp_path / "today.ply", (read_cloud(room) + added).transform(MOTION))
    (hint,) = scanloom.json("compare", today, room)["warnings"]
    assert "--align" in hint

    report = scanloom.json("compare", today, room, "--align", "-o", tmp_path / "changes.ply")
    changes = report["changes"]
    assert changes["added"]["area"] == pytest.approx(4 * np.pi * 0.3**2, rel=0.25)
    assert changes["removed"]["area"] == 0
    cloud = trimesh.load(tmp_path / "changes.ply")
    green = cloud.vertices[(cloud.colors[:, :3] == changes["added"]["color"]).all(axis=1)]
    assert green.mean(axis=0) == pytest.approx([2.3, 1.6, 2.1], abs=0.1)
    legend = scanloom.run("compare", today, room, "--align").stdout
    assert all(line in legend for line in ("Added (green)", "Removed (red)", "Not seen (blue)"))


def copy_frames(source, folder, numbers, motion):
    folder.mkdir()
    for path in source.glob("*_[0-9]*.*"):
        if int(path.stem[-5:]) in numbers:
            shutil.copyfile(path, folder / path.name)
    for path in folder.glob("frame_*.json"):
        fields = json.loads(path.read_text())
        pose = motion @ np.reshape(fields["cameraPoseARFrame"], (4, 4))
        path.write_text(json.dumps(fields | {"cameraPoseARFrame": pose.ravel().tolist()}))
    return folder


def test_two_recordings_become_one_model_in_the_frame_of_the_first(scanloom, demo, room, tmp_path):
    first = copy_frames(demo / "recording", tmp_path / "first", range(0, 90, 2), np.eye(4))
    second = copy_frames(demo / "recording", tmp_path / "second", range(61, 999, 2), MOTION)
    for command in ("cloud", "reconstruct"):
        report = scanloom.json(command, first, second, "--voxel", 0.04, "-o", tmp_path / "both.ply")
        assert [entry["input"] for entry in report["recordings"]] == [str(first), str(second)]
        assert_undoes_motion(report["recordings"][1]["transform"], 0.02)
        both = read_cloud(tmp_path / "both.ply")
        assert np.median(distances(both, read_cloud(room))) < 0.02
    assert_undoes_motion(scanloom.json("align", second, first)["transform"], 0.02)


def test_the_real_kitchens_are_aligned_and_joined(scanloom, shared_sample, tmp_path):
    kitchens = [shared_sample(name) for name in KITCHENS]
    fixed, moving, moved = (tmp_path / f"{name}.ply" for name in ("fixed", "moving", "moved"))
    for kitchen, cloud in zip(kitchens, (fixed, moving), strict=True):
        scanloom.run("cloud", kitchen, "--refine", "off", "--voxel", 0.02, "-o", cloud)
    scanloom.run("align", moving, fixed, "-o", moved)
    assert np.median(distances(read_cloud(moved), read_cloud(fixed))) < 0.025
    report = scanloom.json("cloud", *kitchens, "--voxel", 0.1, "-o", moved)
    # Either kitchen alone disagrees with itself by 23 to 25 mm.
    assert report["poses"]["disagreement"]["after"] < 0.025


@pytest.mark.parametrize(
    ("case", "warning"), [("stalled-poses", "stand still"), ("reset-after-gap", "by joining")]
)
def test_broken_tracking_is_mended(scanloom, shared_sample, tmp_path, case, warning):
    flat, copy = shared_sample("recordings/simulated-flat"), tmp_path / "flat"
    shutil.copytree(flat, copy, ignore=shutil.ignore_patterns("truth", "rgb.mp4", "odometry.csv"))
    shutil.copyfile(shared_sample(f"cases/{case}/odometry.csv"), copy / "odometry.csv")
    report = scanloom.json("cloud", copy, "--voxel", 0.05, "--keep-axes", "-o", tmp_path / "a.ply")
    assert any(warning in line for line in report["warnings"])
    truth = o3d.t.geometry.RaycastingScene()
    truth.add_triangles(o3d.t.io.read_triangle_mesh(str(flat / "truth/surface.ply")))
    points = np.asarray(read_cloud(tmp_path / "a.ply").points, np.float32)
    assert np.mean(truth.compute_distance(points).numpy() < 0.03) > 0.95
