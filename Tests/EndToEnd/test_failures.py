"""Signals, full disks, a dying ffmpeg, memory limits and batches: nothing is half done or lost."""

import contextlib
import os
import re
import resource
import shlex
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
import trimesh

EARLIER = "earlier work"


@pytest.fixture
def outputs(tmp_path):
    folder = tmp_path / "outputs"
    folder.mkdir()
    return folder


def earlier_file(folder, name):
    (folder / name).write_text(EARLIER)
    return folder / name


def assert_untouched(out):
    assert list(out.parent.iterdir()) == [out]
    assert out.read_text() == EARLIER


def wait_until_writing(process, folder):
    """The unfinished file has no name, but the process's descriptors lead to it."""
    while True:
        assert process.poll() is None, "the program ended before it could be stopped"
        with contextlib.suppress(FileNotFoundError):
            for link in Path(f"/proc/{process.pid}/fd").iterdir():
                if link.readlink().parent == folder and link.stat().st_size:
                    return


def children(process):
    lists = Path(f"/proc/{process.pid}/task").glob("*/children")
    return [int(word) for path in lists for word in path.read_text().split()]


def has_ended(pid):
    for _ in range(600):
        try:
            if Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] == "Z":
                return True
        except (FileNotFoundError, ProcessLookupError):
            return True
        time.sleep(0.05)
    return False


def start(scanloom, *words):
    def hear_interrupts():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = [scanloom.path, *map(str, words)]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=hear_interrupts)  # noqa: PLW1509


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_while_writing_leaves_the_old_file_and_nothing_else(
    scanloom, demo, outputs, number
):
    out = earlier_file(outputs, "out.ply")
    words = ["--voxel", 0, "--frames", "0:60", "--ascii", "--refine", "off"]
    process = start(scanloom, "cloud", demo / "recording", "-o", out, *words)
    wait_until_writing(process, outputs)
    process.send_signal(number)
    assert process.wait() == -number
    assert_untouched(out)


@pytest.mark.parametrize("victim", ["scanloom", "ffmpeg"])
def test_a_death_while_making_a_video_leaves_no_file_and_no_process(
    scanloom, demo, outputs, victim
):
    out = earlier_file(outputs, "out.mp4")
    process = start(scanloom, "frames", demo / "recording", "-o", out, "--show", "mix")
    wait_until_writing(process, outputs)
    (encoder,) = children(process)
    os.kill(encoder if victim == "ffmpeg" else process.pid, signal.SIGKILL)
    message = process.communicate()[1]
    if victim == "ffmpeg":
        assert process.returncode == 1
        assert "out.mp4" in message and "ffmpeg was killed" in message
    assert has_ended(encoder)
    assert_untouched(out)


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("cloud", "out.ply"),
        ("reconstruct", "out.obj"),
        ("reconstruct", "out.usdz"),
        ("view", "out.html"),
        ("frames", "out.mp4"),
    ],
)
def test_a_disk_that_fills_keeps_the_old_file(scanloom, recording, outputs, command, name):
    def fill_disk_early():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    out = earlier_file(outputs, name)
    words = ["--show", "color"] if command == "frames" else []
    result = scanloom.run(
        command, recording, "-o", out, *words, status=1, preexec_fn=fill_disk_early
    )
    assert "cannot write" in result.stderr and "outputs/out" in result.stderr
    assert_untouched(out)


@pytest.mark.parametrize(("command", "name"), [("cloud", "a.ply"), ("reconstruct", "a.glb")])
def test_the_voxel_size_that_a_refusal_names_does_fit(scanloom, demo, tmp_path, command, name):
    words = [command, demo / "recording", "-o", tmp_path / name, "--max-memory", "250M"]
    refusal = scanloom.json(*words, "--voxel", 0.001, status=1)
    assert "integrate" not in refusal["seconds"] and "accumulate" not in refusal["seconds"]
    fitting = re.search(r"does not fit in 250 MB .*--voxel ([\d.]+) would fit", refusal["error"])[1]
    assert float(fitting) <= 0.03
    peak = tmp_path / "peak"
    timed = ["/usr/bin/time", "-f", "%M", "-o", peak, scanloom.path, *words, "--voxel", fitting]
    subprocess.run(timed, check=True, timeout=600)
    assert int(peak.read_text()) <= 250 * 1024


def test_the_voxel_size_named_for_a_plan_can_be_given(scanloom, demo, tmp_path):
    words = ["plan", demo / "recording", "-o", tmp_path / "plan.json"]
    refusal = scanloom.json(*words, "--voxel", 0.002, "--max-memory", "250M", status=1)
    fitting = re.search(r"--voxel ([\d.]+) would fit", refusal["error"])[1]
    assert len(scanloom.json(*words, "--voxel", fitting)["plan"]["rooms"]) == 1


def test_only_a_job_with_every_output_written_is_skipped(scanloom, recording, outputs):
    mesh, cloud = earlier_file(outputs, "mesh.ply"), outputs / "cloud.ply"
    words = ["replay", recording, "--speed", 0, "-o", mesh, "--cloud", cloud, "--skip-existing"]
    assert "skipped" not in scanloom.json(*words)
    assert len(trimesh.load(cloud).vertices) > 1000
    assert scanloom.json(*words)["skipped"] is True


def test_a_batch_survives_a_bad_recording_and_resumes(scanloom, recording, tmp_path):
    """Runs the commands that docs/installing.md shows."""
    page = (Path(__file__).resolve().parents[2] / "docs/installing.md").read_text()
    (lines,) = re.findall(r"^mkdir .*\nparallel .*", page, re.MULTILINE)
    for name in ("flat.1", "flat.2", "guest's café"):
        shutil.copytree(recording, tmp_path / "scans" / name)
    (tmp_path / "scans/broken").mkdir()

    def run_batch():
        script = f"PATH={shlex.quote(str(scanloom.path.parent))}:$PATH; {lines}"
        return subprocess.run(
            ["bash", "-c", script], cwd=tmp_path, capture_output=True, text=True, check=False
        )

    first = run_batch()
    assert first.returncode == 1, "parallel's status counts the failed jobs"
    assert "scans/broken" in first.stderr
    models = sorted((tmp_path / "models").iterdir())
    assert [path.name for path in models] == ["flat.1.glb", "flat.2.glb", "guest's café.glb"]
    assert len({path.read_bytes() for path in models}) == 1
    assert len(trimesh.load_mesh(models[0]).faces) > 50

    models[0].unlink()
    kept = [path.stat().st_ino for path in models[1:]]
    assert run_batch().stdout.count("Skipped") == 2
    assert models[0].read_bytes() == models[1].read_bytes()
    assert [path.stat().st_ino for path in models[1:]] == kept
