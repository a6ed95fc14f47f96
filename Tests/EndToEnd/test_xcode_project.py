"""What can be checked of the example app's project without Xcode."""

import re
from pathlib import Path

import openstep_parser
import pytest

ROOT = Path(__file__).resolve().parents[2]
APP = ROOT / "Examples/iOS/ScanApp"
PROJECT = APP / "ScanApp.xcodeproj/project.pbxproj"


@pytest.fixture(scope="module")
def objects():
    return openstep_parser.OpenStepDecoder.ParseFromString(PROJECT.read_text())["objects"]


def values(objects, kind, key):
    return {entry[key] for entry in objects.values() if entry["isa"] == kind}


def test_every_object_is_defined_and_used(objects):
    mentions = re.findall(r"\b[0-9A-F]{24}\b", PROJECT.read_text())
    assert set(mentions) == set(objects)
    assert all(mentions.count(name) > 1 for name in objects)


def test_project_holds_every_folder_of_the_app(objects):
    folders = {path.parent.name for path in APP.rglob("*.swift")}
    assert values(objects, "PBXFileSystemSynchronizedRootGroup", "path") == folders


def test_project_links_the_libraries_that_the_app_imports(objects):
    (package,) = values(objects, "XCLocalSwiftPackageReference", "relativePath")
    offered = re.findall(r'\.library\(name: "(\w+)"', (APP / package / "Package.swift").read_text())
    code = "".join(path.read_text() for path in APP.rglob("*.swift"))
    linked = values(objects, "XCSwiftPackageProductDependency", "productName")
    assert set(re.findall(r"^import (Scanloom\w*)", code, re.MULTILINE)) == linked <= set(offered)
