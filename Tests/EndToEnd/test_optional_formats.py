"""Formats that other people's libraries and programs decode, against the real ones."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import laspy
import numpy as np
import OpenEXR
import pye57
import pytest
import trimesh
from PIL import Image
from scenes import BLUE, as_ply, assert_near, colours, gltf, halves, obj

RANDOM = np.random.default_rng(5)
POINTS = RANDOM.integers(0, 9000, (60, 3)) / 1000 + [500_000, 4_000_000, 0]
COLOURS = RANDOM.integers(0, 256, (60, 3))
TEAL = (20, 130, 160)


@pytest.fixture
def pdal(monkeypatch):
    """Puts the PDAL of scripts/install_pdal.sh last on the PATH."""
    installed = Path(__file__).resolve().parents[2] / ".build/pdal/bin"
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{installed}")
    if not shutil.which("pdal"):
        assert "CI" not in os.environ, "PDAL is missing"
        pytest.skip("PDAL is not installed, and there is no micromamba to install it")


def run(*words):
    subprocess.run([str(word) for word in words], check=True, capture_output=True)


def pillow(form, **options):
    return lambda path: path.write_bytes(halves(form, right=TEAL, **options))


def exr(layer, compression):
    def write(path):
        linear = ((np.array(TEAL) / 255 + 0.055) / 1.055) ** 2.4
        planes = {
            layer + name: np.full((48, 64), v, "f2") for name, v in zip("RGB", linear, strict=True)
        }
        OpenEXR.File({"compression": compression}, planes).write(str(path))

    return write


def heic(path):
    pillow("PNG")(source := path.with_suffix(".png"))
    run("heif-enc", "-q", 95, source, "-o", path)
    source.unlink()


PICTURES = {
    "lossless.webp": pillow("WEBP", lossless=True),
    "lossy.webp": pillow("WEBP", quality=95),
    "lzw.tif": pillow("TIFF", compression="tiff_lzw"),
    "jpeg.tif": pillow("TIFF", compression="jpeg", quality=95),
    "piz.exr": exr("", OpenEXR.PIZ_COMPRESSION),
    "layered.exr": exr("ViewLayer.Combined.", OpenEXR.ZIP_COMPRESSION),
    "photo.heic": heic,
}


@pytest.mark.parametrize("name", PICTURES)
def test_a_texture_may_be_any_picture_and_a_damaged_one_is_named(scanloom, tmp_path, name):
    PICTURES[name](picture := tmp_path / name)
    path = obj(tmp_path, f"map_Kd {name}", 0.75)
    assert_near(colours(scanloom, path), TEAL, 3)
    picture.write_bytes(picture.read_bytes()[:40])
    [warning] = scanloom.json("info", path)["warnings"]
    assert f"left out the texture {name}" in warning


def test_webp_in_its_gltf_extension(scanloom, tmp_path):
    textures = [{"extensions": {"EXT_texture_webp": {"source": 0}}}]
    picture = halves("WEBP", lossless=True)
    path = gltf(tmp_path / "a.gltf", {"TEXCOORD_0": [[0.75, 0.5]] * 4}, picture, textures=textures)
    assert_near(colours(scanloom, path), BLUE, 0)


@pytest.fixture
def scene(tmp_path):
    """A GLB of two balls, one placed by its node; one's texture and the other's colours give x."""
    first, second = trimesh.creation.icosphere(2), trimesh.creation.icosphere(2)
    ramp = np.dstack(np.broadcast_arrays(np.arange(256), np.arange(256)[::-1, None], 0)).astype(
        "u1"
    )
    material = trimesh.visual.material.PBRMaterial(baseColorTexture=Image.fromarray(ramp))
    first.visual = trimesh.visual.TextureVisuals(first.vertices[:, :2] * 0.4 + 0.5, material)
    second.visual.vertex_colors = BLUE
    both = trimesh.Scene([first])
    both.add_geometry(second, transform=trimesh.transformations.translation_matrix([0, 0, 5]))
    both.export(tmp_path / "scene.glb")
    return tmp_path / "scene.glb"


@pytest.mark.parametrize(
    "packer", ["draco_transcoder", "gltfpack -c", "gltfpack -cc", "gltfpack -cf"]
)
def test_compressed_gltf_is_the_same_scene(scanloom, scene, tmp_path, packer):
    run(*packer.split(), "-i", scene, "-o", packed := tmp_path / "packed.glb")
    assert b"_compression" in packed.read_bytes()
    mesh = as_ply(scanloom, packed)
    assert len(mesh.faces) == 640 and mesh.volume == pytest.approx(8.09, abs=0.03)
    is_first = mesh.vertices[:, 2] < 2.5
    shown = mesh.visual.vertex_colors.astype(int)
    assert_near(shown[is_first, :2], (mesh.vertices[is_first, :2] * 0.4 + 0.5) * 256, 2)
    assert_near(shown[~is_first, :3], BLUE, 0)
    assert_near(mesh.bounds, [[-1, -1, -1], [1, 1, 6]], 0.002)


def test_draco_with_wide_indices_and_sixteen_bit_colours(scanloom, tmp_path):
    ball = trimesh.creation.icosphere(7)
    ball.visual.vertex_colors = TEAL
    ball.export(tmp_path / "a.ply")
    scanloom.run("convert", tmp_path / "a.ply", "-o", tmp_path / "a.glb")
    run("draco_transcoder", "-i", tmp_path / "a.glb", "-o", tmp_path / "b.gltf")
    # The transcoder packs such colours, but does not list them.
    document = json.loads((tmp_path / "b.gltf").read_text())
    document["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"] = len(document["accessors"])
    document["accessors"].append({"componentType": 5123, "normalized": True, "type": "VEC4"})
    (tmp_path / "b.gltf").write_text(json.dumps(document))
    mesh = as_ply(scanloom, tmp_path / "b.gltf")
    assert len(mesh.vertices) == 163_842 and mesh.volume == pytest.approx(ball.volume, rel=1e-3)
    assert_near(mesh.visual.vertex_colors[:, :3], TEAL, 0)


def test_collada_is_in_metres_with_y_up_and_keeps_its_texture(scanloom, tmp_path):
    (tmp_path / "a.png").write_bytes(halves())
    run("assimp", "export", obj(tmp_path, "map_Kd a.png", 0.75), path := tmp_path / "a.dae")
    path.write_text(path.read_text().replace('meter="1"', 'meter="0.5"').replace("Y_UP", "Z_UP"))
    assert_near(as_ply(scanloom, path).bounds, [[0, 0, -0.5], [0.5, 0, 0]], 1e-6)
    assert_near(colours(scanloom, path), BLUE, 0)


def test_fbx_is_in_metres_and_keeps_its_texture(scanloom, tmp_path):
    (tmp_path / "a.png").write_bytes(halves())
    # The file's unit is the centimetre.
    run(
        "assimp",
        "export",
        obj(tmp_path, "map_Kd a.png", 0.75),
        path := tmp_path / "a.fbx",
        "-ffbxa",
    )
    assert_near(as_ply(scanloom, path).bounds, [[0, 0, 0], [0.01, 0.01, 0]], 1e-6)
    assert_near(colours(scanloom, path), BLUE, 0)


def test_laz_is_read_and_written_whole(scanloom, pdal, tmp_path):
    header = laspy.LasHeader(version="1.4", point_format=7)
    header.scales, header.offsets = [0.001] * 3, POINTS[0].round()
    theirs = laspy.LasData(header)
    theirs.x, theirs.y, theirs.z = POINTS.T
    theirs.red, theirs.green, theirs.blue = COLOURS.T * 257
    theirs.classification = COLOURS[:, 0] % 20
    theirs.write(path := tmp_path / "a.laz")
    cloud = as_ply(scanloom, path)
    assert_near(cloud.vertices, POINTS, 1e-5)
    assert_near(cloud.colors[:, :3], COLOURS, 0)
    for source in (tmp_path / "seen.ply", path):
        scanloom.run("convert", source, "-o", tmp_path / "b.laz")
        ours = laspy.read(tmp_path / "b.laz")
        assert ours.header.are_points_compressed and np.array_equal(ours.red, theirs.red)
        assert_near(ours.xyz, POINTS, 1e-5)
    assert np.array_equal(ours.classification, theirs.classification)


def test_e57_is_written_and_its_scans_are_placed(scanloom, pdal, tmp_path):
    np.savetxt(tmp_path / "a.xyz", np.hstack([POINTS, COLOURS]), fmt="%.3f %.3f %.3f %d %d %d")
    scanloom.run("convert", tmp_path / "a.xyz", "-o", tmp_path / "a.e57")
    with pye57.E57(str(tmp_path / "a.e57")) as file:
        scan = file.read_scan_raw(0)
    assert_near(np.column_stack([scan[f"cartesian{axis}"] for axis in "XYZ"]), POINTS, 1e-5)
    assert_near(as_ply(scanloom, tmp_path / "a.e57").colors[:, :3], COLOURS, 0)

    local = POINTS % 10
    with pye57.E57(str(tmp_path / "b.e57"), mode="w") as file:
        columns = {
            f"cartesian{axis}": values for axis, values in zip("XYZ", local.T.copy(), strict=True)
        }
        file.write_scan_raw(columns)
        file.write_scan_raw(
            columns, rotation=np.array([0.0, 0, 0, 1]), translation=np.array([50.0, 0, 0])
        )
    expected = np.vstack([local, local * [-1, -1, 1] + [50, 0, 0]])
    assert_near(as_ply(scanloom, tmp_path / "b.e57").vertices, expected, 1e-4)


def test_ptx_scans_are_placed_and_their_gaps_left_out(scanloom, pdal, tmp_path):
    def scan(axes, place):
        rows = ["2", "1", place, *axes, *(f"{axis} 0" for axis in axes), f"{place} 1"]
        return "\n".join([*rows, "1 2 3 0.5 10 20 30", "0 0 0 0.5 0 0 0", ""])

    text = scan(["1 0 0", "0 1 0", "0 0 1"], "0 0 0") + scan(["0 1 0", "-1 0 0", "0 0 1"], "10 0 0")
    (tmp_path / "a.ptx").write_text(text)
    cloud = as_ply(scanloom, tmp_path / "a.ptx")
    assert cloud.vertices.tolist() == [[1, 2, 3], [8, 1, 3]]
    assert_near(cloud.colors[:, :3], (10, 20, 30), 0)


@pytest.mark.parametrize("name", ["a.e57", "a.fbx", "a.dae"])
def test_a_damaged_file_or_missing_program_is_named_and_nothing_is_left(
    scanloom, pdal, tmp_path, name
):
    (path := tmp_path / name).write_text("junk")
    only_scratch = {"env": os.environ | {"TMPDIR": str(tmp_path)}}
    assert (
        f"{name}: it cannot be converted"
        in scanloom.run("info", path, status=1, **only_scratch).stderr
    )
    assert list(tmp_path.iterdir()) == [path]
    package = "conda-forge pdal" if name == "a.e57" else "apt install assimp-utils"
    assert package in scanloom.run("info", path, status=1, env={"PATH": str(tmp_path)}).stderr


def test_a_missing_encoder_is_named_before_any_work(scanloom, tmp_path):
    words = ["convert", tmp_path / "absent.ply", "-o", tmp_path / "a.laz"]
    assert "pdal" in scanloom.run(*words, status=1, env={"PATH": str(tmp_path)}).stderr
