"""Reading and writing PLY: a coloured cloud of 2 million points, and a mesh of 1 million faces."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import open3d as o3d

from bench.harness import Bench, Failure
from bench.table import Row
from bench.worker import Stages

POINT_COUNT = 2_000_000
GRID_SIDE = 708
COLORED_POINT = np.dtype([("position", "<f4", 3), ("color", "u1", 3)])
FACE = np.dtype([("count", "u1"), ("corners", "<i4", 3)])


def write_sample(path: Path, is_mesh: bool) -> None:
    """Random points in a room-sized box, as a scanning app would save them."""
    random = np.random.default_rng(0)
    points = np.zeros(GRID_SIDE**2 if is_mesh else POINT_COUNT, COLORED_POINT)
    points["position"] = random.uniform(-5, 5, (len(points), 3))
    points["color"] = random.integers(0, 256, (len(points), 3))
    cells = np.arange(GRID_SIDE * (GRID_SIDE - 1) - 1 if is_mesh else 0)
    faces = np.zeros(2 * len(cells), FACE)
    faces["count"] = 3
    offsets = np.array([0, 1, GRID_SIDE, 1, GRID_SIDE + 1, GRID_SIDE])
    faces["corners"] = (cells[:, None] + offsets).reshape(-1, 3)
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(points)}"]
    header += [f"property float {axis}" for axis in "xyz"]
    header += [f"property uchar {channel}" for channel in ("red", "green", "blue")]
    header += [f"element face {len(faces)}", "property list uchar int vertex_indices"]
    text = "\n".join([*header, "end_header\n"])
    path.write_bytes(text.encode() + points.tobytes() + faces.tobytes())


def open3d_copy(
    stages: Stages, source: str, target: str, is_mesh: bool, is_text: bool
) -> dict[str, int]:
    read = o3d.io.read_triangle_mesh if is_mesh else o3d.io.read_point_cloud
    write = o3d.io.write_triangle_mesh if is_mesh else o3d.io.write_point_cloud
    with stages("read"):
        model = read(source)
    with stages("write"):
        write(target, model, write_ascii=is_text)
    return {"vertices": len(model.vertices if is_mesh else model.points)}


def run(bench: Bench) -> Iterator[Row]:
    binary, text, copy = (bench.folder / f"{name}.ply" for name in ("binary", "text", "copy"))
    for kind, is_mesh in (("cloud", False), ("mesh", True)):
        write_sample(binary, is_mesh)
        bench.scanloom("convert", binary, "-o", text, "--ascii")
        for encoding, source in (("binary", binary), ("ascii", text)):
            ours = bench.scanloom("convert", source, "-o", copy, "--encoding", encoding)
            copy.unlink()
            theirs = bench.peer(open3d_copy, source, copy, is_mesh, source == text)
            copy.unlink()
            if ours.report["vertices"] != theirs.report["vertices"]:
                raise Failure(f"the two sides read different points from the {encoding} {kind}")
            for stage in ("read", "write"):
                name = f"{stage} {encoding} {kind}"
                yield Row(name, ours.stage(stage), theirs.stage(stage), "s", "lower")
