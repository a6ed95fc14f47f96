"""Rows of results, and how they are printed."""

import os
import platform
import re
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class Row:
    """One figure for each side. With `better`, the table shows their ratio."""

    name: str
    ours: float | None
    theirs: float | None
    unit: str = ""
    better: Literal["lower", "higher"] | None = None

    @property
    def ratio(self) -> float | None:
        """How many times better Scanloom's figure is."""
        if not (self.better and self.ours and self.theirs):
            return None
        return self.theirs / self.ours if self.better == "lower" else self.ours / self.theirs


def figure(value: float | None, unit: str) -> str:
    if value is None:
        return "-"
    digits = f"{value:,.0f}" if isinstance(value, int) or abs(value) >= 100 else f"{value:#.3g}"
    return f"{digits} {unit}".rstrip()


def formatted(rows: list[Row], peer: str) -> str:
    lines = [("", "Scanloom", peer, "Ratio")]
    for row in rows:
        ratio = f"{row.ratio:.2f}x" if row.ratio else ""
        lines.append((row.name, figure(row.ours, row.unit), figure(row.theirs, row.unit), ratio))
    width = max(36, *(len(row.name) for row in rows))
    return "\n".join(
        f"  {name:{width}} {ours:>16} {theirs:>16} {ratio:>9}".rstrip()
        for name, ours, theirs, ratio in lines
    )


def machine() -> str:
    """The processor, the cores that this process may use, the memory and the peers' versions."""
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    gibibytes = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    peers = sorted(
        f"{package.name} {package.version}"
        for package in metadata.distributions()
        if package.name.startswith(("open3d", "opencv"))
    )
    processor = model[1] if model else platform.machine()
    return (
        f"{processor}, {cores} cores, {gibibytes:.0f} GiB, {platform.system()}; {', '.join(peers)}"
    )
