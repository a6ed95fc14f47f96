"""The page of a recording. Its pictures are compared with those of `scanloom frames`."""

import numpy as np
import pytest
from browsing import changed, where
from PIL import Image

BACKGROUND, PATH = (20, 23, 28), (255, 194, 51)
FRAMES = ("--frames", "0:13")


@pytest.fixture(scope="module")
def page(scanloom, demo, tmp_path_factory):
    path = tmp_path_factory.mktemp("player") / "page.html"
    scanloom.run("view", demo / "recording", "-o", path, *FRAMES, "--refine", "off")
    return path


@pytest.fixture
def viewer(browse, page):
    viewer = browse(page)
    viewer.click("Frames")
    viewer.set("scrubber", 4)
    return viewer


@pytest.fixture
def mismatch(scanloom, demo, viewer, tmp_path):
    """The mean difference in levels between an enlarged panel and the program's picture."""

    def compare(panel, *options):
        folder = tmp_path / "_".join(map(str, options))
        scanloom.run("frames", demo / "recording", "-o", folder, "--frames", "0:5", *options)
        expected = Image.open(folder / "000004.png").convert("RGB")
        viewer.page.click(f"#{panel}")
        shown = viewer.picture(panel)
        viewer.page.click(f"#{panel}")
        assert shown.shape[1] > 500
        rows, columns = np.nonzero(~where(shown, BACKGROUND))
        shown = shown[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
        method = Image.NEAREST if panel != "photograph" else Image.BILINEAR
        return abs(np.asarray(expected.resize(shown.shape[1::-1], method)) - shown).mean()

    return compare


def test_the_panels_match_the_programs_pictures(viewer, mismatch):
    assert mismatch("photograph", "--show", "color") < 3
    assert mismatch("confidence", "--show", "confidence") < 0.5
    assert mismatch("depth", "--show", "depth") < 0.5
    viewer.set("range", 4)
    assert mismatch("depth", "--show", "depth", "--range", 4) < 0.5
    viewer.click("Rosy")
    assert mismatch("photograph", "--show", "rosy") < 3
    viewer.set("mix", 0.8)
    assert mismatch("photograph", "--show", "mix", "--mix", 0.8, "--range", 4) < 3
    viewer.click("Grey depth")
    assert mismatch("depth", "--show", "gray") < 0.5


@pytest.mark.parametrize(
    ("control", "options"), [("4×", ("--upsample", 4)), ("Smooth depth over time", ("--smooth",))]
)
def test_depth_filters_match_the_programs(viewer, mismatch, control, options):
    viewer.click(control)
    assert mismatch("depth", "--show", "depth", *options) < mismatch("depth", "--show", "depth") / 2


def test_the_cloud_follows_confidence_and_filter(viewer):
    high = (~where(viewer.picture(), BACKGROUND)).sum()
    viewer.click("Low")
    assert (~where(viewer.picture(), BACKGROUND)).sum() > high > 20_000
    viewer.click("Rosy")
    assert viewer.picture()[..., 1].max() <= BACKGROUND[1]


def test_a_low_depth_rate_holds_the_depth_while_photographs_run(viewer):
    depth, photograph = viewer.picture("depth"), viewer.picture("photograph")
    viewer.set("scrubber", 0)
    first = viewer.picture("depth")
    assert changed(first, depth) > 0.05
    viewer.set("rate", 1)
    viewer.set("scrubber", 4)
    assert changed(first, viewer.picture("depth")) == 0
    assert changed(photograph, viewer.picture("photograph")) == 0


def test_playing_and_swaying_move_the_picture(viewer):
    still = viewer.page.locator("#stage").screenshot()
    viewer.page.check("#sways")
    viewer.page.wait_for_timeout(300)
    assert viewer.page.locator("#stage").screenshot() != still
    viewer.page.uncheck("#sways")
    assert viewer.text("clock").startswith("Frame 4 ")
    viewer.page.check("#plays")
    viewer.page.locator("#clock").filter(has_not_text="Frame 4 ").wait_for()


def test_a_recording_opens_on_its_mesh_which_can_show_the_cameras_path(browse, page):
    viewer = browse(page)
    assert "triangles" in viewer.text("counts") and not viewer.page.is_visible("#scrubber")
    viewer.scroll(500)
    picture = viewer.picture()
    assert changed(picture, picture[:1, :1]) > 0.01
    assert not where(picture, PATH).any()
    viewer.click("Menu", "Camera’s path")
    assert where(viewer.picture(), PATH).any()
