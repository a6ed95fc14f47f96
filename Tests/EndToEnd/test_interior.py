"""`reconstruct --parts` and `--empty`, with their files opened by other libraries."""

import json

import numpy as np
import pytest
import trimesh
from PIL import Image
from pxr import Usd, UsdGeom


def nodes(path):
    """Each top node of a GLB as one mesh in the scene's coordinates."""
    scene = trimesh.load_scene(path, skip_materials=True)
    parts = {}
    for node in scene.graph.nodes_geometry:
        matrix, geometry = scene.graph[node]
        name = node.split("_")[0]
        parts.setdefault(name, []).append(scene.geometry[geometry].copy().apply_transform(matrix))
    return {name: trimesh.util.concatenate(meshes) for name, meshes in parts.items()}


def test_parts_are_named_nodes_in_glb_and_usdz(scanloom, demo, tmp_path):
    glb, usdz, ply = (tmp_path / f"room.{kind}" for kind in ("glb", "usdz", "ply"))
    words = ("-o", glb, "-o", usdz, "-o", ply, "--parts")
    parts = scanloom.json("reconstruct", demo / "recording", *words)["parts"]
    names = [part["name"] for part in parts]
    assert names == [f"object-{number + 1}" for number in range(len(parts))]
    meshes = nodes(glb)
    assert set(meshes) == {"shell", *names}
    sofa = min(parts, key=lambda part: np.hypot(*np.subtract(part["center"], [2.3, 0.48])))
    assert sofa["size"] == pytest.approx([2.22, 0.9, 0.89], abs=0.05)
    assert meshes[sofa["name"]].bounds[0] == pytest.approx([1.19, 0, 0.02], abs=0.05)
    assert sum(part["base"] > 1 for part in parts) == 6

    stage = Usd.Stage.Open(str(usdz))
    prims = {prim.GetDisplayName(): prim for prim in stage.GetDefaultPrim().GetChildren()}
    boxes = UsdGeom.BBoxCache(Usd.TimeCode.Default(), ["default"])
    for name, mesh in meshes.items():
        box = boxes.ComputeWorldBound(prims[name]).ComputeAlignedRange()
        assert np.array([box.GetMin(), box.GetMax()]) == pytest.approx(mesh.bounds, abs=1e-4)

    # A format without textures keeps the floor's boards in its vertices.
    plain = trimesh.load_mesh(ply, process=False)
    on_floor = abs(plain.vertices[:, 1]) < 0.005
    assert on_floor.sum() > 10_000 and plain.visual.vertex_colors[on_floor, 0].std() > 5


def test_the_demo_shows_the_room_scanned_and_emptied(demo):
    scanned, emptied = np.hsplit(np.asarray(Image.open(demo / "emptied.png")).astype(int), 2)

    def teal(picture):
        return (picture[..., 2] > picture[..., 0] + 40) & (picture[..., 0] < 80)

    assert teal(scanned).sum() > 2000 and teal(emptied).sum() == 0
    shell = nodes(demo / "parts.glb")["shell"]
    inside = (abs(shell.triangles_center - [2.5, 1.3, 2.1]) < [2.45, 1.25, 2.05]).all(axis=1)
    assert shell.area > 85 and shell.area_faces[inside].sum() < 0.05


def test_the_lounges_sofa_and_tables_come_out_alone(scanloom, shared_sample, tmp_path):
    recording, out = shared_sample("recordings/hololens-lounge"), tmp_path / "empty.glb"
    parts = scanloom.json("reconstruct", recording, "-o", out, "--empty")["parts"]
    for center, size in [
        ((1.7, -0.9), (2.05, 0.95, 0.8)),
        ((-2.05, -0.8), (3.25, 1.25, 0.95)),
        ((-0.9, -2.2), (1.1, 1.1, 0.8)),
    ]:
        part = min(parts, key=lambda part: np.hypot(*np.subtract(part["center"], center)))
        assert part["size"] == pytest.approx(size, abs=0.2)
    shell = trimesh.load_scene(out, skip_materials=True).to_mesh()
    points = shell.sample(20_000)
    middle = np.hypot(points[:, 0] + 1, points[:, 2] + 2) < 2.3
    assert middle.any() and not (middle & (abs(points[:, 1]) < 1.4)).any()


def test_a_scan_without_a_floor_is_written_whole(scanloom, shared_sample, tmp_path):
    recording, out = shared_sample("recordings/polycam-book"), tmp_path / "book.glb"
    report = scanloom.json("reconstruct", recording, "-o", out, "--parts")
    assert any("written whole" in warning for warning in report["warnings"])
    assert "parts" not in report and len(trimesh.load_mesh(out).faces) > 100


@pytest.mark.parametrize(
    "words",
    [("a.ply", "--parts"), ("a.glb", "--empty", "--closed"), ("a.glb", "--parts", "--object")],
)
def test_flags_that_do_not_go_together(scanloom, recording, tmp_path, words):
    error = scanloom.run("reconstruct", recording, "-o", *words, cwd=tmp_path, status=2).stderr
    assert words[1] in error


def test_the_plan_draws_the_footprints_on_request(scanloom, demo, tmp_path):
    out = tmp_path / "plan.json"
    scanloom.run("plan", demo / "room.glb", "-o", out, "--furniture")
    sofa, rug = sorted(thing["size"] for thing in json.loads(out.read_text())["objects"])[-2:]
    assert sofa[:2] == pytest.approx([2.22, 0.9], abs=0.05)
    assert rug[2] < 0.03
    error = scanloom.run("plan", demo / "cloud.ply", "-o", out, "--furniture", status=1).stderr
    assert "cloud.ply" in error and "point cloud" in error
