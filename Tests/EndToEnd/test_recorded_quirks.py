"""What recorders do to their files is undone or named."""

import json
import os
import signal
import subprocess
import zlib

import cv2
import numpy as np
import OpenEXR
import pytest
import trimesh
from PIL import Image, ImageOps
from scenes import assert_near
from test_recording_commands import CAMERA, HALF_SIZE, pose, room, walls_seen
from test_recording_files import pictures

LENS = ("--intrinsics", "60,60,39.5,29.5")


def ffmpeg(frames, path, *settings):
    height, width = frames[0].shape[:2]
    command = f"ffmpeg -v error -f rawvideo -pix_fmt rgb24 -s {width}x{height} -r 60 -i -".split()
    subprocess.run([*command, *settings, path], input=np.array(frames, "u1").tobytes(), check=True)


def stray(folder, count, rate=60):
    """Stray Scanner's layout without its video."""
    (folder / "depth").mkdir(parents=True)
    rows = [f"{7 + n / rate},{n},{n / 100},0,0,0,0,0,1" for n in range(count)]
    (folder / "odometry.csv").write_text("\n".join(["timestamp,frame,x,y,z,qx,qy,qz,qw", *rows]))
    np.savetxt(folder / "camera_matrix.csv", CAMERA, delimiter=",")
    for number in range(count):
        cv2.imwrite(str(folder / f"depth/{number:06}.png"), np.full((60, 80), 1000, "u2"))
    return folder


@pytest.mark.parametrize(("dropped", "rate"), [([5, 6, 7], 60), ([9], 60), ([2, 11, 12], 25)])
def test_pictures_after_a_gap_in_the_video_stay_with_their_frames(
    scanloom, tmp_path, dropped, rate
):
    scan = stray(tmp_path / "scan", 16, rate)
    keep = "select='not(" + "+".join(f"eq(n,{n})" for n in dropped) + ")'"
    greys = [np.full((60, 80, 3), 20 + 14 * n) for n in range(16)]
    ffmpeg(greys, scan / "rgb.mp4", "-vf", keep, "-vsync", "passthrough", "-pix_fmt", "yuv420p")
    shown = pictures(scanloom, scan, tmp_path / "out", "color")
    assert {n: round((p.mean() - 20) / 14) for n, p in shown.items()} == {
        n: n for n in range(16) if n not in dropped
    }


@pytest.mark.parametrize(
    ("size", "matrix", "tags"),
    [
        ((720, 960), "bt709", ()),
        ((720, 960), "bt601", ("-colorspace", "smpte170m")),
        ((60, 80), "bt601", ()),
    ],
)
def test_video_without_tags_is_read_as_players_read_it(scanloom, tmp_path, size, matrix, tags):
    scan, green = stray(tmp_path / "scan", 2), (40, 180, 60)
    encoding = ("-vf", f"scale=out_color_matrix={matrix}", "-pix_fmt", "yuv420p", *tags)
    ffmpeg([np.full((*size, 3), green)] * 2, scan / "rgb.mp4", *encoding)
    assert_near(pictures(scanloom, scan, tmp_path / "out", "color")[1][30, 40, :3], green, 3)


@pytest.mark.parametrize("tags", [(), ("-colorspace", "bt2020nc", "-color_primaries", "bt2020")])
def test_hdr_video_is_named(scanloom, tmp_path, tags):
    scan = stray(tmp_path / "scan", 2)
    ffmpeg([np.zeros((60, 80, 3))] * 2, scan / "rgb.mp4", "-color_trc", "arib-std-b67", *tags)
    assert "it is HDR" in scanloom.run("cloud", scan, "-o", tmp_path / "a.ply").stderr


@pytest.mark.parametrize("is_depth_upright", [True, False])
@pytest.mark.parametrize(
    ("tag", "suffix"), [*((tag, "jpg") for tag in range(2, 9)), (6, "webp"), (8, "png"), (3, "tif")]
)
def test_a_tagged_photograph_is_turned_only_if_the_depth_was(
    scanloom, tmp_path, tag, suffix, is_depth_upright
):
    stored = np.full((60, 80, 3), 230, "u1")
    stored[8:24, 8:32] = (220, 30, 30)
    (tags := Image.Exif())[274] = tag
    Image.fromarray(stored).save(photo := tmp_path / f"photo.{suffix}", exif=tags)
    Image.fromarray(stored).save(tmp_path / "plain.png", exif=tags)
    seen = (
        np.array(ImageOps.exif_transpose(Image.open(tmp_path / "plain.png")))
        if is_depth_upright
        else stored
    )
    cv2.imwrite(str(tmp_path / "depth.png"), np.where(seen[..., 1] < 100, 1000, 2000).astype("u2"))
    lens = f"60,60,{seen.shape[1] / 2},{seen.shape[0] / 2}"
    shown = pictures(
        scanloom,
        tmp_path / "depth.png",
        tmp_path / "out",
        "color",
        "--photo",
        photo,
        "--intrinsics",
        lens,
    )
    assert np.abs(shown[0][..., :3].astype(int) - seen).mean() < 5


@pytest.mark.parametrize(
    ("names", "depth"),
    [
        ("View.Combined.A View.Combined.R View.Depth.Z", "View.Depth.Z"),
        ("A V", "V"),
        ("N.X N.Y N.Z depth.V", "depth.V"),
        ("left.Z right.Z", None),
    ],
)
def test_the_depth_channel_of_a_layered_exr(scanloom, tmp_path, names, depth):
    planes = {name: np.full((60, 80), 2.5 if name == depth else 1, "f4") for name in names.split()}
    OpenEXR.File({"compression": OpenEXR.ZIP_COMPRESSION}, planes).write(
        str(path := tmp_path / "a.exr")
    )
    result = scanloom.run("info", path, *LENS, status=0 if depth else 1)
    assert "2.50 to 2.50 m" in result.stdout if depth else "left.z, right.z" in result.stderr


def streamed(folder, depth, range_meters, **entry):
    """One frame as NeRFCapture's stream is saved: enlarged, and cast to 16 bits."""
    stored = (depth * 65535 / range_meters).astype("i8").astype("u2")
    cv2.imwrite(
        str(folder / "0.depth.png"), cv2.resize(stored, (600, 450), interpolation=cv2.INTER_NEAREST)
    )
    frame = {"depth_path": "0.depth.png", "transform_matrix": np.eye(4).tolist()} | entry
    camera = {"w": 600, "h": 450, "fl_x": 450, "cx": 299.5, "cy": 224.5}
    members = camera | {"integer_depth_scale": range_meters / 65535, "frames": [frame]}
    (folder / "transforms.json").write_text(json.dumps(members))


@pytest.mark.parametrize("range_meters", [4, 10])
def test_streamed_depth_is_shrunk_and_what_wrapped_is_left_out(scanloom, tmp_path, range_meters):
    rows, columns = np.mgrid[:60, :80]
    depth = 3.01 + columns / 50 + rows / 500
    depth[20:30, 10:20] = 0.5
    streamed(tmp_path, depth, range_meters)
    report = scanloom.json("frames", tmp_path, "-o", tmp_path / "out", "--show", "depth-mm")
    assert ["wrapped" in warning for warning in report["warnings"]] == [True] * (range_meters == 4)
    seen = np.array(Image.open(tmp_path / "out/000000.png")) / 1000
    assert_near(seen, np.where(depth <= range_meters + 1e-4, depth, 0), 0.001)


def test_a_nerfstudio_mask_hides_its_readings(scanloom, tmp_path):
    streamed(tmp_path, np.full((60, 80), 2.0), 10, mask_path="mask.png")
    Image.fromarray(np.tile(np.arange(600) < 150, (450, 1))).save(tmp_path / "mask.png")
    assert "in the 25% of frame 0" in scanloom.run("info", tmp_path).stdout


def test_scannet_plus_plus_masks_leave_no_magenta_and_poses_lose_their_scale(scanloom, tmp_path):
    picture = np.full((384, 512, 3), (90, 120, 60))
    picture[101:203, 151:305] = (255, 0, 255)
    ffmpeg([picture] * 2, tmp_path / "rgb.mkv", "-pix_fmt", "yuv420p")
    (tmp_path / "depth.bin").write_bytes(
        zlib.compress(np.ones((2, 192, 256), "f4").tobytes(), wbits=-15)
    )
    camera = [[1400, 0, 960], [0, 1400, 720], [0, 0, 1]]
    entry = {"intrinsic": camera, "aligned_pose": np.diag([1.02, 1.02, 1.02, 1]).tolist()}
    (tmp_path / "pose_intrinsic_imu.json").write_text(
        json.dumps({"frame_000000": entry, "frame_000001": entry})
    )
    assert "masked in magenta" in scanloom.run("cloud", tmp_path, "-o", tmp_path / "a.ply").stderr
    assert_near(trimesh.load(tmp_path / "a.ply").colors[:, :3], (90, 120, 60), 20)


def test_arkitscenes_takes_its_larger_photographs(scanloom, tmp_path):
    for name, size, step in [
        ("lowres_depth", (60, 80), 1),
        ("lowres_wide", (60, 80, 3), 1),
        ("vga_wide", (150, 200, 3), 2),
    ]:
        (tmp_path / name).mkdir()
        for number in range(0, 6, step):
            image = np.full(size, 1000, "u2") if len(size) == 2 else np.full(size, number, "u1")
            cv2.imwrite(str(tmp_path / name / f"41_{5 + number / 60:.3f}.png"), image)
    (tmp_path / "vga_wide_intrinsics").mkdir()
    (tmp_path / "vga_wide_intrinsics/41_5.000.pincam").write_text("200 150 150 150 99.5 74.5")
    shown = pictures(scanloom, tmp_path, tmp_path / "out", "color")
    assert {n: (p.shape[1], p[0, 0, 0]) for n, p in shown.items()} == {
        n: (200, n) for n in (0, 2, 4)
    }


@pytest.mark.parametrize("is_aligned", [True, False])
def test_polycams_own_mesh_is_brought_back_to_the_poses(scanloom, tmp_path, is_aligned):
    for name in ("cameras", "depth", "images"):
        (tmp_path / "keyframes" / name).mkdir(parents=True)
    for number in range(4):
        depth, matrix = walls_seen(pose(number), 1)[0], pose(number) * [1, -1, -1, 1]
        cv2.imwrite(str(tmp_path / f"keyframes/depth/{number}.png"), (depth * 1000).astype("u2"))
        cv2.imwrite(
            str(tmp_path / f"keyframes/images/{number}.jpg"), np.full((60, 80, 3), 99, "u1")
        )
        camera = {"fx": 60, "fy": 60, "cx": 39.2, "cy": 30.4, "width": 80, "height": 60}
        camera |= {
            f"t_{row}{column}": matrix[row, column] for row in range(3) for column in range(4)
        }
        (tmp_path / f"keyframes/cameras/{number}.json").write_text(json.dumps(camera))
    alignment = trimesh.transformations.compose_matrix(
        angles=[0, 0.4, 0], translate=[0.4, -1.2, 0.3]
    )
    (tmp_path / "mesh_info.json").write_text(
        json.dumps({"alignmentTransform": alignment.T.ravel().tolist()})
    )
    walls = trimesh.creation.box(2 * HALF_SIZE).subdivide().subdivide().subdivide()
    walls.invert()
    walls.apply_transform(alignment if is_aligned else np.eye(4)).export(tmp_path / "raw.glb")
    report = scanloom.json(
        "reconstruct", tmp_path, "--mesh", tmp_path / "raw.glb", "-o", tmp_path / "a.glb"
    )
    assert_near(report["bounds"]["max"], HALF_SIZE, 1e-4)
    assert any("mesh_info.json" in warning for warning in report["warnings"]) == is_aligned
    assert scanloom.json("info", tmp_path)["pose_set"] == "raw"


def test_the_unit_of_poses_is_found_where_the_camera_slides_along_a_wall(scanloom, tmp_path):
    scan = stray(tmp_path / "scan", 9)
    rows = [f"{n / 5},{n},{5 * n},0,0,0,0,0,1" for n in range(9)]
    (scan / "odometry.csv").write_text("\n".join(rows))
    for number in range(9):
        depth = np.full((60, 80), 2000, "u2")
        depth[15:45, 45 - 3 * number : 65 - 3 * number] = 1000
        cv2.imwrite(str(scan / f"depth/{number:06}.png"), depth)
    assert "divide them by 100\n" in scanloom.run("info", scan).stderr


def test_pictures_from_a_phone_held_upright_can_be_turned(scanloom, tmp_path):
    # The camera's x axis points at the floor.
    roll = np.array([[0, 1, 0, 0], [-1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
    scan = room(tmp_path / "room", lambda matrix: matrix @ roll)
    stored = pictures(scanloom, scan, tmp_path / "a", "color", "--frames", 0)[0]
    turned = pictures(scanloom, scan, tmp_path / "b", "color", "--frames", 0, "--upright")[0]
    assert np.array_equal(turned, np.rot90(stored, -1))


def test_like_warnings_are_summed_up(scanloom, tmp_path):
    scan = stray(tmp_path / "scan", 200)
    for number in range(3, 200):
        (scan / f"depth/{number:06}.png").unlink()
    result = scanloom.run("info", scan, "--json")
    [line] = result.stderr.splitlines()
    assert "000003.png" in line and "196 more" in line
    assert len(json.loads(result.stdout)["warnings"]) == 197


def test_frames_never_replaces_its_input(scanloom, tmp_path):
    scan = stray(tmp_path / "scan", 2)
    before = (scan / "depth/000000.png").read_bytes()
    for source in ("000000.png", "../odometry.csv"):
        words = ["frames", source, "-o", ".", "--show", "depth", *LENS]
        assert "replace" in scanloom.run(*words, status=1, cwd=scan / "depth").stderr
    assert (scan / "depth/000000.png").read_bytes() == before


@pytest.mark.parametrize("redirection", [">/dev/full", ">&-", "<&- >&- 2>&-"])
def test_output_that_cannot_be_written_is_a_failure(scanloom, redirection):
    command = ["sh", "-c", f'exec "$0" --version {redirection}', scanloom.path]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert result.returncode == 1 and ("standard output" in result.stderr or "2>" in redirection)


def test_with_its_streams_closed_it_still_ends_on_a_signal(scanloom, tmp_path):
    # A stand-in for ffmpeg signals the program, and then waits for it to go.
    scan = stray(tmp_path / "scan", 2)
    (fake := tmp_path / "ffmpeg").write_text("#!/bin/sh\nkill $PPID\nexec cat >/dev/null\n")
    fake.chmod(0o755)
    command = ["sh", "-c", 'exec "$0" frames "$1" --show depth -o "$2" <&- >&- 2>&-']
    words = [scanloom.path, scan, tmp_path / "a.mp4"]
    environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    result = subprocess.run(command + words, env=environment, timeout=60, check=False)
    assert result.returncode == -signal.SIGTERM
