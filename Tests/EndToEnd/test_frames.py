"""`scanloom frames` and `cloud --upsample`, read back with OpenCV."""

import json
import shutil
import subprocess

import cv2
import numpy as np
import pytest

FRAMES, NEAR_MM, FAR_MM = 12, 1000, 2000
LEFT, RIGHT = (20, 10), (20, 50)
needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")


def read(path):
    image = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
    return image if image.ndim == 2 else image[..., 2::-1].astype(int)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.fixture
def scan(tmp_path):
    """A still camera at 30 frames a second, with a photograph on every second frame.

    A red wall on the left recedes 10 cm a frame; a blue one on the right stays at 2 m, with
    medium confidence. The corner has low confidence, and in frame 4 no reading.
    """
    folder = tmp_path / "scan"
    folder.mkdir()
    for number in range(FRAMES):
        depth = np.full((48, 64), FAR_MM, np.uint16)
        depth[:, :32] = NEAR_MM + 100 * number
        confidence = np.full((48, 64), 1, np.uint8)
        confidence[:, :32] = 2
        confidence[:4, -4:] = 0
        depth[:4, -4:] *= number != 4
        cv2.imwrite(str(folder / f"depth_{number:05d}.png"), depth)
        cv2.imwrite(str(folder / f"conf_{number:05d}.png"), confidence)
        if number % 2 == 0:
            photograph = np.full((1440, 1920, 3), (200, 120, 40), np.uint8)
            photograph[:, :960] = (40, 80, 200)
            cv2.imwrite(str(folder / f"frame_{number:05d}.jpg"), photograph)
        fields = {
            "cameraPoseARFrame": np.eye(4).ravel().tolist(),
            "intrinsics": [1500, 0, 959.5, 0, 1500, 719.5, 0, 0, 1],
            "time": 100 + number / 30,
            "frame_index": number,
        }
        (folder / f"frame_{number:05d}.json").write_text(json.dumps(fields))
    return folder


@pytest.fixture
def picture(scanloom, scan, tmp_path):
    """One frame's picture, made from the frames up to it."""

    def make(*words, number=0):
        scanloom.run("frames", scan, "-o", tmp_path / "out", "--frames", f":{number + 1}", *words)
        return read(tmp_path / f"out/{number:06d}.png")

    return make


def test_millimetres_come_back_exactly_under_their_frame_numbers(scanloom, scan, tmp_path):
    out = tmp_path / "new/folder"
    report = scanloom.json("frames", scan, "-o", out, "--show", "depth-mm", "--frames", "4::5")
    assert report["frames"] == {"read": 2, "used": 2}
    assert names(out) == ["000004.png", "000009.png"]
    assert read(out / "000004.png").dtype == np.uint16
    assert np.array_equal(read(out / "000004.png"), read(scan / "depth_00004.png"))


def test_depth_pictures_follow_their_settings(picture):
    assert picture("--show", "depth")[LEFT].tolist() == pytest.approx([25, 255, 229], abs=1)
    assert picture("--show", "depth", "--range", 2)[RIGHT].tolist() == [128, 0, 0]
    gray = picture("--show", "gray", "--offset", 0.8, "--range", 1)
    assert (gray[LEFT].tolist(), gray[RIGHT].tolist()) == ([51] * 3, [255] * 3)
    levels = picture("--show", "confidence")
    assert [levels[at].tolist() for at in ((0, 63), RIGHT, LEFT)] == (np.eye(3) * 255).tolist()


def test_limits_hide_readings_only_when_asked(picture):
    for limit in (("--min-confidence", "high"), ("--max-depth", 1.5)):
        depth = picture("--show", "depth-mm", *limit)
        assert (depth[LEFT], depth[RIGHT]) == (NEAR_MM, 0)


def test_photographs_are_recoloured_and_mixed(picture):
    color = picture("--show", "color")
    assert color.shape == (1440, 1920, 3)
    assert color[LEFT].tolist() == pytest.approx([200, 80, 40], abs=2)
    assert np.array_equal(picture("--show", "rosy"), color * [1, 0, 1])
    swapped = picture("--show", "rosy", "--matrix", "0,1,0,0,0,1,1,0,0")
    assert np.array_equal(swapped, color[..., [1, 2, 0]])
    expected = 0.75 * color[LEFT] + 0.25 * picture("--show", "depth")[LEFT]
    assert picture("--show", "mix", "--mix", 0.25)[LEFT] == pytest.approx(expected, abs=1)


def test_the_depth_rate_thins_depth_but_not_photographs(scanloom, scan, tmp_path):
    depth, mix = tmp_path / "depth", tmp_path / "mix"
    scanloom.run("frames", scan, "-o", depth, "--show", "depth", "--depth-rate", 7.5)
    assert names(depth) == ["000000.png", "000004.png", "000008.png"]
    scanloom.run("frames", scan, "-o", mix, "--show", "mix", "--mix", 1, "--depth-rate", 7.5)
    shown = [read(mix / name)[LEFT].tolist() for name in names(mix)]
    assert shown == [read(depth / name)[LEFT].tolist() for name in names(depth) for _ in range(2)]


def test_upsampling_keeps_an_edge_that_bilinear_smears(picture):
    sharp = picture("--show", "depth-mm", "--upsample", 4)
    assert np.array_equal(sharp, np.tile(np.repeat([NEAR_MM, FAR_MM], 128), (192, 1)))
    soft = picture("--show", "depth-mm", "--upsample", 4, "--upsample-method", "bilinear")
    assert soft[50, 126:130].tolist() == [1125, 1375, 1625, 1875]
    assert picture("--show", "confidence", "--upsample", 4).shape == (192, 256, 3)


def test_the_guided_filter_agrees_with_opencv(scan, picture):
    random = np.random.default_rng(1)
    depth = random.integers(1000, 1400, (48, 64)).astype(np.uint16)
    cv2.imwrite(str(scan / "depth_00000.png"), depth)
    blocks = random.integers(0, 255, (48, 64, 3), np.uint8).repeat(30, 0).repeat(30, 1)
    cv2.imwrite(str(scan / "frame_00000.jpg"), blocks)
    guide = cv2.resize(np.uint8(picture()), (64, 48), interpolation=cv2.INTER_AREA)
    expected = cv2.ximgproc.guidedFilter(guide, np.float32(depth), 2, 0.004 * 255**2)
    ours = picture("--show", "depth-mm", "--upsample", 1, "--upsample-method", "guided")
    # OpenCV mirrors the image at its border, where Scanloom cuts the window off.
    assert np.abs(ours - expected)[4:-4, 4:-4].max() < 2


def test_smoothing_fills_a_hole_and_lets_a_moving_wall_go(picture):
    assert picture("--show", "depth-mm", number=4)[0, 63] == 0
    smoothed = picture("--show", "depth-mm", "--smooth", number=4)
    assert (smoothed[0, 63], smoothed[LEFT]) == (FAR_MM, NEAR_MM + 400)


@needs_ffmpeg
@pytest.mark.parametrize(
    ("words", "count", "rate"),
    [(("--show", "gray"), 12, 30), (("--show", "rosy"), 6, 15), (("--fps", 5), 6, 5)],
)
def test_a_video_holds_the_pictures_at_their_rate(scanloom, scan, tmp_path, words, count, rate):
    scanloom.run("frames", scan, "-o", tmp_path / "a.mp4", "-o", tmp_path / "out", *words)
    video = cv2.VideoCapture(str(tmp_path / "a.mp4"))
    assert video.get(cv2.CAP_PROP_FRAME_COUNT) == count
    assert video.get(cv2.CAP_PROP_FPS) == pytest.approx(rate, abs=0.05)
    assert np.abs(video.read()[1][..., ::-1] - read(tmp_path / "out/000000.png")).mean() < 8


@pytest.mark.parametrize(
    ("words", "phrase"),
    [
        (("-o", "out", "--show", "heat"), "depth-mm"),
        (("-o", "out", "--upsample", 0), "1 to 16"),
        (("-o", "out", "--mix", 2), "--mix"),
        (("-o", "out", "--upsample", 2, "--guided-diameter", 7), "--upsample-method guided"),
        (("-o", "out", "--backend", "gpu"), "--upsample N"),
        (("-o", "out.png"), "folder"),
        (("-o", "out.mp4", "--show", "depth-mm"), "16-bit"),
        ((), "-o"),
    ],
)
def test_bad_usage_is_explained_and_writes_nothing(scanloom, scan, tmp_path, words, phrase):
    assert phrase in scanloom.run("frames", scan, *words, status=2, cwd=tmp_path).stderr
    assert names(tmp_path) == ["scan"]


def test_bad_input_is_explained_and_loses_nothing(scanloom, scan, tmp_path):
    out, before = tmp_path / "out", names(scan)
    assert "--show depth" in scanloom.run("frames", scan, "-o", out, "--frames", 1, status=1).stderr
    assert "of the recording" in scanloom.run("frames", scan, "-o", scan, status=1).stderr
    assert names(scan) == before
    out.write_text("mine")
    assert str(out) in scanloom.run("frames", scan, "-o", out, status=1).stderr
    assert out.read_text() == "mine"


def test_a_broken_frame_and_an_idle_option_give_warnings(scanloom, scan, tmp_path):
    (scan / "depth_00003.png").write_bytes(b"\x89PNG")
    report = scanloom.json("frames", scan, "-o", tmp_path / "out", "--show", "depth", "--mix", 1)
    assert report["frames"]["used"] == FRAMES - 1
    assert all(word in " ".join(report["warnings"]) for word in ("depth_00003.png", "--mix"))


def test_upsampling_the_flat_beats_bilinear(scanloom, shared_sample, tmp_path):
    flat = shared_sample("recordings/simulated-flat")
    words = ("--show", "depth-mm", "--upsample", 4, "--frames", "25::50")
    scanloom.run("frames", flat, "-o", tmp_path, *words)
    ours, bilinear = [], []
    for name in names(flat / "truth/depth"):
        truth = read(flat / "truth/depth" / name).astype(float)
        enlarged = cv2.resize(np.float32(read(flat / "depth" / name)), (1024, 768))
        ours.extend(np.abs(read(tmp_path / name) - truth)[truth > 0][::3])
        bilinear.extend(np.abs(enlarged - truth)[truth > 0][::3])
    assert np.mean(ours) < np.mean(bilinear)
    assert np.mean(np.greater(ours, 50)) < np.mean(np.greater(bilinear, 50)) * 2 / 3


def test_an_upsampled_cloud_is_denser_and_has_no_points_in_mid_air(scanloom, scan, tmp_path):
    out = tmp_path / "cloud.ply"
    words = ("--frames", 0, "--voxel", 0, "--min-confidence", "low", "--upsample", 3, "--ascii")
    assert scanloom.json("cloud", scan, "-o", out, *words)["vertices"] == 64 * 48 * 9
    points = np.loadtxt(out.read_text().split("end_header\n")[1].splitlines())
    near, far = points[points[:, 2] == -1], points[points[:, 2] == -2]
    assert len(near) == len(far) == len(points) / 2
    assert near[:, 0].min() == pytest.approx(-955 / 1500, abs=1e-4)
    assert np.median(near[:, 6:9], axis=0) == pytest.approx([200, 80, 40], abs=2)


def test_the_benchmark_times_each_filter(scanloom, scan):
    seconds = scanloom.json("bench", scan, "--filters")["seconds"]
    assert all(seconds[stage] > 0 for stage in ("ycbcr", "jet", "guided-upsample", "upsample"))


def test_the_gpu_upsamples_as_the_cpu_does(scanloom, scan, tmp_path, picture):
    words = ("--show", "depth-mm", "--upsample", 3)
    command = (scanloom.path, "frames", scan, "-o", tmp_path / "gpu", "--backend", "gpu", *words)
    result = subprocess.run(
        [*map(str, command), "--json"], check=False, capture_output=True, text=True
    )
    if "no GPU can be used" in result.stderr:
        pytest.skip("there is no Vulkan device")
    assert json.loads(result.stdout)["backend"] == "gpu"
    assert np.array_equal(read(tmp_path / "gpu/000000.png"), picture(*words))
