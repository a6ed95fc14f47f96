"""Small models with known colours, and a way to see what the program made of them."""

import base64
import io
import json

import numpy as np
import trimesh
from PIL import Image

RED, BLUE = (255, 0, 0), (0, 0, 255)
SQUARE = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], "f4")


def halves(form="PNG", left=RED, right=BLUE, **options):
    """The bytes of a picture with a left and a right colour."""
    pixels = np.array([[left] * 32 + [right] * 32] * 48, "u1")
    Image.fromarray(pixels).save(file := io.BytesIO(), form, **options)
    return file.getvalue()


def data_uri(content):
    return "data:;base64," + base64.b64encode(content).decode()


def gltf(path, arrays=None, picture=None, primitive=None, node=None, **members):
    """Writes a square with one material. `arrays` become accessors 2, 3… and attributes."""
    arrays = {"indices": np.array([[0], [1], [2], [0], [2], [3]], "u4"), "POSITION": SQUARE} | {
        name: np.array(values, "f4") for name, values in (arrays or {}).items()
    }
    places = dict(enumerate(arrays.values()))
    attributes = {name: place for place, name in enumerate(arrays) if name.isupper()}
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0} | (node or {})],
        "meshes": [
            {
                "primitives": [
                    {"attributes": attributes, "indices": 0, "material": 0} | (primitive or {})
                ]
            }
        ],
        "materials": [
            {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}} if picture else {}}
        ],
        "buffers": [
            {"uri": data_uri(a.tobytes()), "byteLength": a.nbytes} for a in places.values()
        ],
        "bufferViews": [{"buffer": n, "byteLength": a.nbytes} for n, a in places.items()],
        "accessors": [
            {
                "bufferView": n,
                "count": len(a),
                "componentType": 5126 if n else 5125,
                "type": f"VEC{a.shape[1]}" if n else "SCALAR",
                "min": a.min(0).tolist(),
                "max": a.max(0).tolist(),
            }
            for n, a in places.items()
        ],
    }
    if picture:
        document |= {"textures": [{"source": 0}], "images": [{"uri": data_uri(picture)}]}
    path.write_text(json.dumps(document | members))
    return path


def obj(folder, material, u=0.25):
    """Writes a triangle whose corners all have the texture coordinate (u, 0.5)."""
    (folder / "scan.mtl").write_text(f"newmtl a\n{material}\n")
    lines = ["mtllib scan.mtl", "v 0 0 0", "v 1 0 0", "v 0 1 0", f"vt {u} 0.5", "usemtl a"]
    (folder / "scan.obj").write_text("\n".join([*lines, "f 1/1 2/1 3/1", ""]))
    return folder / "scan.obj"


def as_ply(scanloom, path, **options):
    """The model as trimesh reads it from our PLY."""
    scanloom.run("convert", path, "-o", output := path.parent / "seen.ply", **options)
    return trimesh.load(output, process=False)


def colours(scanloom, path):
    return as_ply(scanloom, path).visual.vertex_colors[:, :3].astype(int)


def face_colours_in_glb(scanloom, path):
    """The texel at the middle of each triangle of our GLB, as trimesh finds it."""
    scanloom.run("convert", path, "-o", output := path.parent / "seen.glb")
    found = []
    for part in trimesh.load_scene(output, process=False).geometry.values():
        pixels = np.array(part.visual.material.baseColorTexture.convert("RGB"))
        u, v = (part.visual.uv[part.faces].mean(axis=1) % 1).T
        found += pixels[
            ((1 - v) * len(pixels)).astype(int), (u * pixels.shape[1]).astype(int)
        ].tolist()
    return np.array(found)


def assert_near(found, expected, within):
    assert len(found) and np.abs(np.subtract(found, expected)).max() <= within, found
