"""The page of a cloud or mesh."""

import numpy as np
import pytest
import trimesh
from browsing import (
    BLUE,
    CYAN,
    FLOOR,
    GREEN,
    MAGENTA,
    PHONE,
    RED,
    block,
    changed,
    panel,
    room_mesh,
    where,
)
from PIL import Image

# A screen, from the wall at z 3 to within a metre of the other, and a small green box.
THINGS = (block([0.95, 0, 1], [1.1, 1, 3], RED), block([2, 0, 0.4], [2.4, 0.3, 0.8], GREEN))


def bench():
    mesh = trimesh.creation.box([0.8, 0.5, 0.4])
    mesh.visual.vertex_colors = CYAN
    return mesh.apply_translation([7, 3, -2])


@pytest.fixture(scope="module")
def pages(scanloom, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    room = room_mesh(*THINGS)
    room.export(folder / "room.ply")
    bench().export(folder / "bench.glb")
    points, faces = trimesh.sample.sample_surface(room, 40_000, seed=1)
    colors = room.visual.vertex_colors[room.faces[faces, 0]]
    trimesh.PointCloud(points, colors).export(folder / "cloud.ply")
    for name in ("room", "cloud"):
        scanloom.run("view", folder / f"{name}.ply", "-o", folder / f"{name}.html")
    furnished = ("-o", folder / "furnished.html", "--place", folder / "bench.glb")
    scanloom.run("view", folder / "room.ply", *furnished)
    return folder


def test_a_scan_without_a_floor_is_shown_plain_and_says_why(scanloom, browse, tmp_path):
    ball = trimesh.creation.icosphere(3, radius=0.3)
    ball.visual.vertex_colors = RED
    ball.export(tmp_path / "ball.ply")
    said = scanloom.run("view", tmp_path / "ball.ply", "-o", tmp_path / "page.html").stdout
    assert "Showing the plain model" in said and "no floor" in said
    viewer = browse(tmp_path / "page.html")
    assert viewer.number("summary") == pytest.approx([60, 60, 60], abs=1)
    assert not any(viewer.control(name).count() for name in ("Walk", "Plan", "Paint", "Empty room"))
    viewer.click("Top", "Measure")
    radius = np.sqrt(where(viewer.picture(), RED).sum() / np.pi)
    viewer.tap(*(viewer.find(RED) + (share * radius, 0) for share in (-0.5, 0.5)))
    assert viewer.number("measurements") == pytest.approx([0.3], abs=0.01)
    viewer.click("Furnish")
    assert "cannot be moved" in viewer.page.inner_text("#sheet")
    viewer.click("Box")
    bounds = viewer.saved_bounds()
    assert bounds["ball.ply"] == pytest.approx(ball.bounds, abs=1e-3)
    assert bounds["Box"][0, :2] == pytest.approx([0.4, -0.3], abs=0.01)


@pytest.mark.parametrize("name", ["room", "cloud"])
def test_the_dolls_house_and_top_view_open_the_room(browse, pages, name):
    viewer = browse(pages / f"{name}.html")
    for view in ("Top", "3D"):
        viewer.click(view)
        picture = viewer.picture()
        assert not where(picture, MAGENTA).any()
        assert where(picture, FLOOR).mean() > 0.05
        assert where(picture, GREEN).any()
    viewer.click("Menu", "Doll’s house")
    assert where(viewer.picture(), MAGENTA).mean() > 0.05


def test_orbit_pan_zoom_and_reset(browse, pages):
    viewer = browse(pages / "room.html")
    start = viewer.picture()
    viewer.drag((200, 200), (230, 200))
    assert changed(start, viewer.picture()) > 0.03
    viewer.click("Views", "Reset the view")
    assert changed(start, viewer.picture()) == 0
    viewer.click("Top")
    mark, area = viewer.find(GREEN), where(viewer.picture(), FLOOR).sum()
    viewer.drag((200, 200), (180, 190), button="right")
    assert viewer.find(GREEN) - mark == pytest.approx([-20, -10], abs=1)
    viewer.scroll(np.log(2) / 0.0015)
    assert where(viewer.picture(), FLOOR).sum() == pytest.approx(area / 4, rel=0.08)


def test_colouring_and_wireframe(browse, pages):
    viewer = browse(pages / "room.html")
    photo = viewer.picture()
    floor, high = where(photo, FLOOR), where(photo, RED)
    viewer.click("Menu")
    viewer.click("Wireframe")
    assert 0.002 < changed(photo, viewer.picture()) < 0.1
    viewer.click("Wireframe")
    viewer.click("Normal")
    assert np.median(viewer.picture()[floor], axis=0) == pytest.approx([128, 255, 128], abs=2)
    viewer.click("Height")
    picture = viewer.picture()
    assert picture[floor].mean(axis=0).argmax() == 2
    assert picture[high][:, 1].max() > 2 * picture[floor][:, 1].mean()
    viewer.click("Clay")
    assert np.ptp(viewer.picture()[high], axis=-1).max() < 20


def test_point_size(browse, pages):
    viewer = browse(pages / "cloud.html")
    covered = where(viewer.picture(), FLOOR).sum()
    viewer.click("Menu")
    viewer.set("point-size", 0.3)
    assert where(viewer.picture(), FLOOR).sum() < covered / 2


def test_a_texture_shows_the_right_way_up_and_is_saved(scanloom, browse, tmp_path):
    image = Image.new("RGB", (64, 64), BLUE)
    image.paste(RED, (0, 0, 32, 32))
    mesh = panel([0, 0, 0], [1, 0, 0], [0, 1, 0], RED)
    mesh.visual = trimesh.visual.TextureVisuals(uv=mesh.vertices[:, :2], image=image)
    mesh.visual.material = trimesh.visual.material.PBRMaterial(baseColorTexture=image)
    mesh.export(tmp_path / "poster.glb")
    scanloom.run("view", tmp_path / "poster.glb", "-o", tmp_path / "page.html")
    viewer = browse(tmp_path / "page.html")
    assert (viewer.find(RED) < viewer.find(BLUE) - 30).all()
    viewer.drop("copy.glb", (tmp_path / "poster.glb").read_bytes())
    saved = list(viewer.save().geometry.values())
    assert len(saved) == 2
    for part in saved:
        assert part.visual.material.baseColorTexture.getpixel((5, 5))[:3] == RED
        assert part.visual.uv == pytest.approx(part.vertices[:, :2], abs=1e-3)


@pytest.mark.parametrize("name", ["room", "cloud"])
def test_walking_stops_at_walls(browse, pages, name):
    viewer = browse(pages / f"{name}.html")
    viewer.click("Walk")
    assert where(viewer.picture(), MAGENTA).any()
    places = []
    for _ in range(6):
        viewer.scroll(-2000)
        places.append(viewer.feet()[[0, 2]])
        viewer.drag((300, 200), (700, 200))
    for x, z in places:
        assert 0.15 < x < 3.85 and 0.15 < z < 2.85
        assert abs(x - 1.025) > 0.2 or z < 1
    assert np.ptp(places, axis=0).min() > 1


def test_a_held_key_walks_and_a_screen_stops_the_walker(browse, pages):
    viewer = browse(pages / "cloud.html")
    viewer.click("Walk")
    viewer.tap(viewer.on_plan((2.5, 2), drawing="minimap"))
    viewer.face((-1, 0))
    start = viewer.feet()
    viewer.page.keyboard.down("w")
    viewer.page.wait_for_function(
        "() => /x 1\\./.test(document.getElementById('place').textContent)"
    )
    viewer.page.keyboard.up("w")
    viewer.scroll(-600)
    assert viewer.feet() == pytest.approx([1.3, 0, start[2]], abs=0.12)


def test_given_furniture_stands_on_free_floor_and_keeps_its_proportions(browse, pages):
    viewer = browse(pages / "furnished.html")
    assert viewer.page.is_disabled("#undo")
    viewer.click("Top")
    viewer.tap(viewer.find(CYAN))
    assert not viewer.page.is_visible("#clash")
    viewer.page.get_by_role("spinbutton", name="Height").fill("100")
    viewer.set("turn", 90)
    low, high = viewer.saved_bounds()["bench.glb"]
    assert [low[1], *sorted(high - low)] == pytest.approx([0, 0.8, 1, 1.6], abs=0.01)
    viewer.click("Furnish", "bench.glb", "Copy", "Furnish", "Remove bench.glb")
    assert where(viewer.picture(), CYAN).any()
    viewer.click("Remove bench.glb")
    assert not where(viewer.picture(), CYAN).any()


@pytest.mark.parametrize("kind", ["glb", "obj", "ply", "stl", "stl_ascii"])
def test_a_dropped_model_in_millimetres_stands_where_it_fell(browse, pages, kind):
    viewer = browse(pages / "room.html")
    viewer.click("Plan")
    scene = trimesh.Scene(bench()).scaled(1000)
    data = (scene if kind == "glb" else scene.to_mesh()).export(file_type=kind)
    name = f"bench.{kind[:3]}"
    viewer.drop(name, data.encode() if isinstance(data, str) else data, viewer.on_plan((3, 2)))
    low, high = viewer.saved_bounds()[name]
    assert sorted(high - low) == pytest.approx([0.4, 0.5, 0.8], abs=1e-3)
    assert (low + high) / 2 == pytest.approx([3, 0.25, 2], abs=0.02)


def test_a_gltf_is_chosen_together_with_its_buffers(browse, pages, tmp_path):
    files = trimesh.Scene(bench()).export(file_type="gltf")
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    viewer = browse(pages / "room.html")
    viewer.page.set_input_files("#chooser", [tmp_path / name for name in files])
    viewer.page.wait_for_selector("#piece-name")
    assert where(viewer.picture(), CYAN).mean() > 0.002
    assert not viewer.page.is_visible("#message")


def test_a_bad_dropped_file_gets_a_plain_message(browse, pages):
    viewer = browse(pages / "room.html")
    before, whole = viewer.picture(), (pages / "bench.glb").read_bytes()
    for name, data, cause in [
        ("cut.glb", whole[:-40], "it is cut short"),
        ("<b>empty.glb", b"", "it is damaged, or not in GLB format"),
        ("wild.obj", b"v 0 0 0\nf 1 2 9\n", "it is damaged, or not in OBJ format"),
        ("words.obj", b"hello", "it holds no shapes"),
        ("lone.gltf", b'{"buffers": [{"uri": "a.bin"}]}', "it needs another file, a.bin"),
        ("notes.txt", b"hello", "the page reads GLB"),
    ]:
        viewer.drop(name, data)
        assert viewer.text("message").startswith(f"{name} cannot be placed: {cause}")
    assert changed(before, viewer.picture()) == 0


def test_without_webgl2_the_page_says_so(browse, pages):
    viewer = browse(pages / "room.html", "HTMLCanvasElement.prototype.getContext = () => null")
    assert viewer.page.is_visible("#picture")
    assert "needs WebGL2" in viewer.text("reason")


def test_a_phone_pinches_the_room(browse, pages):
    viewer = browse(pages / "room.html", **PHONE)
    area = where(viewer.picture(), FLOOR).sum()
    viewer.touch([(80, 300), (280, 300)], [(130, 300), (230, 300)])
    assert 0.15 < where(viewer.picture(), FLOOR).sum() / area < 0.35


def test_the_picture_is_drawn_only_when_it_changes(browse, pages):
    counter = """const { clear } = WebGL2RenderingContext.prototype;
        window.clears = 0;
        WebGL2RenderingContext.prototype.clear = function (bits) { clears++; clear.call(this, bits); }"""
    viewer = browse(pages / "room.html", counter)
    before = viewer.page.evaluate("clears")
    viewer.click("Furnish", "Views", "Menu")
    assert viewer.page.evaluate("clears") == before
    viewer.click("Clay")
    assert viewer.page.evaluate("clears") == before + 1
