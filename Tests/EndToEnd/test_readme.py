"""The README's Swift is the example that CI compiles, and it works."""

import re
import subprocess
from pathlib import Path

import trimesh

ROOT = Path(__file__).resolve().parents[2]


def test_readme_shows_the_compiled_example():
    shown = re.search(r"```swift\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    assert shown == (ROOT / "Examples/QuickStart/main.swift").read_text()


def test_example_reconstructs_the_demo_room(scanloom, demo, tmp_path):
    (tmp_path / "demo").symlink_to(demo)
    subprocess.run([scanloom.path.with_name("QuickStart")], cwd=tmp_path, check=True, timeout=600)
    for name in ("cloud.ply", "room.glb"):
        width, height, length = trimesh.load_scene(tmp_path / name).extents
        assert width >= 5 and length >= 4.2 and 2.55 < height < 2.75


def test_links_between_the_docs_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
