"""Other programs see our textures: each face on the right page and the right way up."""

import io
import json
import struct
import subprocess
import zipfile

import numpy as np
import pytest
import trimesh
from PIL import Image
from pxr import Usd, UsdGeom, UsdShade, UsdValidation

# Where on a unit square to look, clear of the lines between its quarters.
SPOTS = [(0.3, 0.2), (0.8, 0.3), (0.2, 0.7), (0.7, 0.8)]
COLORS = [
    [(220, 30, 30), (30, 220, 30), (30, 30, 220), (220, 220, 30)],
    [(30, 220, 220), (220, 30, 220), (90, 90, 90), (230, 140, 30)],
]


@pytest.fixture(scope="module")
def panels(tmp_path_factory):
    """Two squares side by side: one shows a noisy photograph and one flat artwork."""
    folder = tmp_path_factory.mktemp("panels")
    lines = ["mtllib panels.mtl", "vt 0 0", "vt 1 0", "vt 1 1", "vt 0 1"]
    for page, colors in enumerate(COLORS):
        image = np.reshape(colors, (2, 2, 3))[::-1].repeat(32, 0).repeat(48, 1)
        noise = np.random.default_rng(0).integers(-4, 5, image.shape) * (page == 0)
        Image.fromarray(np.uint8(image + noise)).save(folder / f"{page}.png")
        lines += [f"v {x + 2 * page} {y} 0" for x, y in [(0, 0), (1, 0), (1, 1), (0, 1)]]
        lines += [f"usemtl m{page}", "f -4/1 -3/2 -2/3 -1/4"]
    materials = [f"newmtl m{page}\nKd 1 1 1\nmap_Kd {page}.png\n" for page in (0, 1)]
    (folder / "panels.mtl").write_text("".join(materials))
    (folder / "panels.obj").write_text("\n".join(lines) + "\n")
    return folder / "panels.obj"


def color_at(parts, x, y):
    """Filters bilinearly. A part is its triangles' corners, their UVs (v up) and an image."""
    for corners, uvs, image in parts:
        for triangle, triangle_uvs in zip(corners, uvs, strict=True):
            weights = np.linalg.solve(np.vstack([triangle[:, :2].T, np.ones(3)]), [x, y, 1])
            if weights.min() >= 0:
                u, v = weights @ triangle_uvs
                left, top = u * image.width - 0.5, (1 - v) * image.height - 0.5
                pixel = image.convert("RGB").transform(
                    (1, 1), Image.AFFINE, (1, 0, left, 0, 1, top), Image.BILINEAR
                )
                return pixel.getpixel((0, 0))
    raise AssertionError(f"no face covers {x}, {y}")


def assert_shows_panels(parts):
    assert sum(len(corners) for corners, _, _ in parts) == 4
    for corners, _, _ in parts:
        assert (trimesh.triangles.cross(corners)[:, 2] > 0).all()
    for page, colors in enumerate(COLORS):
        seen = [color_at(parts, x + 2 * page, y) for x, y in SPOTS]
        np.testing.assert_allclose(seen, colors, atol=8)


def trimesh_parts(path):
    for mesh in trimesh.load_scene(path, process=False).dump():
        material = mesh.visual.material
        image = getattr(material, "baseColorTexture", None) or material.image
        yield mesh.triangles, mesh.visual.uv[mesh.faces], image


def usd_parts(path):
    """Follows each mesh's material to its image and coordinates, as a renderer would."""
    stage = Usd.Stage.Open(str(path))
    for prim in filter(lambda prim: prim.IsA(UsdGeom.Mesh), stage.Traverse()):
        mesh = UsdGeom.Mesh(prim)
        material = UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial()[0]
        texture = material.ComputeSurfaceSource()[0].GetInput("diffuseColor")
        texture = texture.GetConnectedSource()[0]
        name = texture.GetInput("st").GetConnectedSource()[0].GetInput("varname").Get()
        uvs = UsdGeom.PrimvarsAPI(prim).GetPrimvar(name)
        assert uvs.GetInterpolation() == "faceVarying"
        corners = np.array(mesh.GetPointsAttr().Get())[mesh.GetFaceVertexIndicesAttr().Get()]
        data = zipfile.ZipFile(path).read(texture.GetInput("file").Get().path)
        image = Image.open(io.BytesIO(data))
        yield corners.reshape(-1, 3, 3), np.reshape(uvs.ComputeFlattened(), (-1, 3, 2)), image


def assert_valid_for_quick_look(path):
    stage = Usd.Stage.Open(str(path))
    validators = UsdValidation.ValidationRegistry().GetOrLoadAllValidators()
    errors = UsdValidation.ValidationContext(validators).Validate(stage)
    assert [error.GetMessage() for error in errors] == []

    # ARKit's own rules, which usd-core no longer checks.
    data, archive = path.read_bytes(), zipfile.ZipFile(path)
    assert archive.testzip() is None
    layer, *images = archive.namelist()
    assert layer.endswith(".usdc") and archive.read(layer).startswith(b"PXR-USDC")
    assert all(name.endswith((".png", ".jpg")) for name in images)
    for entry in archive.infolist():
        lengths = struct.unpack_from("<HH", data, entry.header_offset + 26)
        assert (entry.header_offset + 30 + sum(lengths)) % 64 == 0
        assert entry.compress_type == zipfile.ZIP_STORED
    assert UsdGeom.GetStageUpAxis(stage) == "Y" and UsdGeom.GetStageMetersPerUnit(stage) == 1
    assert stage.GetDefaultPrim()
    for prim in stage.Traverse():
        assert prim.GetTypeName() in {"Xform", "Scope", "Mesh", "Material", "Shader"}
        if prim.IsA(UsdGeom.Mesh):
            assert UsdGeom.Mesh(prim).GetSubdivisionSchemeAttr().Get() == "none"
        if prim.IsA(UsdShade.Shader):
            known = {"UsdPreviewSurface", "UsdUVTexture", "UsdPrimvarReader_float2"}
            assert UsdShade.Shader(prim).GetShaderId() in known


@pytest.mark.parametrize("name", ["a.glb", "a.gltf", "a.obj", "-my #1 é 50%.gltf", "b\nc #.obj"])
def test_trimesh_and_assimp_see_each_page(scanloom, panels, tmp_path, name):
    scanloom.run("convert", panels, "-o", tmp_path / name)
    assert_shows_panels(list(trimesh_parts(tmp_path / name)))
    again = tmp_path / "assimp.glb"
    command = ["assimp", "export", tmp_path / name, again, "-fglb2", "-embtex"]
    subprocess.run(command, check=True, capture_output=True)
    assert_shows_panels(list(trimesh_parts(again)))


@pytest.mark.parametrize("suffix", ["glb", "gltf"])
def test_we_see_each_page_in_what_assimp_writes(scanloom, panels, tmp_path, suffix):
    theirs, kind = tmp_path / f"theirs.{suffix}", f"-f{suffix}2"
    subprocess.run(["assimp", "export", panels, theirs, kind, "-embtex"], check=True)
    scanloom.run("convert", theirs, "-o", tmp_path / "ours.obj")
    assert_shows_panels(list(trimesh_parts(tmp_path / "ours.obj")))


def test_gltf_is_unlit_with_jpeg_only_for_the_photograph(scanloom, panels, tmp_path):
    scanloom.run("convert", panels, "-o", tmp_path / "a.gltf")
    document = json.loads((tmp_path / "a.gltf").read_text())
    assert document["extensionsUsed"] == ["KHR_materials_unlit"]
    assert all("KHR_materials_unlit" in each["extensions"] for each in document["materials"])
    formats = [Image.open(tmp_path / image["uri"]).format for image in document["images"]]
    assert formats == ["JPEG", "PNG"]


def test_usdz_is_valid_and_shows_each_page(scanloom, panels, tmp_path):
    scanloom.run("convert", panels, "-o", tmp_path / "a.usdz")
    assert_valid_for_quick_look(tmp_path / "a.usdz")
    assert_shows_panels(list(usd_parts(tmp_path / "a.usdz")))


def test_usdz_bakes_vertex_colours(scanloom, tmp_path):
    def truth(x, y):
        return 20 + 25 * x, 230 - 40 * y, 40 + 10 * x + 20 * y

    lines = [f"v {x} {y} 0 {' '.join(map(str, truth(x, y)))}" for y in range(5) for x in range(8)]
    lines += [f"f {i} {i + 1} {i + 9} {i + 8}" for i in range(1, 32) if i % 8]
    (tmp_path / "grid.obj").write_text("\n".join(lines) + "\n")
    scanloom.run("convert", tmp_path / "grid.obj", "-o", tmp_path / "a.usdz")
    assert_valid_for_quick_look(tmp_path / "a.usdz")
    parts = list(usd_parts(tmp_path / "a.usdz"))
    for x, y in np.random.default_rng(1).uniform((0, 0), (7, 4), (100, 2)):
        np.testing.assert_allclose(color_at(parts, x, y), truth(x, y), atol=2)


def test_usdz_of_a_bare_mesh_keeps_survey_coordinates(scanloom, tmp_path):
    corners = np.array([[0.001, 0, 0], [1.002, 0, 0], [0, 1.003, 0]]) + (665171, 5648340, 233)
    text = "".join(f"v {x} {y} {z}\n" for x, y, z in corners) + "f 1 2 3\n"
    (tmp_path / "far.obj").write_text(text)
    scanloom.run("convert", tmp_path / "far.obj", "-o", tmp_path / "a.usdz")
    assert_valid_for_quick_look(tmp_path / "a.usdz")
    stage = Usd.Stage.Open(str(tmp_path / "a.usdz"))
    mesh = UsdGeom.Mesh(stage.GetPrimAtPath("/Model/Mesh0"))
    shift = mesh.ComputeLocalToWorldTransform(Usd.TimeCode.Default()).ExtractTranslation()
    placed = np.array(mesh.GetPointsAttr().Get()) + np.array(shift)
    np.testing.assert_allclose(placed, corners, rtol=0, atol=1e-5)
