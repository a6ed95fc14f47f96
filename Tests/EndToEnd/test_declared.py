"""What a model file declares is honoured or named: colours, offsets, units and poses."""

import struct
import zipfile

import laspy
import numpy as np
import open3d as o3d
import pytest
import trimesh
from laspy.vlrs.known import WktCoordinateSystemVlr
from laspy.vlrs.vlrlist import VLRList
from PIL import Image
from scenes import (
    BLUE,
    RED,
    SQUARE,
    as_ply,
    assert_near,
    colours,
    face_colours_in_glb,
    gltf,
    halves,
    obj,
)


def at(u):
    return {"TEXCOORD_0": [[u, 0.5]] * 4}


def pbr(**members):
    return [{"pbrMetallicRoughness": members}]


def sampled(u, wrap):
    sampling = {"samplers": [{"wrapS": wrap}], "textures": [{"source": 0, "sampler": 0}]}
    return {"arrays": at(u), "picture": halves()} | sampling


BLACK = {"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1]}}
SHIFTED = {"index": 0, "extensions": {"KHR_texture_transform": {"offset": [0.5, 0]}}}
GLOWING = BLACK | {"emissiveTexture": {"index": 0}, "emissiveFactor": [1, 1, 1]}
TEXTURED = {
    "white vertices": ({"arrays": at(0.25) | {"COLOR_0": [[1] * 3] * 4}, "picture": halves()}, RED),
    "dark vertices": (
        {"arrays": at(0.25) | {"COLOR_0": [[0.2] * 3] * 4}, "picture": halves()},
        (124, 0, 0),
    ),
    "repeated": (sampled(1.25, 10497), RED),
    "clamped": (sampled(1.25, 33071), BLUE),
    "clamped far below": (sampled(-7.25, 33071), RED),
    "mirrored": (sampled(1.25, 33648), BLUE),
    "mirrored below": (sampled(-0.25, 33648), RED),
    "shifted": (
        {"arrays": at(0.25), "picture": halves(), "materials": pbr(baseColorTexture=SHIFTED)},
        BLUE,
    ),
    "emissive": ({"arrays": at(0.75), "picture": halves(), "materials": [GLOWING]}, BLUE),
}


@pytest.mark.parametrize("name", TEXTURED)
def test_a_gltf_texture_shows_its_colour(scanloom, tmp_path, name):
    members, expected = TEXTURED[name]
    path = gltf(tmp_path / "a.gltf", **members)
    assert_near(colours(scanloom, path), expected, 1)
    assert_near(face_colours_in_glb(scanloom, path), expected, 1)


def test_gltf_factors_and_vertex_colours_multiply(scanloom, tmp_path):
    path, factor = tmp_path / "a.gltf", pbr(baseColorFactor=[0.2, 1, 0, 1])
    assert_near(colours(scanloom, gltf(path, materials=factor)), (124, 255, 0), 0)
    gltf(path, {"COLOR_0": [[1, 0.2, 1]] * 4}, materials=factor)
    assert_near(colours(scanloom, path), (124, 124, 0), 0)
    gltf(path, at(0.25) | {"COLOR_0": [[1] * 3] * 2 + [[0.2] * 3] * 2}, halves())
    assert colours(scanloom, path)[:, 0].tolist() == [255, 255, 124, 124]
    assert "shade its texture" in scanloom.run("info", path).stderr


def test_a_masked_texture_is_opaque_or_clear(scanloom, tmp_path):
    material = pbr(baseColorTexture={"index": 0})[0] | {"alphaMode": "MASK", "alphaCutoff": 0.3}
    picture = halves(left=(*RED, 70), right=(*BLUE, 90))
    gltf(tmp_path / "a.gltf", at(0.25), picture, materials=[material])
    scanloom.run("convert", tmp_path / "a.gltf", "-o", tmp_path / "b.gltf")
    assert np.array(Image.open(tmp_path / "b_gltf_0.png"))[0, [0, -1], 3].tolist() == [0, 255]


def test_gltf_centres_morphs_and_instances_move_the_points(scanloom, tmp_path):
    path, centre = tmp_path / "a.gltf", np.array([500123.5, 4100456.25, 7])
    gltf(path, extensions={"CESIUM_RTC": {"center": centre.tolist()}})
    assert_near(as_ply(scanloom, path).vertices, SQUARE + centre, 1e-4)
    gltf(
        path,
        {"target": [[0, 0, 2]] * 4},
        primitive={"targets": [{"POSITION": 2}]},
        node={"weights": [0.5]},
    )
    assert_near(as_ply(scanloom, path).vertices, SQUARE + [0, 0, 1], 0)
    copies = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 2}}}
    gltf(path, {"places": [[0, 0, 1], [5, 0, 0]]}, node={"extensions": copies})
    assert_near(as_ply(scanloom, path).vertices, [*SQUARE + [0, 0, 1], *SQUARE + [5, 0, 0]], 0)


@pytest.mark.parametrize(
    ("material", "u", "expected"),
    [
        ("map_Kd -s 3 3 1 scan_0.png", 0.25, BLUE),
        ("map_Kd -o 0.5 scan_0.png", 0.25, BLUE),
        ("map_Kd -clamp on scan_0.png", 1.25, BLUE),
        ("Kd 0 0 0\nmap_Ke scan_0.png", 0.25, RED),
        ("map_Kd not_found", 0.75, BLUE),
        ("map_Kd scan_0.tga", 0.75, BLUE),
        ("Kd 0.2 0.4 1", 0, (51, 102, 255)),
    ],
)
def test_an_obj_material_shows_its_colour(scanloom, tmp_path, material, u, expected):
    (tmp_path / "scan_0.png").write_bytes(halves())
    assert_near(colours(scanloom, obj(tmp_path, material, u)), expected, 0)


@pytest.mark.parametrize("form", ["ply binary", "ply ascii", "off", "obj", "stl"])
def test_neighbouring_faces_keep_their_own_colours(scanloom, tmp_path, form):
    path, corners = tmp_path / f"a.{form[:3]}", "0 0 0\n1 0 0\n1 1 0\n0 1 0\n"
    mesh = trimesh.Trimesh(SQUARE, [[0, 1, 2], [0, 2, 3]], face_colors=[RED, BLUE])
    if form == "off":
        path.write_text(f"OFF\n4 2 0\n{corners}3 0 1 2 255 0 0\n3 0 2 3 0 0 255\n")
    elif form == "obj":
        (tmp_path / "a.mtl").write_text("newmtl r\nKd 1 0 0\nnewmtl b\nKd 0 0 1\n")
        vertices = "".join(f"v {line}\n" for line in corners.splitlines())
        path.write_text(f"mtllib a.mtl\n{vertices}usemtl r\nf 1 2 3\nusemtl b\nf 1 3 4\n")
    elif form == "stl":
        stored = bytearray(mesh.export(file_type="stl"))
        stored[132:134], stored[182:184] = struct.pack("<H", 0xFC00), struct.pack("<H", 0x801F)
        path.write_bytes(stored)
    else:
        mesh.export(path, encoding=form[4:])
    assert face_colours_in_glb(scanloom, path).tolist() == [list(RED), list(BLUE)]
    assert scanloom.json("info", tmp_path / "seen.glb")["vertices"] == 4


def test_unused_vertices_do_not_count_in_a_mesh_but_do_as_points(scanloom, tmp_path):
    (path := tmp_path / "a.obj").write_text("v 9 9 9\nv 0 0 0\nv 2 0 0\nv 0 1 0\nf 2 3 4\n")
    result = scanloom.run("info", path)
    assert "2.000 × 1.000 × 0.000 m\n" in result.stdout and "1.0000 m²" in result.stdout
    assert "1 vertex that no face uses" in result.stderr
    assert scanloom.json("convert", path, "-o", tmp_path / "a.xyz")["vertices"] == 4


def test_merging_both_sides_of_a_thin_sheet_keeps_the_larger_ones_normal(scanloom, tmp_path):
    rows = ["0.1 0.1 0.1 0.6 0 -0.8", "0.2 0.1 0.2 0 0 1", "0.3 0.1 0.2 0 0 1"]
    (tmp_path / "a.csv").write_text("\n".join(["x y z nx ny nz", *rows]))
    scanloom.run("filter", tmp_path / "a.csv", "--voxel", 1, "-o", tmp_path / "b.xyz")
    assert np.loadtxt(tmp_path / "b.xyz")[3:].tolist() == [0, 0, 1]


def test_a_zipped_model_is_read_with_its_textures(scanloom, tmp_path):
    obj(tmp_path, "map_Kd ../maps/a.png", 0.75)
    with zipfile.ZipFile(path := tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("scan.obj", "scan.mtl"):
            archive.write(tmp_path / name, f"export/model/{name}")
        archive.writestr("export/maps/A.png", halves())
        archive.writestr("__MACOSX/._scan.obj", "junk")
    assert_near(colours(scanloom, path), BLUE, 0)
    assert scanloom.json("info", path)["format"] == "obj"
    refusal = scanloom.run("reconstruct", path, "-o", tmp_path / "a.glb", status=1)
    assert "finished model (export/model/scan.obj)" in refusal.stderr


def test_a_pcd_viewpoint_and_doubles_are_named(scanloom, tmp_path):
    header = "FIELDS x y z\nVIEWPOINT 0 -1 0 1 0 0 0\nPOINTS 2\nDATA ascii\n"
    (path := tmp_path / "a.pcd").write_text(header + "500000.25 4000000 3\n500001 4000002 3\n")
    viewpoint, doubles = scanloom.json("convert", path, "-o", tmp_path / "b.pcd")["warnings"]
    assert "viewpoint (0 -1 0 1 0 0 0)" in viewpoint and "ASCII PCD" in doubles
    scanloom.run("convert", path, "-o", tmp_path / "b.pcd", "--ascii")
    assert o3d.io.read_point_cloud(str(tmp_path / "b.pcd")).points[0][0] == 500000.25


def survey(path, points, steps, system=None):
    """Writes LAS 1.4 with second returns, and its coordinate system after the points."""
    header = laspy.LasHeader(version="1.4", point_format=6)
    header.scales, header.offsets = steps, points[0].round()
    cloud = laspy.LasData(header)
    cloud.x, cloud.y, cloud.z = points.T
    cloud.return_number = cloud.number_of_returns = np.full(len(points), 2)
    if system:
        cloud.evlrs = VLRList([WktCoordinateSystemVlr(system)])
    cloud.write(path)
    return cloud


def test_las_keeps_or_names_its_system_unit_and_returns(scanloom, tmp_path):
    system = 'PROJCS["Long Island",GEOGCS["NAD83",UNIT["degree",0.017]],UNIT["foot",0.3048]]'
    survey(path := tmp_path / "a.las", SQUARE * 10.0 + 9e5, [0.001] * 3, system)
    assert "10.000 × 10.000 × 0.000 ft" in scanloom.run("info", path).stdout
    feet, lost = scanloom.json("convert", path, "-o", tmp_path / "a.ply")["warnings"]
    assert "in feet" in feet and lost.endswith("return numbers, coordinate system (Long Island)")
    scanloom.run("convert", path, "-o", tmp_path / "b.las")
    assert (tmp_path / "b.las").read_bytes() == path.read_bytes()


@pytest.mark.parametrize("system", [None, 'GEOGCS["WGS 84",UNIT["degree",0.017]]'])
def test_degrees_keep_their_precision_and_plans_get_metres(scanloom, tmp_path, system):
    # A floor, a ceiling and four walls of a room of 4 x 3 x 2.5 m, at 60 degrees north.
    meters = trimesh.sample.sample_surface(trimesh.creation.box([4, 3, 2.5]), 40_000, seed=1)[0]
    degrees = meters / [55_800, 111_412, 1] + [10.7, 60, 30]
    stored = survey(path := tmp_path / "a.las", degrees, [1e-9, 1e-9, 0.001], system)
    outputs = ["-o", tmp_path / "b.las", "-o", tmp_path / "b.xyz"]
    assert "degrees" in scanloom.run("filter", path, *outputs).stderr
    for seen in (laspy.read(tmp_path / "b.las").xyz, np.loadtxt(tmp_path / "b.xyz")):
        assert_near(seen[:, :2], stored.xyz[:, :2], 2e-9)
    assert "1 room of 12.0 m²" in scanloom.run("plan", path, "-o", tmp_path / "a.svg").stdout
