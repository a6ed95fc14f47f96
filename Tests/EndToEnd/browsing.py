"""Drives a page from `scanloom view` in Chromium, as a user would."""

import io
import json
import os
import re
import shutil

import numpy as np
import trimesh
from PIL import Image
from scipy.ndimage import distance_transform_edt

BROWSER_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
# Composing the page on the simulated GPU too would take three times as long.
SOFTWARE_WEBGL = [
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-gpu-compositing",
]
RED, GREEN, BLUE, MAGENTA, CYAN = (
    (255, 0, 0),
    (0, 255, 0),
    (0, 0, 255),
    (255, 0, 255),
    (0, 255, 255),
)
FLOOR, WALL = (120, 100, 80), (200, 200, 190)


def find_chromium(own_download):
    """The program that CHROMIUM names, or one on the path, or else Playwright's own."""
    names = [os.environ["CHROMIUM"]] if "CHROMIUM" in os.environ else [*BROWSER_NAMES, own_download]
    return next(filter(None, map(shutil.which, names)), None)


class Viewer:
    """An open page. `complaints` gathers what its console says and what it tries to fetch."""

    def __init__(self, context, path, is_touched=False):
        self.path, self.is_touched = path, is_touched
        self.page = context.new_page()
        self.page.set_default_timeout(60_000)
        self.complaints = []
        self.page.on("console", self.hear)
        self.page.on("pageerror", self.complaints.append)
        self.page.on("request", lambda r: r.url == path.as_uri() or self.complaints.append(r.url))
        self.page.goto(path.as_uri())
        self.fingers = context.new_cdp_session(self.page)
        self.settle()

    def hear(self, message):
        # Chromium's own remark on any reading of pixels, screenshots included.
        if "GPU stall due to ReadPixels" not in message.text:
            self.complaints.append(message.text)

    def settle(self):
        self.page.wait_for_selector("body[aria-busy=false]", state="attached")

    def control(self, name):
        """The button or label that shows this text, or has it for a name."""
        text = json.dumps(name, ensure_ascii=False)
        kinds = (f":text-is({text})", f"[aria-label={text}]", f":has(> span:text-is({text}))")
        return self.page.locator(",".join(f":is(label, button){k}:visible" for k in kinds)).first

    def click(self, *names):
        for name in names:
            control = self.control(name)
            (control.tap if self.is_touched else control.click)(force=True)
            self.settle()

    def open(self, sheet):
        if self.control(sheet).get_attribute("aria-expanded") != "true":
            self.click(sheet)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.settle()

    def tab_to(self, name):
        """Presses Tab until the control of this name has the focus."""
        named = """name => [document.activeElement, ...document.activeElement.labels ?? []].some(
            node => node.ariaLabel === name || node.innerText.split("\\n")[0] === name)"""
        for _ in range(80):
            if self.page.evaluate(named, name):
                return
            self.page.keyboard.press("Tab")
        raise AssertionError(f"Tab does not reach {name}")

    def enter(self, *names):
        """Works buttons by keyboard."""
        for name in names:
            self.tab_to(name)
            self.press("Space")

    def tap(self, *places):
        for place in places:
            tap = self.page.touchscreen.tap if self.is_touched else self.page.mouse.click
            tap(*map(float, place))
            self.settle()

    def touch(self, *moments):
        """Each moment lists where the fingers are."""
        for index, places in enumerate([*moments, []]):
            kind = "touchEnd" if len(places) == 0 else "touchMove" if index else "touchStart"
            points = [{"x": float(x), "y": float(y)} for x, y in places]
            self.fingers.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        self.page.evaluate("new Promise(requestAnimationFrame)")
        self.settle()

    def on_plan(self, *points, drawing="plan"):
        """Where points (x, z) are on the page, going by how the first room is drawn."""
        header = re.search(r'class="page">(.*)', self.path.read_text())[1]
        outline = np.array(json.loads(header)["plan"]["rooms"][0]["outline"])
        drawn = self.outlines(f"#{drawing} .room")[0]
        mapping = np.linalg.lstsq(np.c_[outline, np.ones(len(outline))], drawn)[0]
        return np.squeeze(np.c_[points, np.ones(len(points))] @ mapping)

    def outlines(self, selector):
        """The corners, on the page, of each path."""
        script = """paths => paths.map(path => [path.getAttribute("d"),
            path.ownerSVGElement.getBoundingClientRect().toJSON()])"""
        return [
            np.float64(re.findall(r"-?[\d.]+", data)).reshape(-1, 2) + (box["x"], box["y"])
            for data, box in self.page.eval_on_selector_all(selector, script)
        ]

    def middle(self, selector):
        box = self.page.locator(selector).bounding_box()
        return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])

    def face(self, direction):
        """Turns the walker to a direction (x, z), going by the way that a short step leads."""
        start, middle = self.feet(), self.middle("#stage")
        self.scroll(-100)
        dx, _, dz = self.feet() - start
        self.scroll(100)
        # The pointer is captured, so it may leave the window.
        turn = np.angle(complex(*direction[::-1]) / complex(dz, dx))
        self.drag(middle, middle + (turn / 0.004, 0))

    def feet(self):
        return np.array(self.number("place"))

    def set(self, control, value):
        self.page.fill(f"#{control}", str(value))
        self.settle()

    def text(self, name):
        return self.page.text_content(f"#{name}")

    def number(self, name):
        return [float(word) for word in re.findall(r"-?[\d.]+", self.text(name))]

    def number_in(self, field):
        return float(self.page.input_value(f"#{field}"))

    def picture(self, name="stage"):
        """What is drawn under an element, without the controls on top of it."""
        self.settle()
        box = self.page.locator(f"#{name}").bounding_box()
        shot = self.page.screenshot(
            clip=box,
            style="#app :is(header, nav, aside, #corner, #foot, #marks, p, span) { opacity: 0 }",
        )
        return np.asarray(Image.open(io.BytesIO(shot)).convert("RGB")).astype(int)

    def find(self, color):
        """The middle, on the page, of what has this colour."""
        rows, columns = np.nonzero(where(self.picture(), color))
        assert len(rows) > 0
        box = self.page.locator("#stage").bounding_box()
        return np.array([box["x"] + columns.mean() + 0.5, box["y"] + rows.mean() + 0.5])

    def spot(self, color):
        """A place on the page that lies deep within what has this colour."""
        depths = distance_transform_edt(where(self.picture(), color))
        box = self.page.locator("#stage").bounding_box()
        return np.unravel_index(depths.argmax(), depths.shape)[::-1] + np.array(
            [box["x"], box["y"]]
        )

    def drag(self, start, end, button="left"):
        if self.is_touched:
            return self.touch([start], [np.add(start, end) / 2], [end])
        self.page.mouse.move(*start)
        self.page.mouse.down(button=button)
        self.page.mouse.move(*end, steps=2)
        self.page.mouse.up(button=button)
        self.settle()

    def scroll(self, pixels):
        self.page.mouse.move(*self.middle("#stage"))
        self.page.mouse.wheel(0, pixels)
        self.page.evaluate("new Promise(requestAnimationFrame)")
        self.settle()

    def drop(self, name, data, at=(250, 200)):
        script = """([name, bytes, [clientX, clientY]]) => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
            dispatchEvent(new DragEvent("drop", { dataTransfer, clientX, clientY }));
        }"""
        self.page.evaluate(script, [name, list(data), [float(value) for value in at]])
        self.page.locator("#message, #pieces").get_by_text(name).first.wait_for(state="attached")
        self.settle()

    def download(self, button):
        self.open("Save")
        with self.page.expect_download() as download:
            self.click(button)
        self.click("Close")
        return download.value

    def save(self):
        return trimesh.load(self.download("Save as GLB").path(), file_type="glb", process=False)

    def saved_bounds(self):
        """Those of each node of the saved scene, by its name."""
        return node_bounds(self.save())


def node_bounds(scene):
    meshes = scene.dump()
    return {mesh.metadata["node"]: mesh.bounds for mesh in meshes}


def where(picture, color):
    """The pixels of a colour; of a pure one, under any light."""
    if set(color) <= {0, 255}:
        return np.where(np.array(color) > 0, picture > 90, picture < 18).all(axis=-1)
    return (abs(picture - color) <= 3).all(axis=-1)


def changed(before, after):
    """The share of pixels that differ visibly."""
    return (abs(before - after).max(axis=-1) > 12).mean()


def panel(corner, along, across, color):
    """A rectangle that faces along × across."""
    corner, along, across = np.array([corner, along, across], dtype=float)
    corners = [corner, corner + along, corner + along + across, corner + across]
    return trimesh.Trimesh(corners, [[0, 1, 2], [0, 2, 3]], vertex_colors=[color] * 4)


def block(low, high, color):
    """A box as a scanner sees it: in small triangles, and without an underside."""
    mesh = trimesh.creation.box(bounds=[low, high]).subdivide_to_size(0.25)
    mesh.update_faces(mesh.face_normals[:, 1] > -0.5)
    mesh.visual.vertex_colors = color
    return mesh


def walls(width, depth, bottom, top):
    x, y, z = np.diag([width, top - bottom, depth])
    origin = np.array([0, bottom, 0])
    sides = [(origin, x, y), (origin + z, y, x), (origin, y, z), (origin + x, z, y)]
    return [panel(*side, WALL) for side in sides]


def room_mesh(*things):
    """4 m by 3 m, under a magenta ceiling at 2.5 m."""
    x, y, z = np.diag([4, 2.5, 3])
    faces = [panel([0, 0, 0], z, x, FLOOR), panel(y, x, z, MAGENTA), *walls(4, 3, 0, 2.5)]
    return trimesh.util.concatenate([*faces, *things])


def house_mesh():
    """Two storeys of 6 m by 4 m. Green stairs climb 2.8 m along the wall at z 0, from x 1 to 4.25."""
    faces = [*walls(6, 4, 0, 2.8), *walls(6, 4, 2.8, 5.3)]
    faces += [panel([0, 0, 0], [0, 0, 4], [6, 0, 0], FLOOR)]
    faces += [panel([0, 5.3, 0], [6, 0, 0], [0, 0, 4], MAGENTA)]
    for x, z, width, depth in [(0, 1, 6, 3), (0, 0, 1, 1), (4.25, 0, 1.75, 1)]:
        faces += [panel([x, 2.8, z], [0, 0, depth], [width, 0, 0], BLUE)]
        faces += [panel([x, 2.5, z], [width, 0, 0], [0, 0, depth], MAGENTA)]
    for step in range(14):
        x, y = 1 + 0.25 * step, 0.2 * step
        faces += [panel([x, y, 0], [0, 0, 1], [0, 0.2, 0], WALL)]
        if step < 13:
            faces += [panel([x, y + 0.2, 0], [0, 0, 1], [0.25, 0, 0], GREEN)]
            faces += [panel([x, 0, 1], [0.25, 0, 0], [0, y + 0.2, 0], WALL)]
    return trimesh.util.concatenate(faces)
