import json
import shutil

import numpy as np
import pytest
import trimesh
from PIL import Image
from scipy.spatial import KDTree

FEW = ("--frames", "0:48:2")


@pytest.fixture(scope="module")
def recording(demo_run):
    return demo_run[0] / "recording"


def parts(path):
    return trimesh.load_scene(path, process=False).dump()


def kinds(path):
    return {part.visual.kind for part in parts(path)}


def triangle_count(path):
    return sum(len(part.faces) for part in parts(path))


def painted_points(path, count):
    """Points spread over a textured model, and their colours, as trimesh reads them."""
    points, colors, pieces = [], [], parts(path)
    area = sum(part.area for part in pieces)
    for part in pieces:
        share = int(count * part.area / area) + 1
        places, faces = trimesh.sample.sample_surface(part, share, seed=0)
        weights = trimesh.triangles.points_to_barycentric(part.triangles[faces], places)
        uvs = np.einsum("nc,ncd->nd", weights, part.visual.uv[part.faces[faces]])
        points.append(places)
        colors.append(part.visual.material.to_color(uvs)[:, :3])
    return np.concatenate(points), np.concatenate(colors).astype(int)


def median_color_error(path, demo_folder):
    seen = trimesh.load(demo_folder / "truth/seen.ply")
    points, colors = painted_points(path, 100_000)
    gaps, nearest = KDTree(seen.vertices).query(points, distance_upper_bound=0.01)
    is_close = np.isfinite(gaps)
    assert is_close.sum() > 1000
    return np.median(abs(colors[is_close] - seen.colors[nearest[is_close], :3]))


def test_the_demos_room_is_light_and_has_its_true_colors(demo_run):
    folder, report = demo_run
    assert kinds(folder / "room.glb") == {"texture"}
    assert report["triangles"] < 100_000
    assert median_color_error(folder / "room.glb", folder) <= 3


def test_each_output_gets_what_its_format_holds(scanloom, recording, tmp_path):
    glb, obj, ply, alone = (tmp_path / name for name in ("a.glb", "a.obj", "a.ply", "b.ply"))
    report = scanloom.json("reconstruct", recording, *FEW, "-o", glb, "-o", obj, "-o", ply)
    assert report["warnings"] == []
    assert {"drift", "extract", "fill", "simplify", "paint"} <= set(report["seconds"])
    assert (kinds(glb), kinds(obj), kinds(ply)) == ({"texture"}, {"texture"}, {"vertex"})
    assert triangle_count(glb) == report["triangles"] < triangle_count(ply) / 5
    assert "texture" not in scanloom.json("reconstruct", recording, *FEW, "-o", alone)
    assert alone.read_bytes() == ply.read_bytes()


@pytest.mark.parametrize("color", ["vertex", "none"])
def test_other_colorings_are_not_simplified(scanloom, recording, tmp_path, color):
    glb = tmp_path / "a.glb"
    report = scanloom.json("reconstruct", recording, *FEW, "-o", glb, "--color", color)
    assert not {"simplify", "paint"} & set(report["seconds"])
    assert (b"COLOR_0" in glb.read_bytes()) == (color == "vertex")


def test_limits_on_triangles_and_texels_are_kept(scanloom, recording, tmp_path):
    glb, ply = tmp_path / "a.glb", tmp_path / "a.ply"
    limits = ("--max-triangles", 3000, "--texture-size", 1024)
    report = scanloom.json("reconstruct", recording, *FEW, "-o", glb, "-o", ply, *limits)
    assert 2900 <= triangle_count(glb) <= 3000
    assert 2900 <= triangle_count(ply) <= 3000
    assert 0.7 < np.prod(report["texture"]["pages"], axis=1).sum() / 1024**2 <= 1.05


def test_a_given_unwelded_mesh_is_textured_as_it_is(scanloom, demo_run, recording, tmp_path):
    mesh = trimesh.load_mesh(demo_run[0] / "truth/surface.ply", process=False)
    mesh.unmerge_vertices()
    trimesh.Trimesh(mesh.vertices, mesh.faces, process=False).export(tmp_path / "given.ply")
    words = ("--mesh", tmp_path / "given.ply", "-o", tmp_path / "a.glb", "--texture-size", 2048)
    assert scanloom.json("reconstruct", recording, *words)["triangles"] == len(mesh.faces)
    assert median_color_error(tmp_path / "a.glb", demo_run[0]) <= 3


def test_a_mesh_elsewhere_or_a_cloud_is_refused_by_name(scanloom, demo_run, recording, tmp_path):
    trimesh.creation.box().apply_translation([300, 0, 0]).export(tmp_path / "far.obj")
    cases = {tmp_path / "far.obj": "nowhere near", demo_run[0] / "cloud.ply": "point cloud"}
    for file, cause in cases.items():
        words = ("--mesh", file, "-o", tmp_path / "a.glb")
        message = scanloom.run("reconstruct", recording, *FEW, *words, status=1).stderr
        assert file.name in message
        assert cause in message
    assert not (tmp_path / "a.glb").exists()


def test_without_photographs_the_model_is_untextured(scanloom, recording, tmp_path):
    bare = shutil.copytree(recording, tmp_path / "bare", ignore=shutil.ignore_patterns("*.jpg"))
    report = scanloom.json("reconstruct", bare, *FEW, "-o", tmp_path / "a.glb")
    assert any("no photographs" in warning for warning in report["warnings"])
    assert "texture" not in report
    assert triangle_count(tmp_path / "a.glb") > 100


def test_arkits_own_mesh_is_textured(scanloom, shared_sample, tmp_path):
    chair = shared_sample("recordings/3dscanner-chair")
    words = ("--mesh", chair / "export.obj", "-o", tmp_path / "a.glb")
    report = scanloom.json("reconstruct", chair, *words)
    assert (report["triangles"], report["warnings"]) == (18160, [])
    assert painted_points(tmp_path / "a.glb", 5000)[1].std() > 30


def test_black_and_white_photographs_get_one_warning(scanloom, demo_run, recording, tmp_path):
    spoilt = shutil.copytree(recording, tmp_path / "spoilt")
    for number, color in {8: "black", 16: "black", 24: "white"}.items():
        path = spoilt / f"frame_{number:05}.jpg"
        Image.new("RGB", (768, 576), color).save(path)
    (warning,) = scanloom.json("reconstruct", spoilt, *FEW, "-o", tmp_path / "a.glb")["warnings"]
    assert "3 of 12 photographs (2 black, 1 blown out)" in warning
    # Filled surface, and what only those three show, costs a few levels.
    assert median_color_error(tmp_path / "a.glb", demo_run[0]) <= 5


def photographed_rays(scan, number):
    """A 3D Scanner App frame at 768x576: its eye, and some trusted rays, depths and colours."""
    meta = json.loads((scan / f"frame_{number:05}.json").read_text())
    pose = np.reshape(meta["cameraPoseARFrame"], (4, 4)) @ np.diag([1, -1, -1, 1])
    depth, confidence = (
        np.asarray(Image.open(scan / f"{kind}_{number:05}.png")) for kind in ("depth", "conf")
    )
    photograph = Image.open(scan / f"frame_{number:05}.jpg").resize(
        (768, 576), Image.Resampling.BOX
    )
    v, u = np.nonzero((confidence == 2) & (depth < 5000))
    pixels = np.stack([(u + 0.5) * 7.5 - 0.5, (v + 0.5) * 7.5 - 0.5, np.ones(len(u))], 1)
    rays = pixels @ np.linalg.inv(np.reshape(meta["intrinsics"], (3, 3))).T @ pose[:3, :3].T
    colors = np.asarray(photograph)[3 * v + 1, 3 * u + 1]
    return pose[:3, 3], rays[::3], depth[v, u][::3] / 1000, colors[::3]


def left_out_psnr(model, scan, numbers):
    """Colour PSNR against these frames, wherever the model is within 3 cm of their depth."""
    views = [photographed_rays(scan, number) for number in numbers]
    errors = [[] for _ in views]
    for part in parts(model):
        places, faces = trimesh.sample.sample_surface(part, int(2000 * part.area), seed=0)
        tree, page = KDTree(places), np.asarray(part.visual.material.baseColorTexture)
        for (eye, rays, depths, colors), squares in zip(views, errors, strict=True):
            gaps, nearest = tree.query(eye + rays * depths[:, None], 4, distance_upper_bound=0.08)
            ray, rank = np.nonzero(np.isfinite(gaps))
            face = faces[nearest[ray, rank]]
            corners, normals = part.triangles[face], part.face_normals[face]
            reach = ((corners[:, 0] - eye) * normals).sum(1) / (rays[ray] * normals).sum(1)
            hits = eye + rays[ray] * reach[:, None]
            weights = trimesh.triangles.points_to_barycentric(corners, hits)
            (met,) = np.nonzero((weights >= 0).all(1) & (abs(reach - depths[ray]) < 0.03))
            met = met[np.unique(ray[met], return_index=True)[1]]
            u, v = np.einsum("nc,ncd->dn", weights[met], part.visual.uv[part.faces[face[met]]])
            painted = page[((1 - v) * page.shape[0]).astype(int), (u * page.shape[1]).astype(int)]
            squares.append((painted[:, :3].astype(int) - colors[ray[met]]) ** 2)
    return np.mean([10 * np.log10(255**2 / np.concatenate(own).mean()) for own in errors])


def test_a_real_corridor_matches_the_photographs_left_out(scanloom, shared_sample, tmp_path):
    corridor, left_out = shared_sample("recordings/3dscanner-corridor"), range(6, 186, 12)
    patterns = shutil.ignore_patterns(*(f"*_{number:05}.*" for number in left_out))
    kept = shutil.copytree(corridor, tmp_path / "kept", ignore=patterns)
    assert scanloom.json("reconstruct", kept, "-o", tmp_path / "a.glb")["warnings"] == []
    assert left_out_psnr(tmp_path / "a.glb", corridor, left_out) > 27.3
