"""The default job on real rooms: its time beside Open3D's untextured mesh, and its tidiness."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench.harness import ROOT, Bench, Skip, time_and_memory
from bench.table import Row

SAMPLES = ROOT.parent / "shared"
ROOMS = (
    "arkitscenes-kitchen",
    "arkitscenes-kitchen-again",
    "hololens-lounge",
    "3dscanner-corridor",
)


def run(bench: Bench) -> Iterator[Row]:
    if not all((SAMPLES / "data/recordings" / name).is_dir() for name in ROOMS):
        raise Skip("the real recordings in ../shared/data are not on this machine")
    our_file, their_file = bench.folder / "room.glb", bench.folder / "peer-room.ply"
    for name in (*ROOMS, "simulated-flat"):
        recording = SAMPLES / "data/recordings" / name
        ours = bench.scanloom("reconstruct", recording, "-o", our_file, "--backend", "cpu")
        theirs = bench.script(SAMPLES / "tools/peer.py", "fuse", recording, their_file, 0.02)
        yield from time_and_memory(name, ours, theirs)
        # Tidiness is judged from the recorded poses.
        bench.scanloom("reconstruct", recording, "-o", our_file, "--keep-axes", "--refine", "off")
        first, second = (tidiness(model, recording) for model in (our_file, their_file))
        yield Row(f"{name}: phantom", 100 * first["phantom"], 100 * second["phantom"], "%")
        yield Row(f"{name}: explained", first["explained"], second["explained"])
        yield Row(f"{name}: pieces", first["pieces"], second["pieces"])
        yield Row(f"{name}: border", first["rim"], second["rim"], "m/m²")


def tidiness(model: Path, recording: Path) -> Any:
    words = [sys.executable, str(SAMPLES / "tools/tidiness.py"), str(model), str(recording)]
    return json.loads(subprocess.run(words, check=True, capture_output=True).stdout)
