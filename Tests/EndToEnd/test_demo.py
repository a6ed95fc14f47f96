import shutil

import numpy as np
import pytest
import trimesh
from PIL import Image
from scipy.spatial import KDTree

QUICK = ("--scan-only", "--photograph-every", 1000)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_reports_what_it_wrote(demo_run):
    folder, report = demo_run
    visible = {str(path) for path in folder.iterdir() if not path.name.startswith(".")}
    assert set(report["outputs"]) == visible
    assert report["warnings"] == []
    assert len(list(folder.glob("recording/depth_*.png"))) == report["recording"]["frames"]
    assert len(list(folder.glob("recording/*.jpg"))) == report["recording"]["photographs"]
    assert len(trimesh.load_mesh(folder / "room.glb", process=False).faces) == report["triangles"]
    assert np.asarray(Image.open(folder / "room.png")).std() > 40


def test_the_room_has_its_true_size_and_a_small_error(demo_run):
    folder, report = demo_run
    low, high = np.quantile(trimesh.load(folder / "cloud.ply").vertices, [0.04, 0.96], axis=0)
    assert low == pytest.approx([0, 0, 0], abs=0.01)
    assert high == pytest.approx([5, 2.6, 4.2], abs=0.01)
    for model in ("cloud", "mesh"):
        assert 0.3 < report[model]["mean_error_mm"] < 5
        assert report[model]["f_score"] > 0.9


def test_an_independent_measure_agrees_with_the_reported_recall(demo_run):
    folder, report = demo_run
    cloud, seen = (trimesh.load(folder / name) for name in ("cloud.ply", "truth/seen.ply"))
    gaps, nearest = KDTree(cloud.vertices).query(seen.vertices)
    assert (gaps < 0.01).mean() == pytest.approx(report["cloud"]["recall"], abs=0.001)
    assert np.median(abs(cloud.colors[nearest].astype(int) - seen.colors)[:, :3]) < 5


def test_correcting_the_drift_thins_the_walls(demo_run):
    folder, report = demo_run
    agreement = report["drift"]["disagreement"]
    assert agreement["after"] < 0.01 < agreement["before"]
    ink = np.asarray(Image.open(folder / "drift.png").convert("L")) < 250
    before, after = (half.sum() for half in np.hsplit(ink, 2))
    assert 0 < after < 0.75 * before


@pytest.fixture(scope="module")
def earlier_run(scanloom, tmp_path_factory):
    folder = tmp_path_factory.mktemp("earlier")
    scanloom.run("demo", *QUICK, cwd=folder)
    return folder / "demo"


def test_a_second_run_replaces_its_own_files_and_no_others(scanloom, earlier_run, tmp_path):
    folder = shutil.copytree(earlier_run, tmp_path / "my demo")
    (folder / "notes.txt").write_text("mine")
    before = contents(folder)
    (folder / "recording/depth_00003.png").unlink()
    assert "frames" in scanloom.run("demo", "-o", folder, *QUICK).stdout
    after = contents(folder)
    assert [path.name for path in before | after if before.get(path) != after.get(path)] == [
        ".scanloom-demo.json"
    ]


@pytest.mark.parametrize(
    "name", ["room.glb", "recording/mine.txt", "truth/seen.ply", ".scanloom-demo.json"]
)
def test_a_users_file_in_the_way_stops_it_with_nothing_lost(scanloom, earlier_run, tmp_path, name):
    folder = shutil.copytree(earlier_run, tmp_path / "demo")
    (folder / name).write_text("mine")
    before = contents(folder)
    assert name in scanloom.run("demo", "-o", folder, status=1).stderr
    assert contents(folder) == before


def test_a_link_to_a_users_folder_is_left_alone(scanloom, tmp_path):
    (tmp_path / "scans").mkdir()
    (tmp_path / "recording").symlink_to(tmp_path / "scans")
    assert "recording" in scanloom.run("demo", "-o", tmp_path, status=1).stderr
    assert (tmp_path / "recording").is_symlink()


def test_a_file_is_no_folder(scanloom, tmp_path):
    (tmp_path / "taken").write_text("mine")
    assert "cannot create" in scanloom.run("demo", "-o", tmp_path / "taken", status=1).stderr
