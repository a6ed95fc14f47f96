"""`filter`, `mesh` and `compare`, checked with trimesh and Open3D."""

import re

import numpy as np
import open3d as o3d
import pytest
import trimesh


def sphere_points(count):
    points = np.random.default_rng(0).normal(size=(count, 3))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def save(path, points):
    np.savetxt(path, points, fmt="%.12g")
    return path


def distances(mesh, points):
    scene = o3d.t.geometry.RaycastingScene()
    scene.add_triangles(np.float32(mesh.vertices), np.uint32(mesh.faces))
    return scene.compute_distance(np.float32(points)).numpy()


@pytest.fixture
def sphere(tmp_path):
    return save(tmp_path / "sphere.xyz", sphere_points(5000))


def test_mesh_prints_its_scales_and_meshes_alike_at_any_scale(scanloom, tmp_path):
    counts = []
    for scale in (0.01, 1, 100):
        cloud = save(tmp_path / "cloud.xyz", sphere_points(5000) * scale)
        result = scanloom.run("mesh", cloud, "-o", tmp_path / "mesh.glb")
        assert "no normals" in result.stderr
        assert all(word in result.stdout for word in ("spacing", "outward", "depth 6", "cells of"))
        mesh = trimesh.load_mesh(tmp_path / "mesh.glb")
        assert mesh.volume == pytest.approx(4 / 3 * np.pi * scale**3, rel=0.005)
        counts.append(len(mesh.faces))
    assert max(counts) < 1.01 * min(counts)


def test_a_dome_stays_open_unless_it_is_to_be_printed(scanloom, tmp_path):
    points = sphere_points(8000)
    dome = save(tmp_path / "dome.xyz", points[points[:, 1] > 0])
    scanloom.run("mesh", dome, "-o", tmp_path / "open.ply")
    assert trimesh.load_mesh(tmp_path / "open.ply").area == pytest.approx(2 * np.pi, rel=0.05)
    scanloom.run("mesh", dome, "-o", tmp_path / "closed.stl", "--watertight")
    assert trimesh.load_mesh(tmp_path / "closed.stl").is_volume


def test_survey_coordinates_keep_their_millimetres(scanloom, tmp_path):
    centre = np.array([612345.678, 5432109.876, 250.0])
    cloud = save(tmp_path / "site.xyz", sphere_points(20000) + centre)
    scanloom.run("mesh", cloud, "-o", tmp_path / "site.ply", "--viewpoint", "612345.7,5432110,250")
    mesh = trimesh.load_mesh(tmp_path / "site.ply").apply_translation(-centre)
    assert abs(np.linalg.norm(mesh.vertices, axis=1) - 1).mean() < 0.001
    assert mesh.volume < 0


def test_filter_crops_thins_cleans_and_adds_normals(scanloom, tmp_path):
    cloud = save(tmp_path / "cloud.xyz", np.vstack([sphere_points(20000), [[0, 3, 0], [2, 2, 2]]]))
    output = tmp_path / "clean.ply"
    for outliers in (["--outliers"], ["--outlier-radius", 0.2]):
        steps = ["--crop", "-9,0,-9,9,9,9", "--voxel", 0.05, "--normals", *outliers]
        report = scanloom.json("filter", cloud, "-o", output, *steps)
        result = o3d.io.read_point_cloud(str(output))
        points, normals = np.asarray(result.points), np.asarray(result.normals)
        assert 2500 < len(points) == report["vertices"] < 3800
        assert points[:, 1].min() >= 0
        assert abs(np.linalg.norm(points, axis=1) - 1).max() < 0.001
        assert (points * normals).sum(axis=1).min() > 0.98


def test_compare_measures_both_ways_and_colours_by_error(scanloom, tmp_path):
    inner, outer, colored = (tmp_path / name for name in ("a.ply", "b.stl", "error.ply"))
    trimesh.creation.icosphere(4, 1.0).export(inner)
    trimesh.creation.icosphere(4, 1.02).export(outer)
    report = scanloom.json("compare", inner, outer, "--threshold", 0.01, "-o", colored)
    assert report["a_to_b"]["mean"] == pytest.approx(0.02, rel=0.01)
    assert report["b_to_a"]["max"] == pytest.approx(0.02, rel=0.01)
    assert report["f_score"] == 0
    assert abs(trimesh.load_mesh(colored).visual.vertex_colors[:, :3] - [215, 30, 30.0]).max() < 3
    assert "F-score 1.0000" in scanloom.run("compare", inner, outer, "--threshold", 0.021).stdout


@pytest.mark.parametrize(
    ("rows", "cause"),
    [("1 2 3\n", "too few"), ("1 2 3\n" * 50, "one place"), ("0 0 0\n1 1 1\n2 2 2\n", "one line")],
)
def test_a_cloud_without_a_surface_is_named(scanloom, tmp_path, rows, cause):
    (tmp_path / "bad.xyz").write_text(rows)
    result = scanloom.run("mesh", tmp_path / "bad.xyz", "-o", tmp_path / "mesh.ply", status=1)
    assert "bad.xyz" in result.stderr
    assert cause in result.stderr
    assert not (tmp_path / "mesh.ply").exists()


@pytest.mark.parametrize(
    "words",
    [
        "mesh --depth 12",
        "mesh --trim 1",
        "mesh --trim 0.1 --watertight",
        "mesh --viewpoint 0,0,0 --facing in",
        "filter --crop 1,2,3",
        "filter --voxel -1",
    ],
)
def test_bad_options_are_usage_errors(scanloom, sphere, tmp_path, words):
    command, option, *rest = words.split()
    result = scanloom.run(command, sphere, "-o", tmp_path / "out.ply", option, *rest, status=2)
    assert option in result.stderr


def test_the_bunny_matches_its_own_triangles(scanloom, shared_sample, tmp_path):
    bunny = shared_sample("clouds/stanford_bunny_zipper.ply")
    scanloom.run("mesh", bunny, "-o", tmp_path / "bunny.ply", "--watertight")
    mesh = trimesh.load_mesh(tmp_path / "bunny.ply")
    assert mesh.is_volume
    assert mesh.euler_number == 2
    assert distances(mesh, trimesh.load_mesh(bunny).triangles_center).mean() < 0.0001


@pytest.mark.parametrize(
    ("name", "gap"), [("scenex_iphone_corner.ply", 0.02), ("pcl_room_scan1.pcd", 0.05)]
)
def test_clumped_and_uneven_scans_are_covered(scanloom, shared_sample, tmp_path, name, gap):
    cloud, points, output = shared_sample(f"clouds/{name}"), tmp_path / "p.xyz", tmp_path / "m.ply"
    scanloom.run("convert", cloud, "-o", points)
    assert scanloom.json("mesh", cloud, "-o", output)["facing"] == "in"
    gaps = distances(trimesh.load_mesh(output), np.loadtxt(points)[:, :3])
    assert (gaps < gap).mean() > 0.9


@pytest.mark.parametrize("words", ["filter --normals", "mesh", "mesh --method alpha"])
def test_work_beyond_the_memory_limit_is_refused_with_a_voxel_size_that_fits(
    scanloom, tmp_path, words
):
    cloud, output = tmp_path / "dense.ply", tmp_path / "out.ply"
    trimesh.PointCloud(sphere_points(400_000)).export(cloud)
    command, *options = words.split()
    job = [command, cloud, "-o", output, *options, "--max-memory", "110M"]
    refusal = scanloom.run(*job, status=1).stderr
    assert "dense.ply" in refusal
    assert not output.exists()
    voxel = re.search(r"a voxel size of (\S+) m would fit", refusal)
    assert voxel
    assert scanloom.json(*job, "--voxel", voxel[1])["vertices"] > 10_000
    assert "do not fit in 1 MB" in scanloom.run(*job[:-1], "1M", status=1).stderr
