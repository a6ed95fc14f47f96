"""The benchmark's own arithmetic and readers. Nothing here is timed."""

import sys
from itertools import islice

import numpy as np
import pytest

from bench import recording
from bench.harness import Failure, Skip, measure
from bench.table import Row, formatted


def test_a_ratio_above_one_favours_scanloom():
    rows = [Row("time", 2.0, 10.0, "s", "lower"), Row("rate", 50.0, 200.0, "/s", "higher")]
    lines = formatted([*rows, Row("points", 1200, None)], "Peer").splitlines()
    assert [line.split()[-1] for line in lines] == ["Ratio", "5.00x", "0.25x", "-"]


def test_peak_memory_is_the_jobs_own_and_not_its_parents():
    ballast = np.ones(300_000_000, np.uint8)
    run = measure(sys.executable, "-c", "data = b'x' * 100_000_000; print('{\"done\": 1}')")
    assert run.report == {"done": 1}
    assert 100 < run.peak_megabytes < ballast.nbytes / 2e6


def test_a_failed_job_gives_its_message():
    with pytest.raises(Failure, match="status 1: no luck"):
        measure(sys.executable, "-c", "raise SystemExit('no ' + 'luck')")


def test_the_peer_reads_the_demo_into_the_true_room(demo, tmp_path):
    frames = islice(recording.frames(demo / "recording"), 0, None, 6)
    low, high = np.quantile(np.concatenate([f.points() for f in frames]), [0.01, 0.99], axis=0)
    assert low == pytest.approx([0, 0, 0], abs=0.015)
    assert high == pytest.approx([5, 2.6, 4.2], abs=0.015)
    with pytest.raises(Skip):
        recording.frames(tmp_path)
