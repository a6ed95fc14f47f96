"""USD that Pixar's usd-core writes, read by both."""

import numpy as np
import pytest
import trimesh
from pxr import Gf, Sdf, Usd, UsdGeom, UsdShade, UsdUtils
from scenes import BLUE, RED, SQUARE, as_ply, assert_near, face_colours_in_glb, halves
from scipy.spatial import KDTree

KINDS = pytest.mark.parametrize("kind", ["usda", "usdc"])
TYPES = Sdf.ValueTypeNames


def new_stage(path, root="Root"):
    stage = Usd.Stage.CreateNew(str(path))
    stage.SetDefaultPrim(UsdGeom.Xform.Define(stage, f"/{root}").GetPrim())
    UsdGeom.SetStageMetersPerUnit(stage, 1)
    return stage


def add_mesh(stage, path, vertices=SQUARE, faces=((0, 1, 2), (0, 2, 3))):
    mesh = UsdGeom.Mesh.Define(stage, path)
    mesh.CreatePointsAttr(np.array(vertices, "f4"))
    mesh.CreateFaceVertexCountsAttr([len(face) for face in faces])
    mesh.CreateFaceVertexIndicesAttr(np.concatenate(faces).astype("i4"))
    return mesh


def add_material(stage, path, prim, colour=None, file=None, shift=0):
    def shader(name, kind):
        made = UsdShade.Shader.Define(stage, f"{path}/{name}")
        made.CreateIdAttr(kind)
        return made

    def connect(target, name, source, output):
        target.CreateInput(name, TYPES.Float2).ConnectToSource(source.ConnectableAPI(), output)

    material = UsdShade.Material.Define(stage, path)
    surface = shader("Surface", "UsdPreviewSurface")
    material.CreateSurfaceOutput().ConnectToSource(surface.ConnectableAPI(), "surface")
    UsdShade.MaterialBindingAPI.Apply(prim).Bind(material)
    diffuse = surface.CreateInput("diffuseColor", TYPES.Color3f)
    if colour:
        return diffuse.Set(colour)
    texture, move = shader("Texture", "UsdUVTexture"), shader("Move", "UsdTransform2d")
    reader = shader("Reader", "UsdPrimvarReader_float2")
    texture.CreateInput("file", TYPES.Asset).Set(file)
    move.CreateInput("translation", TYPES.Float2).Set((shift, 0))
    (name := material.CreateInput("frame:stPrimvarName", TYPES.String)).Set("mine")
    reader.CreateInput("varname", TYPES.String).ConnectToSource(name)
    diffuse.ConnectToSource(texture.ConnectableAPI(), "rgb")
    connect(texture, "st", move, "result")
    connect(move, "in", reader, "result")


def packaged(stage):
    stage.Save()
    root = stage.GetRootLayer().realPath
    assert UsdUtils.CreateNewUsdzPackage(root, root[:-1] + "z")
    return root[:-1] + "z"


def world_points(path):
    stage, points = Usd.Stage.Open(path), []
    for prim in stage.Traverse(Usd.TraverseInstanceProxies()):
        if (mesh := UsdGeom.Mesh(prim)) and mesh.ComputeVisibility() != "invisible":
            matrix = np.array(mesh.ComputeLocalToWorldTransform(Usd.TimeCode.EarliestTime()))
            points += list(np.array(mesh.GetPointsAttr().Get(0)) @ matrix[:3, :3] + matrix[3, :3])
    return np.array(points) * UsdGeom.GetStageMetersPerUnit(stage)


@KINDS
def test_every_kind_of_arc_and_transform_lands_where_usd_core_has_it(scanloom, tmp_path, kind):
    ball = trimesh.creation.icosphere(2)
    (tmp_path / "assets").mkdir()
    part = new_stage(tmp_path / f"assets/part.{kind}", "Part")
    add_mesh(part, "/Part/Ball", ball.vertices, ball.faces).AddScaleOp().Set((1, 2, -3))
    part.Save()
    under = new_stage(tmp_path / f"under.{kind}")
    add_mesh(under, "/Root/Under").AddRotateZYXOp(UsdGeom.XformOp.PrecisionHalf).Set((10, 20, 30))
    under.Save()

    stage = new_stage(tmp_path / f"scan.{kind}")
    stage.GetRootLayer().subLayerPaths.append(f"under.{kind}")
    UsdGeom.SetStageMetersPerUnit(stage, 0.01)
    UsdGeom.SetStageUpAxis(stage, "Z")
    first, second, third, fourth = (UsdGeom.Xform.Define(stage, f"/Root/{name}") for name in "ABCD")
    first.GetPrim().GetReferences().AddReference(
        Sdf.Reference(f"assets/part.{kind}", customData={"a": Gf.Vec3d(1.5)})
    )
    first.GetPrim().GetReferences().AddInternalReference("/Root/C")
    first.AddTranslateOp(opSuffix="pivot").Set((1.5, 2, 3))
    first.AddRotateXYZOp().Set((10, 20, 30))
    first.AddTranslateOp(opSuffix="pivot", isInverseOp=True)
    second.GetPrim().GetPayloads().AddPayload(f"assets/part.{kind}", "/Part")
    second.GetPrim().SetInstanceable(True)
    second.AddTransformOp().Set(Gf.Matrix4d(Gf.Vec4d(2, 3, 4, 1)))
    second.AddOrientOp().Set(Gf.Quatf(0.8, 0, 0.6, 0))
    second.AddTranslateOp().Set((9, 0, 0), 5)
    variants = third.GetPrim().GetVariantSets().AddVariantSet("size")
    for name, scale in [("large", 7), ("small", 5)]:
        variants.AddVariant(name)
        variants.SetVariantSelection(name)
        with variants.GetVariantEditContext():
            add_mesh(stage, "/Root/C/Plate", SQUARE * scale)
    stage.CreateClassPrim("/Kind")
    add_mesh(stage, "/Kind/Tile", SQUARE - 20)
    fourth.GetPrim().GetInherits().AddInherit("/Kind")
    add_mesh(stage, "/Root/Hidden", SQUARE + 99).MakeInvisible()
    add_mesh(stage, "/Root/Off", SQUARE + 99).GetPrim().SetActive(False)

    expected = world_points(packaged(stage))[:, [0, 2, 1]] * [1, 1, -1]
    for name in (f"scan.{kind}", "scan.usdz"):
        mesh = as_ply(scanloom, tmp_path / name)
        assert len(mesh.vertices) == len(expected) == 2 * 162 + 4 * 4
        assert KDTree(mesh.vertices).query(expected)[0].max() < 1e-6
        balls = [piece for piece in mesh.split(repair=False) if len(piece.faces) == 320]
        assert [piece.volume > 0 for piece in balls] == [True, True]


@KINDS
def test_subsets_textures_and_indexed_coordinates_keep_their_colours(scanloom, tmp_path, kind):
    (tmp_path / "0").mkdir()
    (tmp_path / "0/a.png").write_bytes(halves())
    stage = new_stage(tmp_path / f"scan.{kind}")
    mesh = add_mesh(stage, "/Root/Mesh", faces=[(0, 1, 2), (0, 2, 3), (1, 2, 3)])
    uvs = UsdGeom.PrimvarsAPI(mesh).CreatePrimvar("mine", TYPES.TexCoord2fArray, "faceVarying")
    uvs.Set([(0.25, 0.5), (0.75, 0.5)])
    uvs.SetIndices([0] * 3 + [1] * 6)
    add_material(stage, "/Root/Photo", mesh.GetPrim(), file="0/a.png", shift=0.5)
    subset = UsdShade.MaterialBindingAPI(mesh).CreateMaterialBindSubset("Green", [2])
    add_material(stage, "/Root/Green", subset.GetPrim(), colour=(0, 0.2, 0))
    packaged(stage)
    (tmp_path / "0/a.png").unlink()
    found = face_colours_in_glb(scanloom, tmp_path / "scan.usdz")
    assert sorted(map(tuple, found)) == [BLUE, (0, 124, 0), RED]


@KINDS
def test_points_keep_their_display_colours(scanloom, tmp_path, kind):
    stage = new_stage(tmp_path / f"scan.{kind}")
    cloud = UsdGeom.Points.Define(stage, "/Root/Cloud")
    cloud.CreatePointsAttr(SQUARE)
    cloud.CreateDisplayColorPrimvar("vertex").Set([(1, 0, 0), (0, 0, 1), (0, 0.2, 0), (1, 0, 0)])
    stage.Save()
    seen = as_ply(scanloom, tmp_path / f"scan.{kind}")
    assert_near(seen.colors[:, :3], [RED, BLUE, (0, 124, 0), RED], 0)


def test_roomplans_own_package(scanloom, shared_sample):
    path = next(shared_sample("rooms/roomplan-house").rglob("*.usdz"))
    report, expected = scanloom.json("info", path), world_points(str(path))
    assert report["vertices"] == len(expected) and report["has_color"]
    assert_near([*report["bounds"].values()], [expected.min(0), expected.max(0)], 1e-5)
