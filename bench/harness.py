"""What a suite works with: the recording, a scratch folder, and measured runs of both sides."""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from bench.table import Row

ROOT = Path(__file__).resolve().parents[1]
SKIP_STATUS = 77


class Skip(Exception):
    """The suite does not apply to this recording or machine."""


class Failure(Exception):
    """A job that should have worked did not."""


@dataclass(frozen=True)
class Run:
    """One finished process."""

    seconds: float
    """Scanloom's whole process; a peer's job without starting Python and importing libraries."""
    peak_megabytes: float
    report: dict[str, Any]
    """Scanloom's `--json` object, or what the peer's job returned, with `seconds` by stage."""

    def stage(self, *names: str) -> float:
        """The seconds of these stages together."""
        return sum(float(self.report["seconds"][name]) for name in names)


def time_and_memory(job: str, ours: Run, theirs: Run) -> Iterator[Row]:
    yield Row(f"{job}: time", ours.seconds, theirs.seconds, "s", "lower")
    yield Row(f"{job}: peak memory", ours.peak_megabytes, theirs.peak_megabytes, "MB", "lower")


class Bench:
    def __init__(self, program: Path, folder: Path, recording: Path | None, repeat: int) -> None:
        self.program = program
        self.folder = folder
        """For outputs; it is deleted at the end."""
        self._named_recording = recording
        self._repeat = repeat

    @cached_property
    def recording(self) -> Path:
        """The user's recording, or else the demo room with a photograph for every frame."""
        if self._named_recording:
            return self._named_recording.resolve()
        demo = self.folder / "demo"
        measure(self.program, "demo", "-o", demo, "--scan-only", "--photograph-every", 1, "--json")
        return demo / "recording"

    @property
    def truth(self) -> Path | None:
        """The folder with `surface.ply` and `seen.ply`, if the recording is a simulated one."""
        places = (self.recording / "truth", self.recording.parent / "truth")
        return next((place for place in places if (place / "seen.ply").is_file()), None)

    def scanloom(self, *words: object) -> Run:
        """Runs the program with these words and `--json`."""
        return self._fastest(lambda: measure(self.program, *words, "--json"))

    def peer(self, job: Callable[..., dict[str, Any] | None], *arguments: object) -> Run:
        """Calls `job(stages, *arguments)`, a top-level function, in a new process.

        The arguments travel as JSON, so paths arrive as strings. `stages` is a `worker.Stages`.
        """
        words = (job.__module__, job.__name__, json.dumps(arguments, default=str))

        def once() -> Run:
            run = measure(sys.executable, "-m", "bench.worker", *words)
            return replace(run, seconds=run.stage("total"))

        return self._fastest(once)

    def script(self, *words: object) -> Run:
        """Runs a Python script that prints its stages' seconds, whose sum is its time."""

        def once() -> Run:
            run = measure(sys.executable, *words)
            return replace(run, seconds=sum(run.report.values()))

        return self._fastest(once)

    def _fastest(self, once: Callable[[], Run]) -> Run:
        return min((once() for _ in range(self._repeat)), key=lambda run: run.seconds)


def measure(*command: object) -> Run:
    """Runs a command whose last line of output is a JSON object."""
    words = [str(word) for word in command]
    launcher = [sys.executable, "-I", "-S", str(ROOT / "bench/launcher.py")]
    result = subprocess.run(launcher + words, capture_output=True, text=True, cwd=ROOT, check=False)
    last_words = " ".join(result.stderr.strip().splitlines()[-2:])
    if result.returncode == SKIP_STATUS:
        raise Skip(last_words)
    if result.returncode != 0:
        raise Failure(f"'{' '.join(words)}' ended with status {result.returncode}: {last_words}")
    report, usage = [line for line in result.stdout.splitlines() if line][-2:]
    seconds, peak_bytes = map(float, usage.split())
    return Run(seconds, peak_bytes / 1e6, json.loads(report))
