"""What can be checked of the example app's project and the package's manifests without Xcode."""

import plistlib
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


def test_scheme_and_info_plist_belong_to_the_target(objects):
    (target,) = [name for name, entry in objects.items() if entry["isa"] == "PBXNativeTarget"]
    scheme = PROJECT.parent / "xcshareddata/xcschemes/ScanApp.xcscheme"
    assert set(re.findall(r'BlueprintIdentifier="(\w+)"', scheme.read_text())) == {target}
    assert "INFOPLIST_FILE = Info.plist;" in PROJECT.read_text()
    assert plistlib.loads((APP / "Info.plist").read_bytes())["UIFileSharingEnabled"]


def library_sources():
    return [path for path in ROOT.glob("Sources/**/*.swift") if "ScanloomCLI" not in path.parts]


def test_privacy_manifest_gives_a_reason_for_each_call_that_needs_one():
    calls = {
        "FileTimestamp": r"\b[fl]?stat(at)?\(|getattrlist|[cC]reationDate|[mM]odificationDate",
        "DiskSpace": r"\bf?statv?fs\(|volume\w*Capacity|systemFreeSize|systemSize",
        "SystemBootTime": r"systemUptime|mach_absolute_time",
        "UserDefaults": r"UserDefaults|AppStorage",
    }
    code = "".join(path.read_text() for path in library_sources())
    manifest = plistlib.loads((ROOT / "Sources/ScanloomCore/PrivacyInfo.xcprivacy").read_bytes())
    declared = {
        entry["NSPrivacyAccessedAPIType"].removeprefix("NSPrivacyAccessedAPICategory")
        for entry in manifest["NSPrivacyAccessedAPITypes"]
        if entry["NSPrivacyAccessedAPITypeReasons"]
    }
    assert declared == {category for category, call in calls.items() if re.search(call, code)}


def test_only_its_own_module_names_the_truedepth_camera():
    naming = [path for path in library_sources() if "builtInTrueDepth" in path.read_text()]
    assert {path.parent.name for path in naming} == {"ScanloomTrueDepth"}
    importing = [
        path for path in library_sources() if "import ScanloomTrueDepth\n" in path.read_text()
    ]
    assert {path.parent.name for path in importing} == {"ScanloomApple"}
