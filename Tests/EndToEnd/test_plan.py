import json
import re
import shutil
from xml.etree import ElementTree

import ezdxf
import ezdxf.math
import laspy
import numpy as np
import pytest
import trimesh

DEMO_ROOM = {
    "rooms": [{"size": [5, 4.2], "area": 21}],
    "ceiling_height": 2.6,
    "doors": [{"width": 0.9, "height": 2.05}],
    "windows": [{"width": 1.3, "height": 1.2}],
}


def assert_matches(plan, truth):
    rooms = sorted(truth["rooms"], key=lambda room: -room["area"])
    for room, real in zip(plan["rooms"], rooms, strict=True):
        assert sorted(room["size"]) == pytest.approx(sorted(real["size"]), abs=0.02)
        assert room["area"] == pytest.approx(real["area"], rel=0.01)
    assert plan["ceiling_height"] == pytest.approx(truth["ceiling_height"], abs=0.01)
    for kind in ("doors", "windows"):
        for key in ("width", "height"):
            found, real = (sorted(opening[key] for opening in side[kind]) for side in (plan, truth))
            assert found == pytest.approx(real, abs=0.05)


@pytest.mark.parametrize("name", ["recording", "cloud.ply", "room.glb"])
def test_the_demo_room_from_each_kind_of_input(scanloom, demo, tmp_path, name):
    report = scanloom.json("plan", demo / name, "-o", tmp_path / "plan.json")
    plan = json.loads((tmp_path / "plan.json").read_text())
    assert plan == report["plan"]
    assert len(plan["rooms"][0]["outline"]) == 4
    assert_matches(plan, DEMO_ROOM)


def test_a_generated_flat_from_a_drifting_recording(scanloom, tmp_path):
    options = ("--flat", 5, "--drift", 0.01, "--scan-only", "--photograph-every", 1000)
    scanloom.run("demo", "-o", tmp_path, *options)
    truth = json.loads((tmp_path / "truth/plan.json").read_text())
    report = scanloom.json("plan", tmp_path / "recording", "-o", tmp_path / "plan.svg")
    assert report["poses"]["outcome"] == "refined"
    assert_matches(report["plan"], truth)


def test_the_demo_draws_its_plan(demo):
    root = ElementTree.parse(demo / "plan.svg").getroot()
    words = [element.text for element in root.iter("{http://www.w3.org/2000/svg}text")]
    assert {"Room 1", "5.00 m", "4.20 m", "21.0 m²"} <= set(words)


@pytest.mark.parametrize(("units", "code", "scale"), [("metres", 6, 1), ("feet", 2, 0.3048)])
def test_dxf_has_layers_and_units(scanloom, demo, tmp_path, units, code, scale):
    scanloom.run("plan", demo / "room.glb", "-o", tmp_path / "plan.dxf", "--units", units)
    document = ezdxf.readfile(tmp_path / "plan.dxf")
    audit = document.audit()
    assert not audit.has_errors and not audit.has_fixes
    assert document.units == code
    used = {entity.dxf.layer for entity in document.modelspace()}
    assert used == {"ROOMS", "WALLS", "DOORS", "WINDOWS", "DIMENSIONS", "LABELS"}
    assert used <= {layer.dxf.name for layer in document.layers}
    (outline,) = document.modelspace().query('POLYLINE[layer=="ROOMS"]')
    assert ezdxf.math.area(outline.points()) * scale**2 == pytest.approx(21, rel=0.01)
    # Seen from above, +Z runs down the page.
    assert min(point.y for point in outline.points()) * scale == pytest.approx(-4.2, abs=0.02)


def test_an_object_gets_a_message_and_no_file(scanloom, tmp_path):
    trimesh.creation.icosphere(radius=0.4).export(tmp_path / "ball.ply")
    result = scanloom.run("plan", tmp_path / "ball.ply", "-o", tmp_path / "plan.svg", status=1)
    assert "ball.ply: no floor plan" in result.stderr
    assert not (tmp_path / "plan.svg").exists()


@pytest.mark.parametrize("maker", ["view", "demo"])
def test_the_viewer_shows_the_plan_of_a_room(scanloom, browse, demo, tmp_path, maker):
    if maker == "view":
        scanloom.run("view", demo / "room.glb", "-o", tmp_path / "room.html")
    viewer = browse((tmp_path if maker == "view" else demo) / "room.html")
    viewer.click("Plan")
    assert viewer.page.locator("#plan > *").first.bounding_box()["height"] > 200
    viewer.click("Top")
    assert viewer.page.locator("#plan > *").count() == 0


def test_the_viewer_and_the_command_draw_one_plan(scanloom, demo, tmp_path):
    words = (demo / "recording", "--frames", "::3", "--refine", "off")
    scanloom.run("plan", *words, "-o", tmp_path / "plan.json")
    scanloom.run("view", *words, "-o", tmp_path / "room.html")
    shown = json.loads(re.search(r'class="page">(.*)', (tmp_path / "room.html").read_text())[1])
    assert shown["plan"]["rooms"] == json.loads((tmp_path / "plan.json").read_text())["rooms"]


FEET_AS_GEO_KEYS = np.uint16([1, 1, 0, 2, 3076, 0, 1, 9003, 4099, 0, 1, 9003]).tobytes()
FEET_AS_TEXT = (
    b'PROJCS["A",GEOGCS["B",UNIT["degree",0.01745]],UNIT["US survey foot",0.3048006096]]\0'
)


@pytest.mark.parametrize(("record", "content"), [(34735, FEET_AS_GEO_KEYS), (2112, FEET_AS_TEXT)])
def test_a_survey_in_feet_is_converted(scanloom, demo, tmp_path, record, content):
    points = trimesh.load(demo / "cloud.ply").vertices[::2] * 3937 / 1200
    survey = laspy.create(point_format=0)
    survey.header.offsets, survey.header.scales = [6e6, 2e6, 0], [0.001] * 3
    survey.x, survey.y, survey.z = points[:, 0] + 6e6, 2e6 - points[:, 2], points[:, 1]
    survey.vlrs.append(laspy.VLR("LASF_Projection", record, record_data=content))
    survey.write(tmp_path / "room.las")
    plan = scanloom.json("plan", tmp_path / "room.las", "-o", tmp_path / "plan.json")["plan"]
    assert plan["up"] == [0, 0, 1]
    assert plan["area"] == pytest.approx(21, rel=0.01)
    assert plan["ceiling_height"] == pytest.approx(2.6, abs=0.01)
    assert "in feet" in scanloom.run("info", tmp_path / "room.las").stderr


def test_bad_usage_is_refused_before_any_work(scanloom, tmp_path):
    assert ".dxf" in scanloom.run("plan", "absent", "-o", tmp_path / "plan.dwg", status=2).stderr
    assert "plan.svg" in scanloom.run("plan", "absent", status=2).stderr


def test_the_sample_flat_matches_its_truth(scanloom, shared_sample, tmp_path):
    flat = shared_sample("recordings/simulated-flat")
    truth = json.loads((flat / "truth/plan.json").read_text())
    plan = scanloom.json("plan", flat, "-o", tmp_path / "plan.svg")["plan"]
    assert_matches(plan, truth)


def test_wall_that_went_unscanned_is_no_door(scanloom, shared_sample, tmp_path):
    flat, copy = shared_sample("recordings/simulated-flat"), tmp_path / "flat"
    shutil.copytree(flat, copy, ignore=shutil.ignore_patterns("truth", "rgb.mp4", "odometry.csv"))
    shutil.copyfile(shared_sample("cases/false-door/odometry.csv"), copy / "odometry.csv")
    plan = scanloom.json("plan", copy, "-o", tmp_path / "plan.svg")["plan"]
    assert [door["rooms"] for door in plan["doors"]] == [[0, 1]]


def test_two_scans_of_a_kitchen_agree_within_their_uncertainty(scanloom, shared_sample, tmp_path):
    longest = []
    for name in ("arkitscenes-kitchen", "arkitscenes-kitchen-again"):
        report = scanloom.json(
            "plan", shared_sample(f"recordings/{name}"), "-o", tmp_path / "p.svg"
        )
        (room,) = report["plan"]["rooms"]
        assert sorted(room["size"]) == pytest.approx([3.35, 6.5], abs=0.07)
        assert 20.9 < room["area"] < 21.8
        longest.append(max(room["walls"], key=lambda wall: wall["length"]))
    first, second = longest
    assert abs(first["length"] - second["length"]) < min(w["uncertainty"] for w in longest) < 0.15


def test_a_meeting_room_with_glazed_walls_is_a_rectangle(scanloom, shared_sample, tmp_path):
    model = shared_sample("rooms/polycam-meeting-room.glb")
    plan = scanloom.json("plan", model, "-o", tmp_path / "p.svg")["plan"]
    (room,) = plan["rooms"]
    assert len(room["walls"]) == 4
    assert 28 < room["area"] < 30.5
    assert len(plan["doors"]) == 1


@pytest.mark.parametrize("frames", ["::1", "::2"])
def test_a_lounge_has_square_walls_and_two_doors(scanloom, shared_sample, tmp_path, frames):
    lounge = shared_sample("recordings/hololens-lounge")
    plan = scanloom.json("plan", lounge, "--frames", frames, "-o", tmp_path / "p.svg")["plan"]
    (room,) = plan["rooms"]
    sides = [np.subtract(wall["end"], wall["start"]) / wall["length"] for wall in room["walls"]]
    assert [side @ sides[i - 1] for i, side in enumerate(sides)] == pytest.approx(
        np.zeros(len(sides)), abs=0.01
    )
    assert [door["width"] for door in plan["doors"]] == pytest.approx([0.9, 0.9], abs=0.12)


def test_the_sample_chair_has_no_walls(scanloom, shared_sample, tmp_path):
    chair = shared_sample("recordings/3dscanner-chair")
    assert "no walls" in scanloom.run("plan", chair, "-o", tmp_path / "p.svg", status=1).stderr


@pytest.mark.parametrize(
    ("sample", "up", "has_ceiling"),
    [
        ("recordings/arkitscenes-kitchen", [0, 1, 0], True),
        ("recordings/3dscanner-corridor", [0, 1, 0], False),
        ("clouds/pcl_room_scan1.pcd", [0, 0, 1], True),
    ],
)
def test_real_partial_scans_say_what_is_unknown(
    scanloom, shared_sample, tmp_path, sample, up, has_ceiling
):
    outputs = ("-o", tmp_path / "plan.svg", "-o", tmp_path / "p.json")
    plan = scanloom.json("plan", shared_sample(sample), *outputs)["plan"]
    assert plan["up"] == up
    assert (plan["ceiling_height"] is not None) == has_ceiling
    assert not plan["rooms"][0]["complete"]
    assert scanloom.json("plan", tmp_path / "p.json", "-o", tmp_path / "p.pdf")["plan"] == plan
    assert "Not scanned" in (tmp_path / "plan.svg").read_text()


def test_a_point_list_saved_as_txt_gives_a_plan(scanloom, demo, tmp_path):
    scanloom.run("filter", demo / "cloud.ply", "-o", tmp_path / "room.xyz", "--voxel", 0.02)
    points = (tmp_path / "room.xyz").rename(tmp_path / "room.txt")
    report = scanloom.json("plan", points, "-o", tmp_path / "plan.json")
    assert report["format"] == "xyz"
    assert len(report["plan"]["rooms"]) == 1
