"""`info` on recordings, the warnings of `cloud` and `reconstruct`, and exports for splat tools."""

import json
import struct

import cv2
import numpy as np
import pycolmap
import pytest
import trimesh
from scipy.spatial.transform import Rotation

CAMERA = np.array([[60, 0, 39.2], [0, 60, 30.4], [0, 0, 1]])
HALF_SIZE = np.array([1.5, 1.2, 2.0])


def pose(number):
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_euler("YX", [4 * number - 50, 160], degrees=True).as_matrix()
    matrix[:3, 3] = [0.05 * number, 0, 0]
    return matrix


def walls_seen(world_from_camera, scale):
    """The depth and the place on a box-shaped room's walls of each pixel."""
    rows, columns = (np.mgrid[: 60 * scale, : 80 * scale] + 0.5) / scale - 0.5
    rays = np.dstack([columns, rows, np.ones_like(rows)]) @ np.linalg.inv(CAMERA).T
    directions, eye = rays @ world_from_camera[:3, :3].T, world_from_camera[:3, 3]
    depth = ((np.copysign(HALF_SIZE, directions) - eye) / directions).min(axis=2)
    return depth, eye + directions * depth[..., None]


def room(folder, stored=lambda matrix: matrix):
    """Twelve frames in 3D Scanner App's layout; a wall's colour gives its place."""
    folder.mkdir()
    for number in range(12):
        depth, places = walls_seen(pose(number), 1)[0], walls_seen(pose(number), 4)[1]
        cv2.imwrite(str(folder / f"depth_{number:05}.png"), (depth * 1000).round().astype("u2"))
        colors = (places / HALF_SIZE * 100 + 128).round().astype("u1")
        cv2.imwrite(str(folder / f"frame_{number:05}.jpg"), colors[..., ::-1])
        description = {
            "time": 7 + number / 5,
            "intrinsics": ([[4, 0, 1.5], [0, 4, 1.5], [0, 0, 1]] @ CAMERA).ravel().tolist(),
            "cameraPoseARFrame": stored(pose(number) * [1, -1, -1, 1]).ravel().tolist(),
        }
        (folder / f"frame_{number:05}.json").write_text(json.dumps(description))
    return folder


def test_info_describes_a_recording(scanloom, tmp_path):
    report = scanloom.json("info", room(tmp_path / "room"))
    assert report["format"] == "3D Scanner App"
    assert report["frames"] == {"read": 12, "skipped": 0, "photographed": 12}
    assert (report["depth_size"], report["color_size"]) == ([80, 60], [320, 240])
    assert (report["duration_seconds"], report["distance_meters"]) == (2.2, 0.55)
    assert report["agreement_mm"] < 0.5 and report["faults"] == report["warnings"] == []
    assert "Walked     0.55 m" in scanloom.run("info", tmp_path / "room").stdout


@pytest.mark.parametrize("command", ["info", "cloud", "reconstruct"])
def test_frames_that_disagree_get_a_warning_with_the_cause(scanloom, tmp_path, command):
    output = () if command == "info" else ("-o", tmp_path / "model.ply")
    report = scanloom.json(command, room(tmp_path / "room", np.linalg.inv), *output)
    assert "the poses look inverted" in report["warnings"][0]


@pytest.mark.parametrize("frames", ["5:2", "-1", "a", "1:2:0", "1:2:3:4"])
def test_a_bad_frame_range_is_bad_usage(scanloom, tmp_path, frames):
    assert "--frames" in scanloom.run("info", tmp_path, f"--frames={frames}", status=2).stderr


def assert_view_is_true(number, camera, camera_from_world, points):
    """The exported camera, whose pixel centres lie on halves, against the true one."""
    local = points @ pose(number)[:3, :3] - pose(number)[:3, 3] @ pose(number)[:3, :3]
    expected = 4 * ((local @ CAMERA.T)[:, :2] / local[:, 2:] + 0.5)
    exported = points @ camera_from_world[:3, :3].T + camera_from_world[:3, 3]
    found = exported[:, :2] / exported[:, 2:] * camera[:2] + camera[2:]
    inside = (local[:, 2] > 0) & (np.abs(expected - [160, 120]) < [160, 120]).all(axis=1)
    assert inside.sum() > 500 and np.abs(found - expected)[inside].max() < 0.01


def test_export_to_nerfstudio(scanloom, tmp_path):
    out = tmp_path / "out"
    report = scanloom.json("convert", room(tmp_path / "room"), "-o", out, "--to", "nerfstudio")
    transforms = json.loads((out / "transforms.json").read_text())
    points = np.array(trimesh.load(out / transforms["ply_file_path"]).vertices)
    assert transforms["orientation_override"] == "none"
    y_up_from_z_up = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
    points = points @ y_up_from_z_up[:3, :3].T
    assert np.abs((np.abs(points) - HALF_SIZE).max(axis=1)).mean() < 0.001
    assert report["frames"]["used"] == len(transforms["frames"]) == 12
    for number, frame in enumerate(transforms["frames"]):
        view = np.linalg.inv(y_up_from_z_up @ frame["transform_matrix"] * [1, -1, -1, 1])
        assert_view_is_true(number, [frame[k] for k in ("fl_x", "fl_y", "cx", "cy")], view, points)
        assert cv2.imread(str(out / frame["file_path"])).shape == (frame["h"], frame["w"], 3)
        depth = cv2.imread(str(out / frame["depth_file_path"]), cv2.IMREAD_UNCHANGED)
        assert np.array_equal(depth, (walls_seen(pose(number), 1)[0] * 1000).round())


def test_export_to_colmap(scanloom, tmp_path):
    scanloom.run("convert", room(tmp_path / "room"), "-o", tmp_path / "out", "--to", "colmap")
    model = tmp_path / "out/sparse/0"
    cameras, images, tracks = (
        [line.split() for line in (model / f"{name}.txt").read_text().splitlines()[1:]]
        for name in ("cameras", "images", "points3D")
    )
    points, colors = np.split(np.array([row[1:7] for row in tracks], float), 2, axis=1)
    binary = (model / "cameras.bin").read_bytes()
    for number, (camera, image, seen) in enumerate(
        zip(cameras, images[::2], images[1::2], strict=True)
    ):
        view, lens = np.eye(4), np.array(camera[4:], float)
        view[:3, :3] = Rotation.from_quat(
            np.array(image[1:5], float), scalar_first=True
        ).as_matrix()
        view[:3, 3] = image[5:8]
        assert_view_is_true(number, lens, view, points)
        stored = struct.unpack_from("<IiQQ4d", binary, 8 + 56 * number)
        assert stored == pytest.approx((number + 1, 1, 320, 240, *lens))
        x, y, point = np.reshape(np.array(seen, float), (-1, 3)).T.astype(int)
        photograph = cv2.imread(str(tmp_path / "out/images" / image[9]), cv2.IMREAD_COLOR_RGB)
        assert len(point) > 500 and np.abs(photograph[y, x] - colors[point - 1]).mean() < 2
        assert [image[0], "0"] in np.reshape(tracks[point[0] - 1][8:], (-1, 2)).tolist()


def test_colmap_adjusts_the_export_and_a_second_one_leaves_nothing_stale(scanloom, tmp_path):
    out = tmp_path / "out"
    export = ("convert", room(tmp_path / "room"), "-o", out, "--to", "colmap", "--voxel", 0.15)
    scanloom.run(*export)
    model = pycolmap.Reconstruction(out / "sparse/0")
    assert {0, 2} <= {point.track.length() for point in model.points3D.values()}
    pycolmap.bundle_adjustment(model, pycolmap.BundleAdjustmentOptions())
    assert model.compute_mean_reprojection_error() < 0.01
    model.write(out / "sparse/0")
    (out / "images_2").mkdir()
    for derived in ("sparse/0/points3D.ply", "images_2/frame_000000.jpg"):
        (out / derived).touch()
    scanloom.run(*export, "--frames", "6:")
    assert len(list((out / "sparse/0").iterdir())) == 6 and not (out / "images_2").exists()
    image = pycolmap.Reconstruction(out / "sparse/0").images[1]
    assert image.projection_center() == pytest.approx(pose(6)[:3, 3], abs=1e-3)


def test_a_nerfstudio_export_reads_back_in_the_same_world(scanloom, tmp_path):
    scanloom.run("convert", room(tmp_path / "room"), "-o", tmp_path / "out", "--to", "nerfstudio")
    first, second = (
        scanloom.json("cloud", tmp_path / name, "-o", tmp_path / "a.ply")["bounds"]
        for name in ("room", "out")
    )
    assert first["min"] + first["max"] == pytest.approx(second["min"] + second["max"], abs=0.01)


def test_converting_a_recording_needs_a_layout(scanloom, tmp_path):
    result = scanloom.run("convert", room(tmp_path / "room"), "-o", tmp_path / "a.ply", status=2)
    assert "--to" in result.stderr and "scanloom cloud" in result.stderr


def test_an_option_for_the_other_kind_of_input_is_bad_usage(scanloom, tmp_path):
    cloud = tmp_path / "a.xyz"
    cloud.write_text("1 2 3\n")
    export = ("convert", room(tmp_path / "room"), "-o", tmp_path / "out", "--to", "colmap")
    for words, option in [
        (export, "--scale"),
        (("convert", cloud, "-o", tmp_path / "a.ply"), "--voxel"),
        (("info", cloud), "--max-depth"),
    ]:
        assert f"{option} does not apply" in scanloom.run(*words, option, 1, status=2).stderr
