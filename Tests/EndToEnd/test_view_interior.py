"""Refurnishing a room in its page: by mouse on a desktop, by touch on a phone, and by keyboard.

The room is 4 m by 3 m. A cyan chest and a red stool stand in it.
"""

import io
import re
from xml.etree import ElementTree

import numpy as np
import pytest
import trimesh
from browsing import (
    BLUE,
    CYAN,
    FLOOR,
    PHONE,
    RED,
    WALL,
    block,
    changed,
    house_mesh,
    node_bounds,
    room_mesh,
    where,
)
from PIL import Image

CHEST = np.array([[1, 0, 1], [2.2, 0.8, 1.5]])
STOOL = np.array([[2.8, 0, 1.9], [3.3, 0.5, 2.4]])
NAVY = np.array([0x2F, 0x46, 0x65])


def near(expected, meters=0.03):
    return pytest.approx(np.array(expected, dtype=float), abs=meters)


def painted(picture):
    """The share of a picture that is navy, under any light."""
    shares = picture / NAVY
    return ((np.ptp(shares, axis=-1) < 0.05) & (abs(shares[..., 2] - 0.85) < 0.2)).mean()


def shorter_side(viewer):
    """The picture's, which its scale follows."""
    box = viewer.page.locator("#stage").bounding_box()
    return min(box["width"], box["height"])


def measured(viewer):
    return viewer.page.locator("#measurements span").all_text_contents()


@pytest.fixture(scope="module")
def pages(scanloom, tmp_path_factory):
    folder = tmp_path_factory.mktemp("interior")
    room_mesh(block(*CHEST, CYAN), block(*STOOL, RED)).export(folder / "room.ply")
    house_mesh().export(folder / "house.ply")
    for name in ("room", "house"):
        scanloom.run(
            "view", folder / f"{name}.ply", "-o", folder / f"{name}.html", "--title", "Den"
        )
    return folder


@pytest.fixture(params=[{}, PHONE], ids=["desktop", "phone"])
def screen(request):
    return request.param


@pytest.fixture
def viewer(browse, pages, screen):
    return browse(pages / "room.html", **screen)


def test_it_opens_on_the_room_which_fills_the_screen(viewer):
    assert (viewer.page.title(), viewer.text("title")) == ("Den", "Den")
    assert viewer.number("summary") == near([12], 0.1)
    assert "triangle" not in viewer.page.inner_text("body")
    picture, window = viewer.picture(), viewer.page.viewport_size
    rows, columns = np.nonzero(where(picture, FLOOR) | where(picture, WALL))
    assert max(np.ptp(columns) / window["width"], np.ptp(rows) / window["height"]) > 0.55
    assert viewer.page.evaluate("document.body.scrollWidth") == window["width"]
    for control in viewer.page.locator(":is(header, nav) :is(button, label):visible").all():
        box = control.bounding_box()
        assert min(box["width"], box["height"]) >= 34
        assert 0 <= box["x"] <= window["width"] - box["width"]


def test_a_real_piece_is_sized_moved_turned_removed_and_brought_back(viewer):
    viewer.tap(viewer.find(CYAN))
    assert viewer.number("piece-size") == near([120, 50, 80], 3)
    viewer.click("Plan")
    viewer.drag(*viewer.on_plan((1.6, 1.25), (1.1, 1.75)))
    viewer.click("Turn")
    bounds = viewer.saved_bounds()
    assert bounds["Piece 1"] == near([[0.85, 0, 1.15], [1.35, 0.8, 2.35]])
    assert bounds["Piece 2"] == near(STOOL)
    viewer.tap(viewer.on_plan((1.1, 1.75)))
    viewer.click("3D", "Remove")
    assert not where(viewer.picture(), CYAN).any()
    viewer.click("Furnish", "Bring back Piece 1", "Piece 1", "Put back")
    assert viewer.saved_bounds()["Piece 1"] == near(CHEST)


def test_a_piece_is_dragged_in_perspective_and_turned_by_its_knob(viewer):
    # Until it has been tapped, a drag on it turns the view.
    viewer.drag(viewer.find(RED), viewer.find(RED) + (12, 0))
    assert viewer.page.is_disabled("#undo")
    viewer.tap(viewer.find(RED))
    start = viewer.find(RED)
    viewer.drag(start, start + (-14, 0))
    assert viewer.find(RED) - start == near([-14, 0], 3)
    viewer.click("Plan")
    before = viewer.number_in("turn")
    middle = viewer.outlines("#marks .selected")[0][:4].mean(axis=0)
    x, y = viewer.middle(".knob") - middle
    viewer.drag(middle + (x, y), middle + (x + y, y - x))
    assert (viewer.number_in("turn") - before) % 360 == 45


def test_one_switch_empties_the_room_and_undo_steps_back(viewer):
    furnished = viewer.picture()
    viewer.click("Empty room")
    emptied = viewer.picture()
    assert not (where(emptied, CYAN) | where(emptied, RED)).any()
    assert where(emptied, FLOOR).sum() > where(furnished, FLOOR).sum()
    viewer.click("Furnish", "Sofa")
    assert set(viewer.saved_bounds()) == {"Den", "Sofa"}
    with_sofa = viewer.picture()
    for button, picture in [("Undo", emptied), ("Undo", furnished), ("Redo", emptied)]:
        viewer.click(button)
        assert changed(picture, viewer.picture()) == 0
    viewer.click("Redo")
    assert changed(with_sofa, viewer.picture()) == 0 < changed(with_sofa, emptied)
    assert viewer.page.is_disabled("#redo")


def test_each_kind_in_the_catalogue_has_the_size_that_was_typed(viewer):
    sizes = {
        "Bed": (90, 200, 80),
        "Sofa": (180, 85, 75),
        "Table": (120, 70, 74),
        "Chair": (42, 48, 90),
        "Wardrobe": (100, 58, 200),
        "Box": (33, 21, 12.5),
    }
    viewer.click("Empty room")
    for kind, size in sizes.items():
        viewer.click("Furnish", kind)
        assert not viewer.page.is_visible("#clash")
        for field, centimeters in zip(("Width", "Depth", "Height"), size, strict=True):
            viewer.page.get_by_role("spinbutton", name=field).fill(str(centimeters))
    for kind, (low, high) in viewer.saved_bounds().items():
        width, height, depth = 100 * (high - low)
        if kind != "Den":
            assert [*sorted([width, depth]), height] == near(
                [*sorted(sizes[kind][:2]), sizes[kind][2]]
            )
            assert low[1] == near(0, 0.005)
            del sizes[kind]
    assert sizes == {}


def test_pieces_stop_at_walls_snap_to_them_and_show_overlaps(viewer):
    viewer.click("Plan")
    viewer.tap(viewer.on_plan((1.6, 1.25)))
    viewer.drag(*viewer.on_plan((1.6, 1.25), (-0.2, -0.2)))
    assert viewer.saved_bounds()["Piece 1"] == near([[0, 0, 0], [1.2, 0.8, 0.5]], 0.015)
    viewer.tap(viewer.on_plan((0.6, 0.25)))
    viewer.drag(*viewer.on_plan((0.6, 0.25), (1.6, 2.67)))
    assert not viewer.page.is_visible("#clash")
    assert viewer.saved_bounds()["Piece 1"][:, 2] == near([2.5, 3], 0.015)
    viewer.tap(viewer.on_plan((1.6, 2.75)))
    viewer.drag(*viewer.on_plan((1.6, 2.75), (2.6, 2)))
    assert viewer.text("clash") == "Overlaps Piece 2"
    viewer.click("Top")
    assert not where(viewer.picture(), CYAN).any()


def test_the_inside_of_an_l_shaped_piece_is_free_floor(scanloom, browse, tmp_path):
    arms = [block([0.5, 0, 0.5], [3, 0.9, 1], CYAN), block([0.5, 0, 1], [1, 0.9, 2.5], CYAN)]
    room_mesh(*arms, block([3.3, 0, 2.3], [3.7, 0.5, 2.7], RED)).export(tmp_path / "room.ply")
    assert scanloom.json("view", tmp_path / "room.ply", "-o", tmp_path / "a.html")["pieces"] == 2
    viewer = browse(tmp_path / "a.html", **PHONE)
    viewer.click("Walk")
    viewer.tap(viewer.on_plan((1.5, 1.5), drawing="minimap"))
    assert viewer.feet() == near([1.5, 0, 1.5], 0.12)
    viewer.click("Plan")
    viewer.tap(viewer.on_plan((3.5, 2.5)))
    viewer.drag(*viewer.on_plan((3.5, 2.5), (1.5, 1.5)))
    assert viewer.text("clash") == ""
    viewer.drag(*viewer.on_plan((1.5, 1.5), (1.5, 1)))
    assert viewer.text("clash") == "Overlaps Piece 1"


def test_a_wall_is_repainted(viewer):
    viewer.click("Paint")
    bare = where(viewer.picture(), WALL).mean()
    viewer.tap(viewer.spot(WALL))
    viewer.click("Navy")
    picture = viewer.picture()
    assert 0.1 * bare < painted(picture) < 0.95 * bare
    assert painted(picture) + where(picture, WALL).mean() == pytest.approx(bare, rel=0.05)
    (coat,) = [mesh for mesh in viewer.save().dump() if "paint" in mesh.metadata["node"]]
    assert min(abs(coat.area - 10), abs(coat.area - 7.5)) < 0.1
    viewer.click("Paint", "As scanned")
    assert painted(viewer.picture()) < 0.0005


def test_measurements_stay_snap_and_include_areas_in_metres_or_feet(viewer):
    viewer.click("Plan", "Measure")
    for point in [(0.03, 0.04), (3.97, 2.96), (2.5, 0.01), (2.55, 2.99)]:
        viewer.tap(viewer.on_plan(point))
    viewer.click("Area")
    for point in [(0.03, 0.03), (3.97, 0.03), (3.97, 2.97), (0.03, 0.03)]:
        viewer.tap(viewer.on_plan(point))
    assert measured(viewer) == ["5.00 m", "3.00 m", "6.00 m²"]
    viewer.click("Feet")
    assert measured(viewer) == ["16′ 5″", "9′ 10″", "64.6 sq ft"]
    viewer.click("Delete 9′ 10″", "Close", "3D")
    assert viewer.page.locator("#marks text").all_text_contents() == ["16′ 5″", "64.6 sq ft"]


def test_a_measurement_in_perspective_snaps_to_a_walls_corners(viewer):
    # The painter outlines the chosen wall, which tells where its corners are in the picture.
    viewer.click("Paint")
    viewer.tap(viewer.spot(WALL))
    viewer.drag(viewer.middle("#stage"), viewer.middle("#stage") + (8, 0))
    corners = (viewer.outlines("#marks path")[-1] - viewer.middle("#stage")) / shorter_side(viewer)
    viewer.click("Empty room", "Measure")
    corners *= shorter_side(viewer)
    for corner in corners[[0, 2]]:
        inward = corners.mean(axis=0) - corner
        viewer.tap(viewer.middle("#stage") + corner + 4 * inward / np.linalg.norm(inward))
    assert measured(viewer) in ([f"{np.hypot(side, 2.5):.2f} m"] for side in (3, 4))


def test_the_plan_faces_as_the_top_view_does_and_zooms_and_pans(viewer):
    viewer.click("Top")
    from_above = np.array([viewer.find(CYAN), viewer.find(RED)])
    viewer.click("Plan")
    assert viewer.on_plan((1.6, 1.25), (3.05, 2.15)) == near(from_above, 2.5)
    chest, stool = viewer.outlines("#plan .piece")
    assert np.array([chest.mean(axis=0), stool.mean(axis=0)]) == near(from_above, 2.5)
    start = viewer.on_plan((0.5, 0.5))
    viewer.drag(start, start + (20, 30))
    assert viewer.outlines("#plan .piece")[0] == near(chest + (20, 30), 0.2)
    if viewer.is_touched:
        viewer.touch([(130, 300), (230, 300)], [(80, 300), (280, 300)])
    else:
        viewer.scroll(-np.log(2) / 0.0015)
    assert np.ptp(viewer.outlines("#plan .piece")[0], axis=0) == near(2 * np.ptp(chest, axis=0), 6)


def test_walking_goes_where_the_floor_or_the_minimap_is_tapped(viewer):
    viewer.click("Walk")
    for goal in [(3.5, 0.5), (0.5, 2.5)]:
        viewer.tap(viewer.on_plan(goal, drawing="minimap"))
        assert viewer.feet()[[0, 2]] == near(goal, 0.12)
        assert viewer.middle(".walker") == near(viewer.on_plan(goal, drawing="minimap"), 5)
    viewer.tap(viewer.on_plan((1.6, 1.25), drawing="minimap"))
    x, _, z = viewer.feet()
    assert 0.18 < np.hypot(max(abs(x - 1.6) - 0.6, 0), max(abs(z - 1.25) - 0.25, 0)) < 0.35
    viewer.click("Empty room", "Views", "Reset the view", "Close")
    start = viewer.feet()
    viewer.drag(viewer.middle("#stage"), viewer.middle("#stage") - (0, 100))
    viewer.tap(viewer.middle("#stage"))
    assert 1 < np.linalg.norm(viewer.feet() - start) < 4.5


def test_walking_climbs_stairs(browse, pages, screen):
    viewer = browse(pages / "house.html", **screen)
    assert not where(viewer.picture(), BLUE).any()
    viewer.click("Walk")
    viewer.tap(viewer.on_plan((0.4, 0.5), drawing="minimap"))
    viewer.face((1, 0))
    # The middle of the picture is now on a riser halfway up.
    viewer.tap(viewer.middle("#stage"))
    assert 0.3 < viewer.feet()[1] < 1.5
    viewer.scroll(-1200)
    assert viewer.feet()[1] == near(2.8)
    assert viewer.page.input_value("#storey") == "1"
    viewer.click("3D")
    assert where(viewer.picture(), BLUE).mean() > 0.02


def test_a_saved_page_opens_as_it_was_left(browse, viewer, screen, tmp_path):
    text = '</script><img src=x onerror=alert(1)>&amp;"<!--'
    viewer.tap(viewer.find(RED))
    viewer.click("Remove", "Furnish", "Chair", "Rust")
    viewer.page.fill("#piece-name", text)
    viewer.drop("cube.stl", trimesh.creation.box([0.3] * 3).export(file_type="stl"))
    viewer.click("Paint", "Navy", "Plan", "Measure", "Feet")
    viewer.tap(*viewer.on_plan((0, 0), (4, 0)))
    viewer.click("Walk", "Views")
    viewer.page.fill("#view-name", text)
    viewer.click("Save view", "Close")
    inside = viewer.picture()
    viewer.click("3D", "Save")
    viewer.page.fill("#new-title", text)
    viewer.click("Close")
    viewer.drag(viewer.middle("#stage") - (0, 140), viewer.middle("#stage") - (30, 130))
    left, bounds = viewer.picture(), viewer.saved_bounds()
    for name in ("saved.html", "again.html"):
        viewer.download("Save as a page").save_as(tmp_path / name)
        viewer = browse(tmp_path / name, **screen)
        assert changed(left, viewer.picture()) < 0.001
    assert {name: near(box, 1e-4) for name, box in bounds.items()} == viewer.saved_bounds()
    assert viewer.page.title() == viewer.text("title") == viewer.text("viewpoints") == text
    assert viewer.page.locator("#marks text").all_text_contents() == ["13′ 1½″"]
    assert viewer.page.locator("img").count() == 2
    viewer.click(text)
    assert changed(inside, viewer.picture()) < 0.001
    drawing = ElementTree.parse(viewer.download("Save the plan").path())
    assert {text, "13′ 1½″"} <= {node.text for node in drawing.iter()}


def test_everything_can_be_done_by_keyboard(viewer):
    viewer.tab_to("3D")
    viewer.press("ArrowRight", "ArrowRight", "ArrowRight")
    viewer.tab_to("The scan")
    viewer.press("n", "n", "Delete", "n", *["r"] * 6, *["ArrowUp"] * 36, "Control+z")
    viewer.press("Control+Shift+z")
    room, (chest,) = viewer.outlines("#plan .room")[0], viewer.outlines("#plan .piece")
    assert chest[:, 1].min() == near(room[:, 1].min(), 1)
    viewer.press("-")
    smaller = np.ptp(viewer.outlines("#plan .room")[0], axis=0)
    assert smaller == near(np.ptp(room, axis=0) / 1.2, 0.5)

    viewer.enter("Furnish", "Table")
    viewer.tab_to("Width")
    viewer.press("1", "1", "0", "Enter")
    viewer.enter("Paint")
    viewer.tab_to("Wall")
    viewer.press("ArrowDown")
    viewer.enter("Navy", "Measure", "Snap to corners and planes")
    viewer.tab_to("The scan")
    viewer.press("Enter", *["ArrowRight"] * 5, "Enter")
    scale = np.linalg.norm(np.subtract(*viewer.on_plan((0, 0), (1, 0))))
    assert float(measured(viewer)[0].split()[0]) == near(50 / scale, 0.01)

    viewer.tab_to("Plan")
    viewer.press("ArrowLeft", "ArrowLeft")
    viewer.enter("Views")
    viewer.tab_to("Name of the view")
    viewer.press("I", "n", "Enter", "Escape")
    start = viewer.feet()
    viewer.press(*["ArrowUp"] * 5)
    assert np.linalg.norm(viewer.feet() - start) > 0.1
    viewer.enter("In")
    assert viewer.feet() == near(start)

    viewer.enter("Empty room", "Undo", "Save")
    with viewer.page.expect_download() as download:
        viewer.enter("Save as GLB")
    bounds = node_bounds(trimesh.load(download.value.path(), file_type="glb", process=False))
    names = {re.sub(r"-\d$", "", name) for name in bounds}
    assert names == {"Den", "Piece 1", "Table", "paint"}
    assert np.ptp(bounds["Piece 1"], axis=0) == near([0.5, 0.8, 1.2])
    assert np.ptp(bounds["Table"], axis=0).max() == near(1.1, 1e-3)
    with viewer.page.expect_download() as download:
        viewer.enter("Save as a page")
    assert download.value.suggested_filename == "Den.html"


def test_without_javascript_there_is_a_picture_and_the_plan(chromium, pages, screen):
    with chromium.new_context(java_script_enabled=False, **screen) as context:
        page = context.new_page()
        page.goto((pages / "room.html").as_uri())
        assert page.inner_text("body").split("\n")[0] == page.title() == "Den"
        for name in ("picture", "drawing"):
            box = page.locator(f"#{name}").bounding_box()
            assert 300 < box["width"] <= page.viewport_size["width"] and box["height"] > 150
        shot = np.asarray(Image.open(io.BytesIO(page.locator("#picture").screenshot())))[..., :3]
        assert where(shot, CYAN).mean() > 0.005


def test_the_camera_glides_to_where_it_would_jump(browse, pages):
    pictures = []
    for motion in ("reduce", "no-preference"):
        viewer = browse(pages / "room.html", reduced_motion=motion, **PHONE)
        viewer.drag((100, 150), (140, 150))
        viewer.click("Views", "Save view", "Reset the view", "View 1")
        orbit = viewer.picture()
        viewer.click("Close", "Walk")
        viewer.tap(viewer.on_plan((0.5, 0.5), drawing="minimap"))
        pictures.append([orbit, viewer.picture()])
    assert max(map(changed, *pictures)) < 0.001
