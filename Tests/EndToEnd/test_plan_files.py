"""Plans read from JSON, and each deliverable opened by somebody else's reader."""

import csv
import itertools
import json
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import ezdxf
import ifcopenshell
import ifcopenshell.geom
import ifcopenshell.util.element
import ifcopenshell.util.shape
import ifcopenshell.validate
import numpy as np
import pytest
import shapely
import trimesh
from PIL import Image

FORMATS = ["svg", "pdf", "dxf", "json", "ifc", "glb", "csv"]
NAMES = ['=1+1 "Küche" <b>&', "Łódź (Спальня) \\ O'Neil", "A cupboard with a long name", "寝室"]
TITLE = "12 Mill Lane </svg> (50%)"
AREAS = [20, 12, 0.64, 32]
POINTS_PER_METRE = 72 / 0.0254


def item(category, start, end, bottom, height, depth=0):
    """A box as RoomPlan gives one, turned by 30 degrees like a real scan's."""
    turn = trimesh.transformations.rotation_matrix(np.pi / 6, [0, 1, 0])
    (x, z), width = np.add(start, end) / 2, np.linalg.norm(np.subtract(end, start))
    cos, sin = np.subtract(end, start) / width
    place = [[cos, 0, -sin, x], [0, 1, 0, bottom + height / 2], [sin, 0, cos, z], [0, 0, 0, 1]]
    return {
        "category": {category: {}},
        "dimensions": [width, height, depth],
        "transform": (turn @ place).T.flatten().tolist(),
    }


def capture(left, right, depth, floor=0, **contents):
    corners = [(left, 0), (right, 0), (right, depth), (left, depth), (left, 0)]
    walls = [item("wall", *ends, floor, 2.5) for ends in itertools.pairwise(corners)]
    return {"walls": walls, "objects": [], **contents}


def write_all(scanloom, folder, *words):
    outputs = [word for suffix in FORMATS for word in ("-o", folder / f"plan.{suffix}")]
    return scanloom.json("plan", *words, *outputs)["plan"]


@pytest.fixture(scope="module")
def house(scanloom, tmp_path_factory):
    """A folder with RoomPlan's files for a house of two storeys, and its plan in every format."""
    folder = tmp_path_factory.mktemp("house")
    rooms = {
        "Kitchen": capture(
            *(0, 5, 4),
            doors=[item("door", (5, 1), (5, 1.9), 0, 2)],
            windows=[item("window", (1, 0), (2.5, 0), 0.9, 1.2)],
            objects=[
                item("table", (1, 1.2), (2.4, 1.2), 0, 0.75, 0.8),
                item("stairs", (2, 3.5), (4.9, 3.5), 0, 2.8, 0.9),
            ],
        ),
        "Hall": capture(5.1, 8.1, 4, doors=[item("door", (5.1, 1.9), (5.1, 1), 0, 2)]),
        "Cupboard": capture(8.2, 9, 0.8),
        "Loft": capture(0, 8, 4, floor=2.8),
    }
    rooms["Loft"]["walls"].append(item("wall", (6, 0), (6, 1.5), 2.8, 2.5))
    (folder / "rooms").mkdir()
    for name, room in rooms.items():
        (folder / f"rooms/{name}.json").write_text(json.dumps(room))
    files = sorted((folder / "rooms").iterdir())
    write_all(scanloom, folder, *files, "--names", ",".join(NAMES), "--title", TITLE)
    return folder


def poppler(*words):
    result = subprocess.run([str(word) for word in words], capture_output=True, check=True)
    assert result.stderr == b""
    return result.stdout.decode()


def assert_no_words_overprint(pdf):
    root = ElementTree.fromstring(poppler("pdftotext", "-bbox", pdf, "-"))
    for page in root.iterfind(".//{*}page"):
        keys = ("xMin", "yMin", "xMax", "yMax")
        boxes = [shapely.box(*(float(word.attrib[key]) for key in keys)) for word in page]
        paper = shapely.box(20, 20, *(float(page.attrib[key]) - 20 for key in ("width", "height")))
        assert all(paper.contains(box) for box in boxes)
        assert all((a & b).area < 0.5 for a, b in itertools.combinations(boxes, 2))


def solids(glb):
    """Each node's mesh in its place, by its storey's name and its own."""
    scene = trimesh.load(glb)
    for node in scene.graph.nodes_geometry:
        transform, name = scene.graph[node]
        mesh = scene.geometry[name]
        solid = trimesh.Trimesh(trimesh.transform_points(mesh.vertices, transform), mesh.faces)
        yield (scene.graph.transforms.parents[node], node.split("_")[0]), solid


def test_roomplans_files_become_one_model(scanloom, house, tmp_path):
    plan = scanloom.json("plan", house / "rooms", "-o", tmp_path / "plan.json")["plan"]
    assert [room["name"] for room in plan["rooms"]] == ["Kitchen", "Hall", "Cupboard", "Loft"]
    assert [room["area"] for room in plan["rooms"]] == pytest.approx(AREAS, abs=0.002)
    assert [room["storey"] for room in plan["rooms"]] == [0, 0, 0, 1]
    assert [len(storey["partitions"]) for storey in plan["storeys"]] == [0, 1]
    assert [sorted(door["rooms"]) for door in plan["doors"]] == [[0, 1]]
    (window,) = plan["windows"]
    assert [window["width"], window["sill"]] == pytest.approx([1.5, 0.9], abs=0.001)
    assert [item["name"] for item in plan["objects"]] == ["Table"]
    assert plan["stairs"][0]["steps"][-1]["height"] == 2.8


def test_a_plan_read_again_gives_the_same_files(scanloom, house, tmp_path):
    write_all(scanloom, tmp_path, house / "plan.json")
    for name in (f"plan.{suffix}" for suffix in FORMATS):
        assert (tmp_path / name).read_bytes() == (house / name).read_bytes(), name


def test_a_released_plan_opens_whole(scanloom, tmp_path):
    released = Path(__file__).parents[1] / "Released/plan.json"
    assert write_all(scanloom, tmp_path, released) == json.loads(released.read_text())


def test_bad_json_and_bad_usage_are_named(scanloom, house, tmp_path):
    plan, path = json.loads((house / "plan.json").read_text()), tmp_path / "edited.json"
    plan["rooms"][3]["walls"][1]["end"][0] += 1
    path.write_text(json.dumps(plan))
    output = ("-o", tmp_path / "plan.pdf")
    assert (
        "edited.json: room 4 (寝室), wall 2" in scanloom.run("plan", path, *output, status=1).stderr
    )
    refusals = [
        (1, "only those files can be joined", [house / "rooms/Hall.json", house / "plan.json"]),
        (2, "5 names for 4 rooms", [house / "plan.json", "--names", "a,b,c,d,e"]),
        (2, "--up does not apply", [house / "plan.json", "--up", "z"]),
        (2, "is the scan itself", [house / "plan.glb", "-o", house / "plan.glb"]),
    ]
    for status, message, words in refusals:
        assert message in scanloom.run("plan", *words, *output, status=status).stderr
    assert not (tmp_path / "plan.pdf").exists()


@pytest.mark.parametrize(
    ("paper", "size"), [("a4", [595, 842]), ("a3", [842, 1191]), ("letter", [612, 792])]
)
def test_pdf_has_a_sheet_a_storey_at_its_stated_scale(scanloom, house, tmp_path, paper, size):
    pdf = tmp_path / "plan.pdf"
    scanloom.run("plan", house / "plan.json", "-o", pdf, "--paper", paper)
    info, text = poppler("pdfinfo", pdf), poppler("pdftotext", "-raw", pdf, "-")
    assert re.search(r"Pages: +2\n", info) and TITLE in info
    page = re.findall(r"Page size: +([\d.]+) x ([\d.]+)", info)[0]
    assert sorted(round(float(side)) for side in page) == size
    assert all(name in " ".join(text.split()) for name in [TITLE, "Up", "Down", *NAMES])
    assert_no_words_overprint(pdf)
    (scale,) = set(re.findall(r"Scale 1:(\d+)", text))
    poppler("pdftoppm", "-r", 144, "-f", 2, "-singlefile", "-png", pdf, tmp_path / "loft")
    pixels = np.asarray(Image.open(tmp_path / "loft.png").convert("RGB"), int)
    floor = np.abs(pixels - [246, 240, 228]).max(axis=2) < 2
    sides = [np.ptp(np.flatnonzero(floor.sum(axis) > 50)) + 1 for axis in (0, 1)]
    metres = np.sort(sides) / 2 / POINTS_PER_METRE * int(scale)
    assert metres == pytest.approx([4, 8], abs=0.03)


def test_svg_holds_names_as_text(house):
    root = ElementTree.parse(house / "plan.svg").getroot()
    text = " ".join(element.text or "" for element in root.iterfind(".//{*}text"))
    assert all(name in text for name in [TITLE, *NAMES])


def test_dxf_has_dimensions_joined_walls_and_pages(house):
    document = ezdxf.readfile(house / "plan.dxf")
    audit, model = document.audit(), document.modelspace()
    assert not audit.has_errors and not audit.has_fixes
    text = " ".join(entity.plain_text() for entity in model.query("TEXT"))
    assert all(name in text for name in [TITLE, *NAMES])
    lengths = set()
    for dimension in model.query("DIMENSION"):
        (label,) = dimension.get_geometry_block().query("TEXT")
        lengths.add(label.dxf.text)
        assert label.dxf.text == f"{dimension.get_measurement():.2f} m"
    assert {"5.00 m", "4.00 m", "8.00 m"} <= lengths
    # The loft's walls and its partition are one outline with one hole.
    assert len(model.query("HATCH")[1].paths) == 2
    for name in ("Sheet 1", "Sheet 2"):
        sheet = document.layout(name)
        assert sorted([sheet.dxf.paper_width, sheet.dxf.paper_height]) == [210, 297]
        view = sheet.viewports()[1].dxf
        assert f"Scale 1:{1000 * view.view_height / view.height:.0f} on A4" in text


def test_ifc_is_valid_and_its_spaces_have_their_volumes(house):
    model, log = ifcopenshell.open(house / "plan.ifc"), ifcopenshell.validate.json_logger()
    ifcopenshell.validate.validate(model, log, express_rules=True)
    assert model.schema == "IFC4" and log.statements == []
    assert [storey.Elevation for storey in model.by_type("IfcBuildingStorey")] == [0, 2.8]
    assert [space.Name for space in model.by_type("IfcSpace")] == NAMES
    shapes = {
        product: ifcopenshell.geom.create_shape(ifcopenshell.geom.settings(), product)
        for product in model.by_type("IfcProduct")
        if product.Representation
    }
    volumes = {key: ifcopenshell.util.shape.get_volume(shapes[key].geometry) for key in shapes}
    for space, area in zip(model.by_type("IfcSpace"), AREAS, strict=True):
        amounts = ifcopenshell.util.element.get_pset(space, "Qto_SpaceBaseQuantities")
        assert [amounts["NetVolume"], volumes[space]] == pytest.approx([2.5 * area] * 2, rel=1e-3)
    for filling in model.by_type("IfcDoor") + model.by_type("IfcWindow"):
        assert filling.FillsVoids[0].RelatingOpeningElement.VoidsElements
    walls = sum(solid.volume for (_, name), solid in solids(house / "plan.glb") if name == "Walls")
    assert sum(volumes[wall] for wall in model.by_type("IfcWall")) == pytest.approx(walls, rel=2e-3)


def test_glb_is_closed_solids_with_a_stairwell(house):
    parts = dict(solids(house / "plan.glb"))
    assert len(parts) == 5 and all(solid.is_volume for solid in parts.values())
    loft = parts["Floor 2", "Walls"]
    assert loft.bounds[:, 1] == pytest.approx([2.8, 5.3], abs=1e-4)
    assert loft.volume == pytest.approx((8.3 * 4.3 - 32 + 0.15) * 2.5, rel=0.005)
    # Each hole through a solid takes two from this number.
    assert parts["Floor 2", "Floor"].euler_number == 0


@pytest.mark.parametrize("seed", range(4))
def test_walls_that_almost_touch_are_all_built(scanloom, tmp_path, seed):
    """Each room has a thin fin, whose corners lie a millimetre or so from the wall's line."""
    random, rooms = np.random.default_rng(seed), []
    for left in range(0, 60, 5):
        fin = np.array([[3, 0], [3, 0.6], [3.02, 0]]) + random.normal(0, [0.004, 0.001], (3, 2))
        rooms.append(
            {"outline": (np.vstack([[0, 0], fin, [4, 0], [4, 3], [0, 3]]) + [left, 0]).tolist()}
        )
    (tmp_path / "fins.json").write_text(json.dumps({"rooms": rooms}))
    scanloom.run("plan", tmp_path / "fins.json", "-o", tmp_path / "plan.glb")
    walls = dict(solids(tmp_path / "plan.glb"))["Floor 1", "Walls"]
    assert walls.volume == pytest.approx(12 * (4.3 * 3.3 - 12 + 0.06 * 0.6) * 2.4, rel=0.005)


def test_csv_has_quantities_and_no_formula(house):
    with open(house / "plan.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["room"] for row in rows] == ["'" + NAMES[0], *NAMES[1:]]
    columns = ["floor_area_m2", "perimeter_m", "wall_area_m2", "volume_m3"]
    expected = [[20, 18, 45 - 1.8 - 1.8, 50], [12, 14, 35 - 1.8, 30]]
    for row, amounts in zip(rows, expected, strict=False):
        assert [float(row[column]) for column in columns] == pytest.approx(amounts, abs=0.005)


@pytest.mark.parametrize(
    ("sample", "counts"), [("roomplan-house", [13, 23, 11]), ("roomplan-flat.json", [3, 4, 4])]
)
def test_real_homes(scanloom, shared_sample, tmp_path, sample, counts):
    plan = write_all(scanloom, tmp_path, shared_sample(f"rooms/{sample}"))
    assert [len(plan[kind]) for kind in ("rooms", "doors", "windows")] == counts
    assert scanloom.json("plan", tmp_path / "plan.json", "-o", tmp_path / "p.csv")["plan"] == plan
    assert_no_words_overprint(tmp_path / "plan.pdf")
    assert all(solid.is_volume for _, solid in solids(tmp_path / "plan.glb"))
