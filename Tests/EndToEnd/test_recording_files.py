"""Recordings whose files come from other programs' encoders."""

import json
import os
import shutil
import struct
import subprocess
import zipfile

import cv2
import lzfse
import numpy as np
import OpenEXR
import pytest
from PIL import Image

RANDOM = np.random.default_rng(2)
DEPTH_MM = RANDOM.integers(400, 2000, (45, 60)).astype(np.uint16)
DEPTH_MM[3:9, 5:20] = 0
HOLED_MM = np.where(DEPTH_MM > 0, DEPTH_MM, np.nan).astype(np.float32)
CAMERA = ("--intrinsics", "50,50,29.5,22")


def pictures(scanloom, recording, folder, show, *options):
    scanloom.run("frames", recording, "-o", folder, "--show", show, *options)
    return {int(path.stem): np.array(Image.open(path)) for path in sorted(folder.glob("*.png"))}


def exr(compression, dtype, channels="R"):
    def write(path):
        planes = {name: (HOLED_MM / 1000 * (name in "RZ")).astype(dtype) for name in channels}
        header = {"compression": compression, "type": OpenEXR.scanlineimage}
        OpenEXR.File(header, planes).write(str(path))

    return write


def opencv(image, *settings):
    return lambda path: cv2.imwrite(str(path), image, settings)


def ffmpeg_png(mark, *settings):
    """`mark` is bytes that the file must hold, to show that the settings took effect."""

    def write(path):
        command = "ffmpeg -v error -f rawvideo -pix_fmt gray16le -s 60x45 -i -"
        subprocess.run([*command.split(), *settings, path], input=DEPTH_MM.tobytes(), check=True)
        assert mark in path.read_bytes()

    return write


def big_endian_tiff(path):
    Image.frombytes("I;16B", (60, 45), DEPTH_MM.astype(">u2").tobytes()).save(path)
    assert path.read_bytes().startswith(b"MM")


DEPTH_FILES = {
    "half.exr": exr(OpenEXR.ZIP_COMPRESSION, np.float16),
    "float.exr": exr(OpenEXR.ZIPS_COMPRESSION, np.float32, "AZ"),
    "runs.exr": exr(OpenEXR.RLE_COMPRESSION, np.float32, "ABZ"),
    "plain.exr": exr(OpenEXR.NO_COMPRESSION, np.float16),
    "millimetres.tiff": opencv(HOLED_MM),
    "lzw.tif": opencv(DEPTH_MM, cv2.IMWRITE_TIFF_COMPRESSION, 5),
    "big-endian.tif": big_endian_tiff,
    "metres.pfm": opencv(HOLED_MM / 1000),
    "depth.pgm": opencv(DEPTH_MM),
    "doubles.npy": lambda path: np.save(path, HOLED_MM[..., None].astype(float) / 1000),
    "interlaced.png": ffmpeg_png(b"\x10\0\0\0\x01", "-flags", "+ildct"),
    "gamma.png": ffmpeg_png(b"gAMA", "-vf", "setparams=color_trc=bt470bg", "-pred", "avg"),
}


@pytest.mark.parametrize("name", DEPTH_FILES)
def test_a_lone_depth_image_gives_its_millimetres(scanloom, tmp_path, name):
    DEPTH_FILES[name](tmp_path / name)
    found = pictures(scanloom, tmp_path / name, tmp_path / "out", "depth-mm", *CAMERA)
    assert np.array_equal(found[0], DEPTH_MM)


def test_disparity_is_inverted(scanloom, tmp_path):
    np.save(tmp_path / "d.npy", 40_000 / HOLED_MM)
    options = (*CAMERA, "--disparity", "--depth-scale", 40)
    found = pictures(scanloom, tmp_path / "d.npy", tmp_path / "out", "depth-mm", *options)
    assert np.array_equal(found[0], DEPTH_MM)


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "P4", "RGB", "RGBA"])
def test_every_kind_of_png_gives_its_colours(scanloom, tmp_path, mode):
    noise = Image.fromarray(RANDOM.integers(0, 256, (45, 60, 3), np.uint8))
    photo = noise.quantize(13) if mode == "P4" else noise.convert(mode)
    photo.save(tmp_path / "photo.png")
    cv2.imwrite(str(tmp_path / "d.png"), DEPTH_MM)
    options = (*CAMERA, "--photo", tmp_path / "photo.png")
    found = pictures(scanloom, tmp_path / "d.png", tmp_path / "out", "color", *options)
    assert np.array_equal(found[0][..., :3], np.array(photo.convert("RGB")))


def with_plain_header(packed):
    """Rewrites a one-block `bvx2` stream as `bvx1`, which Apple's encoder defines but never emits."""
    size, *words = struct.unpack_from("<I3Q", packed, 4)

    def field(word, start, bits):
        return words[word] >> start & (1 << bits) - 1

    bits, frequencies = int.from_bytes(packed[32 : field(2, 0, 32)], "little"), []
    for _ in range(360):
        ones = next((n for n in range(4) if not bits >> n & 1), 4)
        prefix, width, base = [(1, 1, 0), (2, 1, 2), (3, 2, 4), (4, 4, 8), (4, 10, 24)][ones]
        frequencies.append(base + (bits >> prefix & (1 << width) - 1))
        bits >>= prefix + width
    literal_bytes, match_bytes = field(0, 20, 20), field(1, 40, 20)
    counts = (size, literal_bytes + match_bytes, field(0, 0, 20), field(0, 40, 20))
    literals = (field(0, 60, 3) - 7, *(field(1, 10 * n, 10) for n in range(4)))
    matches = (field(1, 60, 3) - 7, *(field(2, 32 + 10 * n, 10) for n in range(3)))
    fields = (*counts, literal_bytes, match_bytes, *literals, *matches, *frequencies)
    return b"bvx1" + struct.pack("<6Ii4Hi3H360H2x", *fields) + packed[field(2, 0, 32) :]


@pytest.mark.parametrize(
    ("magic", "shape", "spread"),
    [
        (b"bvx-", (3, 4), 3000),
        (b"bvxn", (24, 32), 3),
        (b"bvxn", (24, 32), 300),
        (b"bvx2", (192, 256), 1),
        (b"bvx2", (640, 480), 3000),
        (b"bvx1", (48, 64), 40),
    ],
)
def test_lzfse_from_apples_encoder(scanloom, tmp_path, magic, shape, spread):
    millimetres = RANDOM.integers(500, 500 + spread, shape)
    plain = (millimetres / 1000).astype("<f4").tobytes()
    packed = lzfse.compress(plain)
    packed = with_plain_header(packed) if magic == b"bvx1" else packed
    assert packed[:4] == magic and lzfse.decompress(packed) == plain
    height, width = shape
    camera = [width, 0, 0, 0, width, 0, (width - 1) / 2, (height - 1) / 2, 1]
    metadata = {"w": width, "h": height, "K": camera, "poses": [[0, 0, 0, 1, 0, 0, 0]]}
    with zipfile.ZipFile(tmp_path / "scan.r3d", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("metadata", json.dumps(metadata))
        archive.writestr("rgbd/0.depth", packed)
    found = pictures(scanloom, tmp_path / "scan.r3d", tmp_path / "out", "depth-mm")
    assert np.array_equal(found[0], millimetres)


FRAME_COUNT = 40
COLORS = np.array([[30 + 5 * n, 200 - 4 * n, 60 + 130 * (n % 2)] for n in range(FRAME_COUNT)])
HEVC = ("-c:v", "libx265", "-tag:v", "hvc1", "-x265-params", "keyint=12:log-level=none")
H264 = ("-c:v", "libx264", "-g", "12", "-bf", "3", "-b_strategy", "0", "-sc_threshold", "0")


def stray(folder, *encoding, matrix="bt709", levels="tv", colors=COLORS):
    """A recording in which each frame's picture has a colour of its own."""
    (folder / "depth").mkdir(parents=True)
    rows = ["timestamp, frame, x, y, z, qx, qy, qz, qw"]
    for number in range(FRAME_COUNT):
        cv2.imwrite(str(folder / f"depth/{number:06}.png"), np.full((24, 32), 1000, np.uint16))
        rows.append(f"{number / 60}, {number:06}, {number / 30}, 0, 0, 0, 0, 0, 1")
    (folder / "odometry.csv").write_text("\n".join(rows))
    (folder / "camera_matrix.csv").write_text("100, 0, 63.5\n0, 100, 47.5\n0, 0, 1")
    video = np.broadcast_to(colors[:, None, None], (len(colors), 96, 128, 3)).astype(np.uint8)
    command = (
        "ffmpeg -v error -f rawvideo -pix_fmt rgb24 -s 128x96 -r 60 -i - -pix_fmt yuv420p -crf 8 "
        f"-vf scale=out_color_matrix={matrix}:out_range={levels}:flags=accurate_rnd "
        f"-colorspace {matrix} -color_range {levels}"
    )
    words = [*command.split(), *encoding, folder / "rgb.mp4"]
    subprocess.run(words, input=video.tobytes(), check=True)
    return folder


def assert_own_colors(found, numbers):
    assert list(found) == list(numbers)
    for number, picture in found.items():
        assert np.abs(picture[..., :3].mean((0, 1)) - COLORS[number]).max() < 3, number


@pytest.mark.parametrize(
    ("encoding", "matrix", "levels"),
    [
        ((*HEVC, "-bf", "0", "-output_ts_offset", "-0.0166667"), "bt709", "pc"),
        (HEVC, "bt709", "tv"),
        (H264, "smpte170m", "pc"),
        ((*H264, "-movflags", "frag_keyframe+empty_moov"), "bt709", "tv"),
    ],
)
def test_each_picture_goes_to_its_own_frame(scanloom, tmp_path, encoding, matrix, levels):
    recording = stray(tmp_path / "-i scan:1", *encoding, matrix=matrix, levels=levels)
    for first, step in [(0, 1), (3, 7), (11, 26), (23, 1)]:
        options = ("--frames", f"{first}::{step}")
        found = pictures(scanloom, recording, tmp_path / f"out{first}", "color", *options)
        assert_own_colors(found, range(first, FRAME_COUNT, step))


@pytest.mark.parametrize("has_scratch_space", [True, False])
def test_a_job_decodes_its_video_once_if_it_can_keep_it(scanloom, tmp_path, has_scratch_space):
    recording, log = stray(tmp_path / "scan", *H264), tmp_path / "starts"
    counter = tmp_path / "bin/ffmpeg"
    counter.parent.mkdir()
    counter.write_text(f'#!/bin/sh\necho >> "{log}"\nexec {shutil.which("ffmpeg")} "$@"\n')
    counter.chmod(0o755)
    scratch = tmp_path / ("bin" if has_scratch_space else "absent")
    env = {**os.environ, "PATH": f"{counter.parent}:{os.environ['PATH']}", "TMPDIR": str(scratch)}
    outputs = ["-o", tmp_path / "a.glb", "-o", tmp_path / "a.ply"]
    scanloom.run("reconstruct", recording, *outputs, "--refine", "on", env=env)
    assert (len(log.read_text()) == 1) == has_scratch_space
    assert list(counter.parent.iterdir()) == [counter]
    scanloom.run("reconstruct", recording, "-o", tmp_path / "b.ply", "--refine", "on")
    assert (tmp_path / "a.ply").read_bytes() == (tmp_path / "b.ply").read_bytes()


def test_a_converted_video_has_lost_its_first_picture(scanloom, tmp_path):
    recording = stray(tmp_path / "scan", *H264, colors=COLORS[1:])
    assert_own_colors(
        pictures(scanloom, recording, tmp_path / "out", "color"), range(1, FRAME_COUNT)
    )


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
@pytest.mark.parametrize("is_wide", [False, True])
def test_video_is_read_in_place_from_a_zip(scanloom, tmp_path, monkeypatch, method, is_wide):
    recording = stray(tmp_path / "Pièce 1", *H264)
    if is_wide:
        monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 50)
    with zipfile.ZipFile(tmp_path / "scan.zip", "w", method) as archive:
        archive.comment = b"shared from a phone"
        for path in recording.rglob("*"):
            archive.write(path, path.relative_to(tmp_path))
    found = pictures(scanloom, tmp_path / "scan.zip", tmp_path / "out", "color", "--frames", "2::5")
    assert_own_colors(found, range(2, FRAME_COUNT, 5))


def test_a_damaged_picture_does_not_shift_the_others(scanloom, tmp_path):
    video = stray(tmp_path / "scan", *H264, "-bf", "0") / "rgb.mp4"
    listing = ["ffprobe", "-v", "error", "-show_entries", "packet=pos", "-of", "csv=p=0"]
    start = int(subprocess.check_output([*listing, video]).split()[11])
    damaged = bytearray(video.read_bytes())
    damaged[start : start + 8] = b"\xff" * 8
    video.write_bytes(damaged)
    report = scanloom.json("frames", video.parent, "-o", tmp_path / "a", "--show", "color")
    assert any("picture 11 is missing or damaged" in line for line in report["warnings"])
    found = pictures(scanloom, video.parent, tmp_path / "b", "color")
    assert_own_colors(found, [number for number in range(FRAME_COUNT) if number != 11])


def test_ffmpeg_is_needed_only_for_colour_and_its_death_is_reported(scanloom, tmp_path):
    recording, out = stray(tmp_path / "scan", *H264), tmp_path / "scan.ply"
    bare = {"env": {**os.environ, "PATH": str(tmp_path)}}
    assert scanloom.json("info", recording, **bare)["color_size"] == [128, 96]
    scanloom.run("reconstruct", recording, "-o", tmp_path / "grey.ply", "--color", "none", **bare)
    assert "install it" in scanloom.run("cloud", recording, "-o", out, status=1, **bare).stderr
    (tmp_path / "ffmpeg").write_text("#!/bin/sh\nkill -9 $$\n")
    (tmp_path / "ffmpeg").chmod(0o755)
    message = scanloom.run("cloud", recording, "-o", out, status=1, **bare).stderr
    assert "rgb.mp4" in message and "killed by signal 9" in message and not out.exists()
