"""`--refine` and tracking, on a room corner that these tests render themselves."""

import json
import shutil

import cv2
import numpy as np
import pytest
import trimesh

FRAMES, WIDTH, HEIGHT, FOCAL = 48, 128, 96, 100.0
CAMERA = np.array([[FOCAL, 0, 63.5], [0, FOCAL, 47.5], [0, 0, 1]])
FLIP = np.diag([1.0, -1, -1, 1])


def true_pose(number):
    """Out and back along an arc, looking at the corner of the planes x, y and z = 0."""
    angle = 0.8 + 0.45 * np.sin(2 * np.pi * number / FRAMES)
    eye = np.array([2 * np.sin(angle), 1.2, 2 * np.cos(angle)])
    forward = [0, 0.3, 0] - eye
    forward /= np.linalg.norm(forward)
    right = np.cross(forward, [0, 1, 0])
    right /= np.linalg.norm(right)
    return np.vstack(
        [np.column_stack([right, np.cross(forward, right), forward, eye]), [0, 0, 0, 1]]
    )


def render(pose):
    rows, columns = np.mgrid[:HEIGHT, :WIDTH]
    rays = np.dstack([columns, rows, np.ones_like(rows)]) @ (pose[:3, :3] @ np.linalg.inv(CAMERA)).T
    depth = (pose[:3, 3] / np.maximum(-rays, 1e-9)).min(axis=2)
    points = pose[:3, 3] + rays * depth[..., None]
    gray = 128 + 35 * np.sin(points * [14, 17, 11] + 1).sum(axis=2)
    return np.round(1000 * depth).astype(np.uint16), np.dstack([gray.astype(np.uint8)] * 3)


def write_scan(folder, error):
    """A 3D Scanner App recording whose cameras are each misplaced by `error(number)`."""
    folder.mkdir()
    for number in range(FRAMES):
        pose = true_pose(number)
        depth, photograph = render(pose)
        cv2.imwrite(str(folder / f"depth_{number:05}.png"), depth)
        cv2.imwrite(str(folder / f"conf_{number:05}.png"), np.full(depth.shape, 2, np.uint8))
        cv2.imwrite(str(folder / f"frame_{number:05}.jpg"), photograph)
        pose[:3, 3] += error(number)
        fields = {
            "cameraPoseARFrame": (pose @ FLIP).ravel().tolist(),
            "intrinsics": CAMERA.ravel().tolist(),
            "time": number / 10,
        }
        (folder / f"frame_{number:05}.json").write_text(json.dumps(fields))
    return folder


@pytest.fixture
def jumped(tmp_path):
    return write_scan(tmp_path / "scan", lambda number: [0.2 * (number >= 30), 0, 0])


@pytest.fixture
def unposed(tmp_path):
    folder = tmp_path / "unposed"
    for name in ("depth", "color"):
        (folder / name).mkdir(parents=True)
    for number in range(FRAMES):
        depth, photograph = render(true_pose(number))
        cv2.imwrite(str(folder / f"depth/{number:05}.png"), depth)
        cv2.imwrite(str(folder / f"color/{number:05}.jpg"), photograph)
    np.savetxt(folder / "intrinsics.txt", CAMERA)
    return folder


def share_on_walls(path):
    return np.mean(np.abs(trimesh.load(path).vertices).min(axis=1) < 0.01)


def exported_places(scanloom, recording, folder, *words):
    scanloom.run("convert", recording, "--to", "nerfstudio", "--all-frames", "-o", folder, *words)
    frames = json.loads((folder / "transforms.json").read_text())["frames"]
    # nerfstudio has +Z up.
    return np.array([frame["transform_matrix"] for frame in frames])[:, [0, 2, 1], 3] * [1, 1, -1]


def pair_distances(places):
    return np.linalg.norm(places[:, None] - places, axis=2)


TRUE_PLACES = np.array([true_pose(number)[:3, 3] for number in range(FRAMES)])


@pytest.mark.parametrize("command", ["cloud", "reconstruct"])
def test_a_jump_is_reported_and_repaired_unless_refining_is_off(
    scanloom, jumped, tmp_path, command
):
    model = tmp_path / "model.ply"
    report = scanloom.json(command, jumped, "-o", model)
    (jump,) = report["poses"]["jumps"]
    assert jump["frame"] == 30
    assert jump["meters"] == pytest.approx(0.2, abs=0.005)
    (warning,) = report["warnings"]
    assert "repaired a jump of 20 cm" in warning
    assert share_on_walls(model) > 0.98

    report = scanloom.json(command, jumped, "-o", model, "--refine", "off")
    assert report["poses"] == {"outcome": "unchecked"}
    assert any("pose jump at frame 30" in warning for warning in report["warnings"])
    assert share_on_walls(model) < 0.95


def test_drift_is_removed_and_the_agreement_is_said(scanloom, tmp_path):
    scan = write_scan(tmp_path / "scan", lambda number: np.array([0.002, 0.001, 0]) * number)
    assert "Refined the poses" in scanloom.run("cloud", scan, "-o", tmp_path / "a.ply").stdout
    agreement = scanloom.json("cloud", scan, "-o", tmp_path / "a.ply")["poses"]["disagreement"]
    assert agreement["before"] > 0.01
    assert agreement["after"] < 0.003


def test_good_poses_give_the_same_file_in_every_mode(scanloom, tmp_path):
    scan = write_scan(tmp_path / "scan", lambda number: 0)
    files = set()
    for mode, outcome in {"auto": "consistent", "on": "kept", "off": "unchecked"}.items():
        report = scanloom.json("reconstruct", scan, "-o", tmp_path / "a.ply", "--refine", mode)
        assert report["poses"]["outcome"] == outcome
        files.add((tmp_path / "a.ply").read_bytes())
    assert len(files) == 1


def test_exported_cameras_are_refined(scanloom, jumped, tmp_path):
    assert np.abs(exported_places(scanloom, jumped, tmp_path / "a") - TRUE_PLACES).max() < 0.005
    recorded = exported_places(scanloom, jumped, tmp_path / "b", "--refine", "off")
    assert np.abs(recorded - TRUE_PLACES).max() == pytest.approx(0.2, abs=1e-4)


def test_a_depth_folder_is_tracked_and_set_upright(scanloom, unposed, tmp_path):
    places = exported_places(scanloom, unposed, tmp_path / "export")
    assert np.abs(pair_distances(places) - pair_distances(TRUE_PLACES)).max() < 0.01
    assert np.abs(places[:, 1]).max() < 0.01


def test_lost_frames_are_named_and_not_fused(scanloom, unposed, tmp_path):
    rows, columns = np.mgrid[:HEIGHT, :WIDTH]
    hand = (300 + 0.02 * ((columns - 64) ** 2 + (rows - 48) ** 2)).astype(np.uint16)
    for number in (20, 21, 22):
        cv2.imwrite(str(unposed / f"depth/{number:05}.png"), hand)
    report = scanloom.json("cloud", unposed, "-o", tmp_path / "a.ply")
    assert report["poses"]["lost_frames"] == [[20, 22]]
    assert any("lost in frames 20 to 22" in warning for warning in report["warnings"])
    # The floor lies 1.2 m below the camera, and nothing comes near the camera.
    points = trimesh.load(tmp_path / "a.ply").vertices
    assert points[:, 1].min() == pytest.approx(-1.2, abs=0.03)
    assert np.linalg.norm(points, axis=1).min() > 1


def test_an_unknown_mode_is_bad_usage(scanloom, jumped, tmp_path):
    result = scanloom.run("cloud", jumped, "-o", tmp_path / "a.ply", "--refine", "yes", status=2)
    assert "auto, on, off" in result.stderr


def test_the_flat_is_refined_only_when_it_drifts(scanloom, shared_sample, tmp_path):
    flat, copy = shared_sample("recordings/simulated-flat"), tmp_path / "flat"
    copy.mkdir()
    for name in ("depth", "confidence", "camera_matrix.csv", "rgb.mp4"):
        (copy / name).symlink_to(flat / name)
    shutil.copyfile(flat / "truth/odometry-drifted.csv", copy / "odometry.csv")
    words = ("-o", tmp_path / "a.ply", "--voxel", 0.1, "--color", "none")
    assert scanloom.json("reconstruct", flat, *words)["poses"]["outcome"] == "consistent"
    assert scanloom.json("reconstruct", copy, *words)["poses"]["disagreement"]["after"] < 0.0065


def test_redwood_is_tracked_to_its_log(scanloom, shared_sample, tmp_path):
    sample, copy = shared_sample("recordings/redwood-livingroom"), tmp_path / "redwood"
    copy.mkdir()
    for name in ("depth", "image", "camera_primesense.json"):
        (copy / name).symlink_to(sample / name)
    logged = exported_places(scanloom, sample, tmp_path / "a", "--refine", "off")
    tracked = exported_places(scanloom, copy, tmp_path / "b")
    assert np.sqrt(np.mean((pair_distances(tracked) - pair_distances(logged)) ** 2)) < 0.01


@pytest.mark.parametrize("name", ["arkitscenes-kitchen", "arkitscenes-kitchen-again"])
def test_a_real_kitchens_depth_is_corrected(scanloom, shared_sample, tmp_path, name):
    words = ("-o", tmp_path / "a.ply", "--voxel", 0.05)
    poses = scanloom.json("cloud", shared_sample(f"recordings/{name}"), *words)["poses"]
    assert poses["depth_correction"]["disagreement"] < 0.8 * poses["disagreement"]["after"]
