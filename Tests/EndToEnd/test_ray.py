"""The Ray driver on a real cluster of two nodes, both on this machine's loopback address."""

import csv
import shlex
import shutil
import subprocess
import sys
import time

import pytest
import trimesh
from conftest import ROOT

NAMES = ["=1+1", "bad", "first", "second $(touch x)"]
# Ray then sends no statistics, and keeps to the loopback address. It reads these when imported.
LOCAL = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
NODE = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 80 << 20}


@pytest.fixture
def cluster(monkeypatch):
    """The cluster and its second node, which claims to have a GPU."""
    for name, value in LOCAL.items():
        monkeypatch.setenv(name, value)
    from ray.cluster_utils import Cluster

    alert = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500}
    cluster = Cluster()
    try:
        cluster.add_node(**NODE, num_gpus=0, include_dashboard=False, _system_config=alert)
        yield cluster, cluster.add_node(**NODE, num_gpus=1)
    finally:
        cluster.shutdown()


def test_a_bad_recording_and_a_killed_node_stop_nothing_and_a_second_run_resumes(
    cluster, scanloom, recording, tmp_path
):
    cluster, gpu_node = cluster
    scans, models, calls, stall = (tmp_path / name for name in ("in", "out", "calls", "stall"))
    for name in NAMES:
        shutil.copytree(recording, scans / name)
    for depth in (scans / "bad").glob("depth_*"):
        depth.write_bytes(b"not a picture")
    # It notes each call. While `stall` exists, a job on the GPU waits for its node to be killed.
    program = tmp_path / "program"
    program.write_text(f"""#!/bin/sh
        echo "gpu=$SCANLOOM_GPU $*" >>{shlex.quote(str(calls))}
        if [ -n "$SCANLOOM_GPU" ] && [ -e {shlex.quote(str(stall))} ]; then
          while [ -e {shlex.quote(str(stall))} ]; do sleep 0.1; done; exit 1
        fi
        exec {shlex.quote(str(scanloom.path))} "$@"
        """)
    program.chmod(0o755)
    calls.touch()

    def start():
        words = [scans, models, "--address", cluster.address, "--program", program]
        driver = ROOT / "Examples/Ray/reconstruct_all.py"
        return subprocess.Popen([sys.executable, driver, *words, "--options=--voxel 0.05"])

    def table():
        with (models / "results.csv").open(newline="") as file:
            return {row["recording"]: row for row in csv.DictReader(file)}

    stall.touch()
    driver = start()
    try:
        deadline = time.monotonic() + 120
        while "gpu=0" not in calls.read_text():
            assert time.monotonic() < deadline and driver.poll() is None
            time.sleep(0.1)
        cluster.remove_node(gpu_node, allow_graceful=False)
        assert driver.wait(timeout=240) == 1
    finally:
        stall.unlink()
        driver.kill()

    first = table()
    assert [row["status"] for row in first.values()] == ["done", "failed", "done", "done"]
    assert list(first) == ["'=1+1", *NAMES[1:]]
    assert str(scans / "bad") in first["bad"]["error"]
    for name, row in zip(NAMES, first.values(), strict=True):
        if name != "bad":
            mesh = trimesh.load_mesh(models / f"{name}.glb", process=False)
            assert len(mesh.faces) == int(row["triangles"]) > 0
    lines = calls.read_text().splitlines()
    assert len(lines) == len(NAMES) + 1
    assert all(line.endswith("auto" if line.startswith("gpu=0") else "cpu") for line in lines)

    shutil.copytree(recording, scans / "bad", dirs_exist_ok=True)
    cluster.add_node(**NODE, num_gpus=1)
    assert start().wait(timeout=240) == 0
    second = table()
    assert (second["bad"]["status"], second["bad"]["gpu"]) == ("done", "0")
    assert second["first"] == first["first"]
    assert len(calls.read_text().splitlines()) == len(lines) + 1
