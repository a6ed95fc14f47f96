"""`make dist`, `make install`, and packages that depend on this one, each tried outside the checkout."""

import os
import platform
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import trimesh

ROOT = Path(__file__).resolve().parents[2]
SYSTEM_MODULES = {"CDeflate", "CLZ4", "CTurboJPEG", "CVulkan", "CZlib"}


def run(*words, status=0, **options):
    command = [str(word) for word in words]
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert result.returncode == status, result.stdout + result.stderr
    return result


def libraries(program):
    return set(re.findall(r"^\s*lib([^.\s]+)\.so", run("ldd", program).stdout, re.MULTILINE))


def imported_headers(program):
    """The C modules that the compiler has read for this program's package."""
    cache = program.resolve().parent.glob("ModuleCache/*/*.pcm")
    return {path.name.split("-")[0] for path in cache}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("install") / "my tools"
    run("make", "-C", ROOT, "install", f"PREFIX={prefix}")
    return prefix


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    tarball = re.search(r"Wrote (\S+)", run("make", "-C", ROOT, "dist").stdout)[1]
    run("tar", "-C", folder, "-xf", ROOT / tarball)
    (top,) = folder.iterdir()
    return top


@pytest.fixture(scope="module")
def recording(installed, tmp_path_factory):
    """A dozen frames, which even a debug build gets through."""
    folder = tmp_path_factory.mktemp("demo")
    run(installed / "bin/scanloom", "demo", "--scan-only", "-o", folder)
    for path in (folder / "recording").glob("*_[0-9]*"):
        if int(path.stem[-5:]) >= 12:
            path.unlink()
    return folder / "recording"


@pytest.mark.parametrize("place", ["installed", "unpacked"])
def test_the_shipped_program_does_the_main_job_and_the_viewer(request, place, recording, tmp_path):
    program = request.getfixturevalue(place) / "bin/scanloom"
    run(program, "reconstruct", recording, "-o", "room.glb", cwd=tmp_path, env={})
    run(program, "view", "room.glb", "-o", "room.html", cwd=tmp_path, env={})
    assert trimesh.load_mesh(tmp_path / "room.glb").area > 2
    assert "webgl2" in (tmp_path / "room.html").read_text()
    assert not any("swift" in name or "Foundation" in name for name in libraries(program))


def test_the_tarball_needs_only_the_c_and_cpp_libraries(unpacked):
    assert libraries(unpacked / "bin/scanloom") <= {"c", "m", "gcc_s", "stdc++"}


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the check is for x86-64")
def test_an_old_processor_runs_the_program_or_is_told_why_not(unpacked, recording):
    words = [unpacked / "bin/scanloom", "bench", recording, "--frames", "0", "--backend", "cpu"]
    assert "triangles" in run("qemu-x86_64", "-cpu", "Haswell", *words).stdout
    is_tuned = "avx2" in Path("/proc/cpuinfo").read_text().split()
    old = run("qemu-x86_64", "-cpu", "qemu64", *words, status=1 if is_tuned else 0)
    assert ("needs a processor with AVX2" in old.stderr) == is_tuned


def test_each_shell_completes_commands_and_flags(installed):
    share = installed / "share"
    bash = (
        'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _scanloom; echo "${COMPREPLY[@]}"'
    )
    words = ("bash", "-c", bash, share / "bash-completion/completions/scanloom", "scanloom")
    assert run(*words, "rec").stdout == "reconstruct\n"
    assert run(*words, "cloud", "--vox").stdout == "--voxel\n"

    fish = "source $argv[1]; complete -C 'scanloom cloud --keep-ax'"
    offered = run("fish", "-c", fish, share / "fish/vendor_completions.d/scanloom.fish").stdout
    assert offered.startswith("--keep-axes\tKeep the recorder's axes")

    zsh = '_describe() { print -l -- ${(P)2} }; words=(scanloom cloud); CURRENT=3; PREFIX=-; source "$1"'
    offered = run("zsh", "-fc", zsh, "zsh", share / "zsh/site-functions/_scanloom").stdout
    assert "--keep-axes:Keep the recorder's axes" in offered


@pytest.fixture(scope="module")
def consumer(tmp_path_factory):
    """A package with two programs, which depends on a tagged copy of this one by its git URL."""
    folder = tmp_path_factory.mktemp("consumer")
    source = folder / "scanloom"
    for name in ("Examples", "Sources", "Tests"):
        shutil.copytree(ROOT / name, source / name, symlinks=True)
    shutil.copy(ROOT / "Package.swift", source)
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
    for words in (["init"], ["add", "."], ["commit", "-m", "Release"], ["tag", "1.0.0"]):
        run("git", "-C", source, *identity, *words)
    shutil.copytree(Path(__file__).parent / "Consumer", folder / "app")

    def build(product, *flags):
        env = os.environ | {"SCANLOOM_URL": source.as_uri()}
        run("swift", "build", "--product", product, *flags, cwd=folder / "app", env=env)
        return folder / "app/.build/debug" / product

    return build


def test_a_package_that_uses_only_the_engine_needs_no_system_library(consumer):
    program = consumer("EngineOnly")
    assert run(program).stdout == "a wall at 150 cm\nphotographed with red at 200\n"
    assert not libraries(program) & {"deflate", "lz4", "turbojpeg", "vulkan", "z"}
    assert not imported_headers(program) & SYSTEM_MODULES


def test_a_package_reconstructs_a_recording(consumer, recording, tmp_path):
    program = consumer("WholeLibrary")
    assert run(program, recording, tmp_path / "room.glb").stdout == "32\n32\n"
    assert (tmp_path / "room.glb.png").read_bytes().startswith(b"\x89PNG")
    assert "webgl2" in (tmp_path / "room.glb.html").read_text()
    assert trimesh.load_mesh(tmp_path / "room.glb").area > 2
    assert imported_headers(program) >= SYSTEM_MODULES
