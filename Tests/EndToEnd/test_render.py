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
    # A yellow vase shows through the doorway.
    assert yellow_pixels(render(demo / name, "--cutaway", "off")[0]) < yellow_pixels(pixels) / 3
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


@pytest.fixture
def plank(tmp_path):
    """2 m along x, 0.5 m along y and 1 m along z, around the origin."""
    trimesh.creation.box([2, 0.5, 1]).export(tmp_path / "plank.ply")
    return tmp_path / "plank.ply"


@pytest.mark.parametrize(
    ("options", "meters"),
    [
        (("--ortho",), [2, 0.5]),
        (("--ortho", "--top"), [2, 1]),
        (("--ortho", "--azimuth", 90), [1, 0.5]),
        (("--ortho", "--azimuth", 45, "--pixel-size", 0.02), [3 / np.sqrt(2), 0.5]),
    ],
)
def test_an_orthographic_picture_is_to_scale(render, plank, options, meters):
    pixels, picture = render(plank, "--background", "transparent", *options)
    cover = pixels[:130, :, 3] / 255
    size = np.array([cover[75].sum(), cover[:, 100].sum()]) * picture["pixel_size"]
    assert size == pytest.approx(meters, abs=picture["pixel_size"] / 2)


def test_the_scale_bar_has_a_round_length(render, plank):
    pixels, _ = render(plank, "--ortho", "--pixel-size", 0.0125, "--background", "white")
    # A quarter of the picture is 62.5 cm, so the bar is 50 cm. Its ends are its two ticks.
    ticks = np.flatnonzero(pixels[139, :, 0] < 100)[:2]
    assert ticks[1] - ticks[0] == 40


def test_a_section_marks_the_cut_at_its_true_size(scanloom, render, tmp_path):
    ball = tmp_path / "ball.ply"
    trimesh.creation.icosphere(4).apply_translation([5, 0, 0]).export(ball)
    for place in ("x=5.6", "-x=5.6", "y=-0.6"):
        pixels, picture = render(ball, "--section", place)
        red = np.flatnonzero(pixels[75, :, 0] > pixels[75, :, 1] + 60)
        assert (red[-1] - red[0]) * picture["pixel_size"] == pytest.approx(1.6, abs=0.04)
    result = scanloom.run("render", ball, "-o", tmp_path / "a.png", "--section", "x=1", status=1)
    assert "misses the model" in result.stderr and "from 4.00 to 6.00 m" in result.stderr
