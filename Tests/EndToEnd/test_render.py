import numpy as np
import pytest
import trimesh
from PIL import Image


@pytest.fixture
def render(scanloom, tmp_path):
    def draw(model, *options):
        path = tmp_path / "picture.png"
        report = scanloom.json("render", model, "-o", path, "--size", "200x150", *options)
        return np.asarray(Image.open(path).convert("RGBA")).astype(int), report["picture"]

    return draw


@pytest.fixture
def cube(tmp_path):
    """Each corner's colour is its position: red grows with x, green with y and blue with z."""
    mesh = trimesh.creation.box()
    mesh.visual.vertex_colors = np.uint8((mesh.vertices + 0.5) * 255)
    mesh.export(tmp_path / "cube.ply")
    return tmp_path / "cube.ply"


@pytest.mark.parametrize(
    ("options", "color"),
    [
        (("--azimuth", 0, "--elevation", 0), [128, 128, 255]),
        (("--azimuth", -90, "--elevation", 0), [0, 128, 128]),
        (("--top",), [128, 255, 128]),
        (("--top", "--up", "-z"), [128, 128, 0]),
        (("--eye", "0,0,0", "--target", "0,-1,0"), [128, 0, 128]),
    ],
)
def test_looks_at_the_side_asked_for(render, cube, options, color):
    pixels, picture = render(cube, *options)
    assert pixels.shape == (150, 200, 4)
    assert pixels[75, 100, :3] == pytest.approx(color, abs=4)
    assert not picture["cutaway"]


def test_fills_the_picture_on_the_background_asked_for(render, cube):
    assert list(render(cube, "--background", "#102030")[0][0, 0]) == [16, 32, 48, 255]
    rows, columns = np.nonzero(render(cube, "--background", "transparent")[0][..., 3])
    assert 0 < rows.min() < 9 and 140 < rows.max() < 149
    assert columns.min() == pytest.approx(199 - columns.max(), abs=2)


def test_shows_a_texture_the_right_way_up(render, tmp_path):
    page = np.zeros((32, 32, 3), np.uint8)
    page[:16, :16], page[16:] = (255, 0, 0), (0, 0, 255)
    corners = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
    material = trimesh.visual.material.PBRMaterial(baseColorTexture=Image.fromarray(page))
    visual = trimesh.visual.TextureVisuals(uv=corners[:, :2], material=material)
    trimesh.Trimesh(corners, [[0, 1, 2], [0, 2, 3]], visual=visual).export(tmp_path / "sign.glb")
    pixels, _ = render(tmp_path / "sign.glb", "--azimuth", 0, "--elevation", 0)
    seen = pixels[[40, 40, 110], [70, 130, 100], :3]
    assert seen.tolist() == [[255, 0, 0], [0, 0, 0], [0, 0, 255]]


@pytest.mark.parametrize("name", ["room.glb", "cloud.ply"])
def test_the_demo_is_a_dolls_house_that_shows_the_armchair(render, demo, name):
    def yellow_pixels(pixels):
        return (pixels[..., 1] > pixels[..., 2] + 75).sum()

    pixels, picture = render(demo / name)
    assert picture["cutaway"] and picture["style"] == "color"
    assert picture["eye"][0] > 5 and picture["eye"][2] > 4.2, "it faces the furnished walls"
    assert yellow_pixels(pixels) > 100
    assert yellow_pixels(render(demo / name, "--cutaway", "off")[0]) < 20
    assert yellow_pixels(render(demo / name, "--style", "shaded")[0]) == 0


@pytest.mark.parametrize(
    ("options", "status", "phrase"),
    [
        (("-o", "picture.gif"), 2, ".png"),
        (("-o", "a.png", "--size", "0x10"), 2, "--size"),
        (("-o", "a.png", "--target", "0,0,0"), 2, "needs --eye"),
        (("-o", "a.png", "--eye", "1,1,1", "--top"), 2, "together"),
        (("-o", "a.png", "--eye", "1,1,1", "--target", "1,1,1"), 2, "must differ"),
        (("-o", "a.png", "--eye", "1e300,0,0"), 1, "near the model"),
        (("-o", "a.jpg", "--background", "transparent"), 2, "transparent"),
        (("-o", "missing/a.png"), 1, "create its folder"),
    ],
)
def test_bad_requests_are_explained(scanloom, cube, tmp_path, options, status, phrase):
    assert phrase in scanloom.run("render", cube, *options, status=status, cwd=tmp_path).stderr
    assert list(tmp_path.iterdir()) == [cube]
