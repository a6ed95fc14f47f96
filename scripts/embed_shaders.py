"""Compiles each shader in Shaders/ to SPIR-V, turns that into Metal, and embeds both in Swift.

usage: embed_shaders.py [--check | --metal FOLDER]

The Swift files are committed, so building needs no shader compiler. With --check nothing is
written, and each must match its source. --metal writes out the embedded Metal, for Apple's
compiler to check.
"""

import base64
import hashlib
import json
import re
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
GENERATED = ROOT / "Sources/ScanloomGPU/Generated"
STAGES = (".comp", ".vert", ".frag")
# Shader.metalConstantsIndex
CONSTANTS_INDEX = 8


def fingerprint(source: Path, embedded: str) -> str:
    """Of the source, its includes and what was made of them, since compilers' outputs differ."""
    text = source.read_text()
    for name in re.findall(r'#include "(.+)"', text):
        text += (source.parent / name).read_text()
    return hashlib.sha256((text + embedded).encode()).hexdigest()[:16]


def metal(source: Path, binary: Path) -> str:
    command = ["spirv-cross", str(binary), "--msl", "--msl-ios", "--msl-version", "20100"]
    command += ["--msl-decoration-binding", "--rename-entry-point", "main", source.stem]
    text = subprocess.check_output([*command, source.suffix[1:]], text=True)
    # Push constants have no binding, and would share index 0 with the first storage buffer.
    text = re.sub(
        r"(constant \w+& \w+) \[\[buffer\(\d+\)", rf"\1 [[buffer({CONSTANTS_INDEX})", text
    )
    indices = re.findall(r"\[\[buffer\((\d+)\)", text)
    if len(indices) != len(set(indices)):
        sys.exit(f"two of the buffers of {source.name} have one index in Metal")
    return re.sub(r"(?m) +$", "", text).rstrip()


def embed(source: Path, target: Path, binary: Path) -> None:
    subprocess.run(["glslangValidator", "--quiet", "-V", source, "-o", binary], check=True)
    reflection = json.loads(subprocess.check_output(["spirv-cross", binary, "--reflect"]))
    threads = reflection["entryPoints"][0].get("workgroup_size", [1, 1, 1])
    words = "\n".join(textwrap.wrap(base64.b64encode(binary.read_bytes()).decode(), 92))
    words, code = (textwrap.indent(text, " " * 6) for text in (words, metal(source, binary)))
    body = (
        f"// swift-format-ignore-file\n\nextension Shader {{\n"
        f"  package static let {source.stem} = Shader(\n"
        f'    name: "{source.stem}", threadsPerGroup: {threads},\n'
        f'    base64: """\n{words}\n      """,\n    metal: """\n{code}\n      """)\n}}\n'
    )
    origin = f"Shaders/{source.name} ({fingerprint(source, body)})"
    target.write_text(f"// Made by `make shaders` from {origin}.\n{body}")


def check(source: Path, target: Path, binary: Path) -> None:
    heading, _, body = (target.read_text() if target.exists() else "").partition("\n")
    if fingerprint(source, body) not in heading:
        sys.exit(f"{target.name} does not match {source.name}; run `make shaders`")
    binary.write_bytes(base64.b64decode(body.split('"""')[1]))
    subprocess.run(["spirv-val", "--target-env", "vulkan1.0", binary], check=True)


def export(source: Path, target: Path, _: Path) -> None:
    code = textwrap.dedent(target.read_text().split('"""')[3])
    (Path(sys.argv[-1]) / f"{source.stem}.metal").write_text(code)


def main() -> None:
    action = check if "--check" in sys.argv else export if "--metal" in sys.argv else embed
    with tempfile.TemporaryDirectory() as folder:
        for source in sorted(ROOT.glob("Shaders/*")):
            if source.suffix in STAGES:
                action(source, GENERATED / f"Shader+{source.stem}.swift", Path(folder) / "code.spv")


if __name__ == "__main__":
    main()
