"""Joins the viewer's sources in Web/ into one page, and embeds that in a Swift file.

usage: embed_web.py [--check]

The Swift file is committed, so the program needs no resource files and building needs no Python.
With --check nothing is written: the file must match its sources.
"""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
WEB = ROOT / "Web"
TARGET = ROOT / "Sources/ScanloomViewer/Generated/PageTemplate.swift"
IMPORT = re.compile(r'^import \{[^}]*\} from "(.+)";\n', re.MULTILINE)
DECLARATION = re.compile(r"^(?:async )?(?:function|class|const|let) (\w+)", re.MULTILINE)
COMMENT = re.compile(r"/\*\*.*?\*/|^ *//[^\n]*", re.MULTILINE | re.DOTALL)


def with_imports(module: Path, found: list[Path]) -> list[Path]:
    """Adds a module to the list, after those that it imports."""
    if module not in found:
        for name in IMPORT.findall(module.read_text()):
            with_imports((module.parent / name).resolve(), found)
        found.append(module)
    return found


def script() -> str:
    """The modules in one scope: a page opened from a file cannot import."""
    text = "".join(module.read_text() for module in with_imports(WEB / "main.js", []))
    text = re.sub(r"^export ", "", COMMENT.sub("", IMPORT.sub("", text)), flags=re.MULTILINE)
    names = DECLARATION.findall(text)
    if repeated := sorted({name for name in names if names.count(name) > 1}):
        sys.exit(f"more than one module in Web/ declares {', '.join(repeated)}")
    return text


def page_parts() -> list[str]:
    """The page around its title and its data, without indentation and blank lines."""
    page = (WEB / "page.html").read_text()
    page = page.replace("<!-- style -->", f"<style>\n{(WEB / 'page.css').read_text()}</style>")
    page = page.replace("<!-- script -->", f'<script type="module">\n{script()}</script>')
    page = "".join(line.strip() + "\n" for line in page.splitlines() if line.strip())
    return re.split("<!-- (?:title|data) -->\n", page)


def main() -> None:
    head, before, after = page_parts()
    swift = (
        "// swift-format-ignore-file\n// Made by scripts/embed_web.py from Web/. Edit that.\n\n"
        f'enum PageTemplate {{\n  static let beforeTitle = ##"""\n{head}\n"""##\n\n'
        f'  static let beforeData = ##"""\n{before}\n"""##\n\n'
        f'  static let afterData = ##"""\n{after}\n"""##\n}}\n'
    )
    if TARGET.exists() and TARGET.read_text() == swift:
        return
    if sys.argv[1:] == ["--check"]:
        sys.exit(f"{TARGET.relative_to(ROOT)} is out of date: run scripts/embed_web.py")
    TARGET.write_text(swift)


if __name__ == "__main__":
    main()
