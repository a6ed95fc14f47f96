"""Compiles each kernel in Shaders/ to SPIR-V and embeds it in a Swift file.

usage: embed_shaders.py [--check]

The Swift files are committed, so building needs no shader compiler. With --check nothing is
written: each must match its source, and SPIRV-Cross must be able to turn it into Metal.
"""

import base64
import hashlib
import re
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
GENERATED = ROOT / "Sources/ScanloomVulkan/Generated"


def fingerprint(source: Path) -> str:
    """Of the source and what it includes. Compilers differ, so SPIR-V cannot be compared."""
    text = source.read_text()
    for name in re.findall(r'#include "(.+)"', text):
        text += (source.parent / name).read_text()
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def embed(source: Path, target: Path, binary: Path) -> None:
    subprocess.run(["glslangValidator", "--quiet", "-V", "-g0", source, "-o", binary], check=True)
    lines = textwrap.wrap(base64.b64encode(binary.read_bytes()).decode(), 92)
    target.write_text(
        f"// Made by `make shaders` from Shaders/{source.name} ({fingerprint(source)}).\n\n"
        f'extension Shader {{\n  static let {source.stem} = Shader(\n    base64: """\n'
        + "".join(f"      {line}\n" for line in lines)
        + '      """)\n}\n'
    )


def check(source: Path, target: Path, binary: Path) -> None:
    if not target.exists() or fingerprint(source) not in target.read_text():
        sys.exit(f"{target.name} does not match {source.name}; run `make shaders`")
    binary.write_bytes(base64.b64decode(target.read_text().split('"""')[1]))
    subprocess.run(["spirv-val", "--target-env", "vulkan1.0", binary], check=True)
    metal = ["spirv-cross", "--msl", "--msl-ios", "--msl-version", "20100", str(binary)]
    if "kernel void" not in subprocess.check_output(metal, text=True):
        sys.exit(f"SPIRV-Cross made no Metal kernel of {source.name}")


def main() -> None:
    action = check if "--check" in sys.argv else embed
    GENERATED.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        for source in sorted(ROOT.glob("Shaders/*.comp")):
            action(source, GENERATED / f"Shader+{source.stem}.swift", Path(folder) / "kernel.spv")


if __name__ == "__main__":
    main()
