"""`reconstruct --object` and `edit`, with their files opened by other libraries."""

import ezdxf
import laspy
import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree


def solid(path):
    mesh = trimesh.load_mesh(path)
    assert mesh.is_watertight and mesh.is_winding_consistent and mesh.body_count == 1
    return mesh


def test_a_real_chair_stands_on_its_legs(scanloom, shared_sample, tmp_path):
    recording, out = shared_sample("recordings/3dscanner-chair"), tmp_path / "chair.stl"
    size = scanloom.json("reconstruct", recording, "-o", out, "--object", "--closed")["object"]
    mesh = solid(out)
    assert mesh.extents == pytest.approx([size["width"], size["height"], size["depth"]], abs=1e-4)
    assert mesh.bounds[0, 1] == pytest.approx(0, abs=1e-5)
    assert size["height"] == pytest.approx(0.92, abs=0.03)
    assert 0.01 < mesh.volume < 0.04

    def corners_at(height):
        cut = trimesh.intersections.mesh_plane(mesh, [0, 1, 0], [0, height, 0])[:, 0]
        return {(x > 0, z > 0) for x, _, z in cut}, np.hypot(cut[:, 0], cut[:, 2]).min()

    # Four legs with air between them; then two arms and a back, with air above the seat.
    for height in (0.2, 0.55):
        corners, nearest = corners_at(height)
        assert len(corners) == 4 and nearest > 0.12


def test_a_real_book_is_a_book_and_a_plain_scan_of_it_says_so(scanloom, shared_sample, tmp_path):
    recording, out = shared_sample("recordings/polycam-book"), tmp_path / "book.ply"
    assert "mm wide" in scanloom.run("reconstruct", recording, "-o", out, "--object").stdout
    mesh = solid(out)
    # Its pages are 6 by 9 inches.
    assert sorted(mesh.extents) == pytest.approx([0.035, 0.16, 0.235], abs=0.012)
    assert mesh.volume > 0.75 * mesh.extents.prod()
    assert "--object" in scanloom.run("reconstruct", recording, "-o", out).stdout


def test_a_room_has_no_object(scanloom, recording, tmp_path):
    out = tmp_path / "out.ply"
    assert "circles_object" not in scanloom.json("reconstruct", recording, "-o", out)
    error = scanloom.run("reconstruct", recording, "-o", out, "--object", status=1).stderr
    assert "scan: the camera did not circle anything" in error


def test_a_box_on_a_floor_has_its_volume(scanloom, shared_sample, tmp_path):
    scan, stl = shared_sample("cases/object-on-floor/scan.ply"), tmp_path / "box.stl"
    cloud, mesh = tmp_path / "cloud.ply", tmp_path / "mesh.ply"
    routes = [
        [("mesh", scan, "-o", stl, "--watertight", "--crop", "-1,0.005,-1,1,1,1")],
        [("edit", scan, "-o", cloud, "--object"), ("mesh", cloud, "-o", stl, "--watertight")],
        [("mesh", scan, "-o", mesh), ("edit", mesh, "-o", stl, "--object")],
    ]
    for route in routes:
        for words in route:
            scanloom.run(*words)
        assert solid(stl).volume == pytest.approx(0.027, rel=0.03)
        assert solid(stl).bounds[0, 1] == pytest.approx(0, abs=0.005)


def test_a_textured_room_is_levelled_cropped_and_turned(scanloom, demo, tmp_path):
    level, part = tmp_path / "level.glb", tmp_path / "part.glb"
    report = scanloom.json("edit", demo / "room.glb", "-o", level, "--level", "--up", "z")
    before, after = (trimesh.load_mesh(path, process=False) for path in (demo / "room.glb", level))
    assert report["input_up"] == "y"
    assert after.bounds[0, 2] == pytest.approx(0, abs=0.02)
    moved = trimesh.transform_points(before.vertices, np.reshape(report["transform"], (4, 4)))
    assert KDTree(after.vertices).query(moved)[0].max() < 1e-4
    scanloom.run("edit", level, "-o", part, "--crop", "-99,-99,-1,99,99,1.1")
    cropped = trimesh.load_mesh(part, process=False)
    assert cropped.bounds[1, 2] == pytest.approx(1.1, abs=1e-5)
    assert cropped.visual.material.baseColorTexture.width > 256


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ((), 2, "say what to do"),
        (("--crop", "1,2,3"), 2, "6 numbers"),
        (("--crop", "90,90,90,91,91,91"), 1, "room.glb: nothing of the model lies in the crop"),
        (("--min-piece", "9999"), 1, "the largest has"),
    ],
)
def test_an_edit_that_cannot_be_done_writes_nothing(
    scanloom, demo, tmp_path, words, status, message
):
    result = scanloom.run(
        "edit", demo / "room.glb", "-o", tmp_path / "a.glb", *words, status=status
    )
    assert message in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_las_from_a_recording_has_z_up_and_lies_on_the_dxf(scanloom, demo, tmp_path):
    las, dxf, ply = tmp_path / "a.las", tmp_path / "a.dxf", tmp_path / "a.ply"
    scanloom.run("cloud", demo / "recording", "-o", las, "-o", ply, "--voxel", 0.03)
    scanloom.run("plan", demo / "recording", "-o", dxf)
    points, upright = laspy.read(las).xyz, trimesh.load(ply).vertices
    assert points == pytest.approx(upright[:, [0, 2, 1]] * [1, -1, 1], abs=1e-3)
    rooms = ezdxf.readfile(dxf).modelspace().query('*[layer=="ROOMS"]')
    outlines = [ezdxf.path.make_path(room) for room in rooms if "POLYLINE" in room.dxftype()]
    corners = [(corner.x, corner.y) for path in outlines for corner in path.control_vertices()]
    high = points[abs(points[:, 2] - points[:, 2].max() + 0.5) < 0.3]
    assert len(corners) >= 4
    assert KDTree(high[:, :2]).query(corners)[0].max() < 0.08
