"""`convert`, with trimesh, Open3D and laspy on the other side of each file."""

import laspy
import numpy as np
import open3d as o3d
import pytest
import trimesh

SURVEY = np.array([665171.0, 5648340.0, 233.0])


@pytest.fixture(scope="module")
def ball(tmp_path_factory):
    """A coloured mesh, and the PLY that trimesh makes of it."""
    mesh = trimesh.creation.icosphere(3).apply_scale((1, 2, 3))
    mesh.visual.vertex_colors = np.random.default_rng(0).integers(0, 256, (len(mesh.vertices), 3))
    path = tmp_path_factory.mktemp("ball") / "ball.ply"
    mesh.export(path, vertex_normal=True)
    return mesh, path


def convert(scanloom, source, folder, spec):
    """`spec` is an extension, and an encoding after it if the usual one will not do."""
    suffix, _, encoding = spec.partition(" ")
    path = folder / f"out.{suffix}"
    scanloom.run("convert", source, "-o", path, "--encoding", encoding or "binary")
    return path


def assert_close(actual, expected, tolerance=1e-6):
    np.testing.assert_allclose(np.asarray(actual), expected, rtol=0, atol=tolerance)


@pytest.mark.parametrize(
    "spec", ["ply", "ply ascii", "ply big-endian", "obj", "off", "stl", "stl ascii", "glb", "gltf"]
)
def test_trimesh_and_open3d_open_our_meshes(scanloom, ball, tmp_path, spec):
    mesh, source = ball
    path = convert(scanloom, source, tmp_path, spec)
    [theirs] = trimesh.load_scene(path, process=False).geometry.values()
    assert_close(theirs.triangles, mesh.triangles)
    other = o3d.io.read_triangle_mesh(str(path))
    assert_close(np.asarray(other.vertices)[np.asarray(other.triangles)], mesh.triangles)
    colors = mesh.visual.vertex_colors[:, :3]
    if spec.startswith(("ply", "obj")):
        assert_close(theirs.visual.vertex_colors[:, :3][theirs.faces], colors[mesh.faces], 0)
    elif spec == "off":
        assert_close(other.vertex_colors, colors / 255)
    elif spec.startswith("gl"):
        linear = theirs.visual.vertex_attributes["color"][:, :3] / 65535
        encoded = np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)
        assert_close(encoded * 255, colors, 0.1)


@pytest.mark.parametrize("spec", ["pcd", "pcd ascii", "pcd compressed", "ply", "pts", "xyz"])
def test_open3d_opens_our_clouds(scanloom, ball, tmp_path, spec):
    mesh, source = ball
    cloud = o3d.io.read_point_cloud(str(convert(scanloom, source, tmp_path, spec)))
    assert_close(cloud.points, mesh.vertices)
    if spec != "xyz":
        assert_close(cloud.colors, mesh.visual.vertex_colors[:, :3] / 255)
    if spec not in ("xyz", "pts"):
        assert_close(cloud.normals, mesh.vertex_normals)


@pytest.mark.parametrize(
    ("suffix", "options"),
    [
        ("pcd", {}),
        ("pcd", {"write_ascii": True}),
        ("pcd", {"compressed": True}),
        ("ply", {}),
        ("ply", {"write_ascii": True}),
        ("pts", {}),
        ("xyzrgb", {}),
    ],
)
def test_we_open_the_clouds_of_open3d(scanloom, ball, tmp_path, suffix, options):
    mesh, source = ball
    path = tmp_path / f"theirs.{suffix}"
    o3d.io.write_point_cloud(str(path), o3d.io.read_point_cloud(str(source)), **options)
    table = np.loadtxt(convert(scanloom, path, tmp_path, "csv"), delimiter=",", skiprows=1)
    assert_close(table[:, :3], mesh.vertices, 1e-5)
    assert_close(table[:, 3:6], mesh.visual.vertex_colors[:, :3], 0)


@pytest.mark.parametrize("point_format", range(11))
def test_las_keeps_survey_millimetres_both_ways(scanloom, tmp_path, point_format):
    random = np.random.default_rng(point_format)
    points = SURVEY + random.integers(0, 500_000, (50, 3)) / 1000
    colors = random.integers(0, 256, (50, 3)) * 257
    header = laspy.LasHeader(point_format=point_format)
    header.offsets, header.scales = SURVEY, [0.001] * 3
    theirs = laspy.LasData(header)
    theirs.x, theirs.y, theirs.z = points.T
    has_color = "red" in header.point_format.dimension_names
    if has_color:
        theirs.red, theirs.green, theirs.blue = colors.T
    theirs.write(tmp_path / "theirs.las")
    ours = laspy.read(convert(scanloom, tmp_path / "theirs.las", tmp_path, "las"))
    assert_close(ours.xyz, points, 5e-5)
    assert_close([ours.header.mins, ours.header.maxs], [ours.xyz.min(0), ours.xyz.max(0)])
    if has_color:
        assert_close(np.column_stack([ours.red, ours.green, ours.blue]), colors, 0)


@pytest.mark.parametrize("spec", ["ply", "ply ascii", "pcd", "pcd ascii", "glb"])
def test_others_see_survey_millimetres(scanloom, tmp_path, spec):
    points = SURVEY + np.random.default_rng(0).integers(0, 90_000, (50, 3)) / 1000
    np.savetxt(tmp_path / "survey.xyz", points, fmt="%.3f")
    path = convert(scanloom, tmp_path / "survey.xyz", tmp_path, spec)
    if spec == "glb":
        seen = trimesh.load_scene(path).dump()[0].vertices
    else:
        seen = o3d.t.io.read_point_cloud(str(path)).point.positions.numpy()
    assert_close(seen, points, 1e-5)


def test_scale_and_max_triangles_apply_to_every_output(scanloom, ball, tmp_path):
    outputs = [tmp_path / "a.stl", tmp_path / "a.off"]
    options = ["--scale", 1000, "--max-triangles", 300, "-o", outputs[0], "-o", outputs[1]]
    report = scanloom.json("convert", ball[1], *options)
    assert 280 <= report["triangles"] <= 300
    assert "colours" in report["warnings"][0]
    for path in outputs:
        mesh = trimesh.load_mesh(path)
        assert len(mesh.faces) == report["triangles"]
        np.testing.assert_allclose(mesh.extents, [2000, 4000, 6000], rtol=0.05)


def test_bad_outputs_fail_before_anything_is_read_or_written(scanloom, tmp_path):
    start = ["convert", tmp_path / "absent.ply", "-o", tmp_path / "good.ply", "-o"]
    assert "'.fbx' is not a known" in scanloom.run(*start, "a.fbx", status=2).stderr
    assert "create its folder" in scanloom.run(*start, tmp_path / "no/a.ply", status=1).stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("suffix", ["usdz", "stl"])
def test_a_cloud_is_refused_where_a_surface_is_needed(scanloom, tmp_path, suffix):
    (tmp_path / "a.xyz").write_text("1 2 3\n")
    outputs = ["-o", tmp_path / "a.ply", "-o", tmp_path / f"a.{suffix}"]
    result = scanloom.run("convert", tmp_path / "a.xyz", *outputs, status=1)
    assert "needs a surface" in result.stderr and "scanloom mesh" in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["a.xyz"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "x,y,z,intensity\n1,2,3,4\n"),
        ("a.pcd", "FIELDS x y z intensity\nPOINTS 1\nDATA ascii\n1 2 3 4\n"),
        (
            "a.ply",
            (
                "ply\nformat ascii 1.0\nelement vertex 1\nproperty float intensity\nproperty float x\n"
                "property float y\nproperty float z\nend_header\n4 1 2 3\n"
            ),
        ),
    ],
)
def test_values_that_are_not_carried_over_are_named(scanloom, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    [warning] = scanloom.json("convert", tmp_path / name, "-o", tmp_path / "b.xyz")["warnings"]
    assert warning.endswith("no place for: intensity")
    assert (tmp_path / "b.xyz").read_text() == "1 2 3\n"
