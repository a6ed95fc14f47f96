"""A floor plan, from the recording and from its mesh and cloud."""

import json
from collections.abc import Iterator
from typing import Any

from bench.harness import Bench, Failure, Skip
from bench.table import Row

PEER = "Target"


def run(bench: Bench) -> Iterator[Row]:
    output, mesh, cloud = (bench.folder / f"plan{end}" for end in (".svg", ".ply", "-cloud.ply"))
    try:
        whole = bench.scanloom("plan", bench.recording, "-o", output)
    except Failure as failure:
        if "no floor plan" not in str(failure):
            raise
        raise Skip("the recording is not of a room") from failure
    yield Row("from the recording: time", whole.seconds, 3.0, "s", "lower")
    yield Row("from the recording: peak memory", whole.peak_megabytes, 1000, "MB", "lower")
    bench.scanloom("reconstruct", bench.recording, "--color", "none", "-o", mesh)
    bench.scanloom("cloud", bench.recording, "-o", cloud)
    for name, model in (("mesh", mesh), ("cloud", cloud)):
        seconds = bench.scanloom("plan", model, "-o", output).seconds
        yield Row(f"from its {name}: time", seconds, 3.0, "s", "lower")
    if bench.truth and (bench.truth / "plan.json").is_file():
        yield from errors(whole.report["plan"], json.loads((bench.truth / "plan.json").read_text()))


def errors(plan: dict[str, Any], truth: dict[str, Any]) -> Iterator[Row]:
    """The worst of each kind. Rooms are paired by area, and doors and windows by width."""

    def pairs(kind: str, key: str) -> list[tuple[Any, Any]]:
        found, real = (sorted(side[kind], key=lambda item: item[key]) for side in (plan, truth))
        if len(found) != len(real):
            raise Failure(f"the plan has {len(found)} {kind}, not {len(real)}")
        return list(zip(found, real, strict=True))

    rooms = pairs("rooms", "area")
    sides = [zip(sorted(a["size"]), sorted(b["size"]), strict=True) for a, b in rooms]
    length = max(abs(found - real) for side in sides for found, real in side)
    area = max(abs(found["area"] / real["area"] - 1) for found, real in rooms)
    ceiling = abs((plan["ceiling_height"] or 0) - truth["ceiling_height"])
    openings = pairs("doors", "width") + pairs("windows", "width")
    sizes = [abs((a[key] or 0) - b[key]) for a, b in openings for key in ("width", "height")]
    yield Row("error in length", 1000 * length, 20.0, "mm", "lower")
    yield Row("error in area", 100 * area, 1.0, "%", "lower")
    yield Row("error in ceiling height", 1000 * ceiling, 10.0, "mm", "lower")
    yield Row("error in doors and windows", 1000 * max(sizes, default=0), 50.0, "mm", "lower")
