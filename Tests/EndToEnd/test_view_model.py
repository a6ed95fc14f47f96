"""The page of a cloud or mesh."""

import numpy as np
import pytest
import trimesh
from browsing import BLUE, CYAN, FLOOR, GREEN, MAGENTA, RED, changed, panel, room_mesh, where
from PIL import Image

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


def bench():
    mesh = trimesh.creation.box([0.8, 0.5, 0.4])
    mesh.visual.vertex_colors = CYAN
    return mesh.apply_translation([7, 3, -2])


def saved_by_size(viewer):
    return sorted(viewer.save().dump(), key=lambda mesh: mesh.area)


@pytest.fixture(scope="module")
def pages(scanloom, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    room = room_mesh()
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


def test_a_measured_wall_has_its_true_length(browse, pages):
    viewer = browse(pages / "room.html")
    ends = [viewer.find(RED), viewer.find(BLUE)]
    viewer.click("Measure")
    for end in ends:
        viewer.page.mouse.click(*end)
    viewer.settle()
    assert viewer.number("length")[0] == pytest.approx(3.8, abs=0.025)


@pytest.mark.parametrize("name", ["room", "cloud"])
def test_the_dolls_house_and_top_view_open_the_room(browse, pages, name):
    viewer = browse(pages / f"{name}.html")
    for view in ("Top", "Doll’s house"):
        viewer.click(view)
        picture = viewer.picture()
        assert not where(picture, MAGENTA).any()
        assert where(picture, FLOOR).mean() > 0.05
        assert where(picture, GREEN).any()
    viewer.click("Orbit")
    assert where(viewer.picture(), MAGENTA).mean() > 0.05


def test_orbit_pan_zoom_and_reset(browse, pages):
    viewer = browse(pages / "room.html")
    start, mark = viewer.picture(), viewer.find(GREEN)
    viewer.drag((200, 200), (230, 200))
    assert viewer.find(GREEN)[0] > mark[0] + 10
    viewer.click("Reset the view")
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
    viewer.click("Wireframe")
    assert 0.002 < changed(photo, viewer.picture()) < 0.1
    viewer.click("Wireframe")
    viewer.click("Normal")
    assert np.median(viewer.picture()[floor], axis=0) == pytest.approx([128, 255, 128], abs=2)
    viewer.click("Height")
    picture = viewer.picture()
    assert picture[floor].mean(axis=0).argmax() == 2
    assert picture[high].mean(axis=0).argmin() == 2
    viewer.click("Clay")
    assert np.ptp(viewer.picture()[high], axis=-1).max() < 20


def test_point_size(browse, pages):
    viewer = browse(pages / "cloud.html")
    covered = where(viewer.picture(), FLOOR).sum()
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
        places.append(viewer.number("place"))
        viewer.drag((50, 200), (450, 200))
    for x, z in places:
        assert 0.15 < x < 3.85 and 0.15 < z < 2.85
        assert abs(x - 1) > 0.14 or z < 1
    assert np.ptp(places, axis=0).min() > 1


def test_keys_walk_up_to_a_partition_and_no_further(browse, pages):
    viewer = browse(pages / "room.html")
    viewer.click("Walk")
    start = viewer.text("place")
    viewer.page.keyboard.down("s")
    viewer.page.locator("#place").filter(has_not_text=start).wait_for()
    viewer.page.keyboard.up("s")
    viewer.click("Reset the view")
    assert viewer.text("place") == start
    # Turn by the error of each short step until the way leads along -x, into the partition.
    for _ in range(2):
        before = np.array(viewer.number("place"))
        viewer.scroll(-150)
        dx, dz = viewer.number("place") - before
        viewer.scroll(150)
        turn = (np.pi / 2 - np.arctan2(-dx, -dz) + np.pi) % (2 * np.pi) - np.pi
        viewer.drag((250, 200), (250 + turn / 0.004, 200))
    viewer.scroll(-1500)
    assert viewer.number("place")[0] == pytest.approx(1.2, abs=0.06)


def test_furniture_is_placed_moved_turned_and_saved(browse, pages):
    viewer = browse(pages / "furnished.html")
    viewer.click("Top")
    mark = viewer.find(GREEN)
    viewer.drag(viewer.find(CYAN), mark)
    viewer.set("turn", 90)
    piece, room = saved_by_size(viewer)
    assert room.bounds == pytest.approx(room_mesh().bounds, abs=1e-3)
    assert piece.bounds == pytest.approx(np.array([[3.3, 0, 2.1], [3.7, 0.5, 2.9]]), abs=0.03)
    viewer.click("Remove")
    assert not where(viewer.picture(), CYAN).any()


@pytest.mark.parametrize("kind", ["glb", "obj", "ply", "stl", "stl_ascii"])
def test_a_dropped_model_in_millimetres_stands_where_it_fell(browse, pages, kind):
    viewer = browse(pages / "room.html")
    viewer.click("Top")
    scene = trimesh.Scene(bench()).scaled(1000)
    data = (scene if kind == "glb" else scene.to_mesh()).export(file_type=kind)
    name = f"bench.{kind[:3]}"
    viewer.drop(name, data.encode() if isinstance(data, str) else data, viewer.find(GREEN))
    piece = saved_by_size(viewer)[0]
    assert piece.extents == pytest.approx([0.8, 0.5, 0.4], abs=1e-3)
    assert piece.bounds.mean(axis=0) == pytest.approx([3.45, 0.25, 2.45], abs=0.08)


def test_a_gltf_is_chosen_together_with_its_buffers(browse, pages, tmp_path):
    files = trimesh.Scene(bench()).export(file_type="gltf")
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    viewer = browse(pages / "room.html")
    viewer.page.set_input_files("#chooser", [tmp_path / name for name in files])
    viewer.page.wait_for_selector("#piece")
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
    assert viewer.page.is_visible("#cover")
    assert "needs WebGL2" in viewer.text("cover")


def test_a_phone_fits_the_page_and_pinches(browse, pages):
    viewer = browse(pages / "room.html", **PHONE)
    assert viewer.page.evaluate("document.body.scrollWidth") == 360
    assert viewer.page.locator("footer.model").bounding_box()["height"] < 70
    area = where(viewer.picture(), FLOOR).sum()
    touch = viewer.page.context.new_cdp_session(viewer.page)
    for kind, gaps in [("touchStart", [-100, 100]), ("touchMove", [-50, 50]), ("touchEnd", [])]:
        points = [{"x": 180 + gap, "y": 300} for gap in gaps]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    assert 0.15 < where(viewer.picture(), FLOOR).sum() / area < 0.35
    assert not viewer.page.is_visible("#save")
    viewer.page.tap("#settings")
    assert viewer.page.is_visible("#save")
