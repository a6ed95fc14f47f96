"""Drives a page from `scanloom view` in Chromium, as a user would."""

import io
import os
import re

import numpy as np
import trimesh
from PIL import Image

CHROMIUM = os.environ.get("CHROMIUM", "/usr/bin/chromium")
SOFTWARE_WEBGL = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
RED, GREEN, BLUE, MAGENTA, CYAN = (
    (255, 0, 0),
    (0, 255, 0),
    (0, 0, 255),
    (255, 0, 255),
    (0, 255, 255),
)
FLOOR, WALL = (120, 100, 80), (200, 200, 190)


class Viewer:
    """An open page. `complaints` gathers what its console says and what it tries to fetch."""

    def __init__(self, context, path):
        self.page = context.new_page()
        self.page.set_default_timeout(120_000)
        self.complaints = []
        self.page.on("console", self.hear)
        self.page.on("pageerror", self.complaints.append)
        self.page.on("request", lambda r: r.url == path.as_uri() or self.complaints.append(r.url))
        self.page.goto(path.as_uri())
        self.settle()

    def hear(self, message):
        # Chromium's own remark on any reading of pixels, screenshots included.
        if "GPU stall due to ReadPixels" not in message.text:
            self.complaints.append(message.text)

    def settle(self):
        self.page.wait_for_selector("body[aria-busy=false]", state="attached")

    def click(self, name):
        self.page.locator("label:visible, button:visible").get_by_text(name, exact=True).click(
            force=True
        )
        self.settle()

    def set(self, control, value):
        self.page.fill(f"#{control}", str(value))
        self.settle()

    def text(self, name):
        return self.page.text_content(f"#{name}")

    def number(self, name):
        return [float(word) for word in re.findall(r"-?[\d.]+", self.text(name))]

    def picture(self, name="stage"):
        """What is drawn under an element, without the labels on top of it."""
        self.settle()
        box = self.page.locator(f"#{name}").bounding_box()
        shot = self.page.screenshot(clip=box, style="main :is(p, span) { visibility: hidden }")
        return np.asarray(Image.open(io.BytesIO(shot)).convert("RGB")).astype(int)

    def find(self, color):
        """The middle, on the page, of what has this colour."""
        rows, columns = np.nonzero(where(self.picture(), color))
        assert len(rows) > 0
        box = self.page.locator("#stage").bounding_box()
        return np.array([box["x"] + columns.mean() + 0.5, box["y"] + rows.mean() + 0.5])

    def drag(self, start, end, button="left"):
        self.page.mouse.move(*start)
        self.page.mouse.down(button=button)
        self.page.mouse.move(*end, steps=2)
        self.page.mouse.up(button=button)
        self.settle()

    def scroll(self, pixels):
        self.page.mouse.move(200, 200)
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
        self.page.locator("#message, #piece-name").get_by_text(name).first.wait_for()
        self.settle()

    def save(self):
        with self.page.expect_download() as download:
            self.click("Save as GLB")
        return trimesh.load(download.value.path(), file_type="glb", process=False)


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


def room_mesh():
    """4 m by 3 m under a magenta ceiling, with red and blue marks 3.8 m apart at a wall's ends,
    a green mark on the floor at x 3.5, z 2.5, and a partition at x 1 from z 1 to z 3."""
    x, y, z = np.diag([4, 2.5, 3])
    origin = np.zeros(3)
    panels = [
        panel(origin, z, x, FLOOR),
        panel(y, x, z, MAGENTA),
        panel(origin, x, y, WALL),
        panel(z, y, x, WALL),
        panel(origin, y, z, WALL),
        panel(x, z, y, WALL),
        panel([1, 0, 1], [0, 1, 0], [0, 0, 2], WALL),
        panel([0, 1.6, 0.004], [0.2, 0, 0], [0, 0.2, 0], RED),
        panel([3.8, 1.6, 0.004], [0.2, 0, 0], [0, 0.2, 0], BLUE),
        panel([3.4, 0.004, 2.4], [0, 0, 0.2], [0.2, 0, 0], GREEN),
    ]
    return trimesh.util.concatenate(panels)
