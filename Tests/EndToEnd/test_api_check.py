"""scripts/check_api.py, on a small library that is changed in one way at a time."""

import subprocess

import pytest

from scripts.check_api import breaks, interface

RELEASED = """
public enum Side { case front, back }
public protocol Source { var count: Int { get } }
extension Source { public func cloud(voxel: Float = 1) -> Int { 0 } }
public struct Scan: Source, Sendable {
  public var count = 0
  public func write(to path: String) {}
  package func hidden() {}
}
"""


def library(folder, base, face="@_exported import ScanloomBase"):
    for name, text in (("ScanloomBase", base), ("Scanloom", face)):
        source = folder / f"{name}.swift"
        source.write_text(text)
        words = ["swiftc", "-frontend", "-emit-module", "-package-name", "p", "-module-name", name]
        subprocess.run(
            [*words, "-I", folder, source, "-o", source.with_suffix(".swiftmodule")], check=True
        )
    return interface("Scanloom", folder)


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    return library(tmp_path_factory.mktemp("released"), RELEASED)


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("public func write", "package func write", "removed"),
        ("path: String)", "path: Int)", "changed"),
        ("path: String)", "path: String) async", "changed"),
        ("public func write", "public mutating func write", "changed"),
        ("public func write", "@MainActor public func write", "changed"),
        ("Float = 1", "Float", "lost default"),
        ("public var count", "public package(set) var count", "lost settable"),
        ("Source, Sendable", "Source", "lost :Sendable"),
        ("protocol Source", "protocol Source: Sendable", "changed"),
        ("front, back", "front, back, top", "new case"),
        ("{ get } }", "{ get }; func write(to path: String) }", "no default"),
        ("package func hidden()", "public func write(to path: String) async", "async overload"),
        ("package func hidden()", "public func cloud() async", "async overload"),
    ],
)
def test_a_break_is_found(released, tmp_path, old, new, fault):
    found = list(breaks(released, library(tmp_path, RELEASED.replace(old, new))))
    assert any(fault in line for line in found), found


def test_a_dropped_export_is_found(released, tmp_path):
    assert list(breaks(released, library(tmp_path, RELEASED, "import ScanloomBase")))


def test_moving_and_adding_break_nothing(released, tmp_path):
    moved = RELEASED.replace("package func hidden()", "public func later() async")
    moved = moved.replace("{ get } }", "{ get }; var name: String { get } }")
    moved += 'extension Source { public var name: String { "" } }\npublic enum New { case one }'
    assert list(breaks(released, library(tmp_path, "", moved))) == []
