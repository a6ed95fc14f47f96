"""Fixtures for tests that run the built program as a user would."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from browsing import SOFTWARE_WEBGL, Viewer, find_chromium
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[2]


class Program:
    path = Path(os.environ.get("SCANLOOM", ROOT / ".build/release/scanloom"))

    def run(self, *words, status=0, **options):
        """Runs the program and checks its exit status."""
        command = [str(word) for word in (self.path, *words)]
        result = subprocess.run(
            command, check=False, capture_output=True, text=True, timeout=600, **options
        )
        assert result.returncode == status, result.stderr
        return result

    def json(self, *words, **options):
        return json.loads(self.run(*words, "--json", **options).stdout)


@pytest.fixture(scope="session")
def scanloom():
    return Program()


@pytest.fixture(scope="session")
def shared_sample():
    """Finds a sample under ../shared/data, or skips: the samples may not be redistributed."""

    def find(path):
        sample = ROOT.parent / "shared/data" / path
        if not sample.exists():
            pytest.skip(f"the sample ../shared/data/{path} is not on this machine")
        return sample

    return find


@pytest.fixture(scope="session")
def demo_run(scanloom, tmp_path_factory):
    """The folder and the JSON report of one `scanloom demo`."""
    folder = tmp_path_factory.mktemp("demo")
    return folder, scanloom.json("demo", "-o", folder)


@pytest.fixture(scope="session")
def demo(demo_run):
    """The demo's folder, to read only: recording/, truth/, cloud.ply, room.glb and room.png."""
    return demo_run[0]


@pytest.fixture
def recording(demo, tmp_path):
    """A copy of the demo's first twelve frames, which a test may damage."""
    folder = tmp_path / "scan"
    folder.mkdir()
    for path in (demo / "recording").glob("*_000[01][0-9].*"):
        if int(path.stem[-5:]) < 12:
            shutil.copyfile(path, folder / path.name)
    return folder


@pytest.fixture(scope="session")
def chromium():
    with sync_playwright() as playwright:
        program = find_chromium(playwright.chromium.executable_path)
        if program is None:
            pytest.skip("the browser tests need Chromium: install it, or name it in CHROMIUM")
        yield playwright.chromium.launch(executable_path=program, args=SOFTWARE_WEBGL)


@pytest.fixture
def browse(chromium):
    """Opens pages in Chromium, and checks afterwards that their consoles stayed clean."""
    viewers = []

    def open_page(path, script="", **options):
        usual = {"viewport": {"width": 1000, "height": 520}, "reduced_motion": "reduce"}
        context = chromium.new_context(**usual | options)
        context.add_init_script(script)
        viewers.append(Viewer(context, path, options.get("has_touch", False)))
        return viewers[-1]

    yield open_page
    for viewer in viewers:
        viewer.page.context.close()
    assert [complaint for viewer in viewers for complaint in viewer.complaints] == []
