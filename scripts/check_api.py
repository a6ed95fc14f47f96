"""Checks that the library's products still offer all that the release did.

usage: check_api.py [--record] [MODULES]

MODULES is a folder of compiled modules, by default the one that `make test` builds. With --record,
their interface becomes the baseline: do that only at a release.

swift-api-digester reads the modules. Its own comparison is by module, so it takes a declaration
that moved between re-exported modules for a removal, and it does not see `async`. This compares
what each product's import exposes.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
BASELINE = ROOT / "Tests/Released/Generated/api.txt"
PRODUCTS = ["Scanloom", "ScanloomApple", "ScanloomEngine"]
OWN_MODULE = re.compile(r"\(extension in \w+\):|\bScanloom(?!Error\b)\w*\.|\bSwift\.")

Node = dict[str, Any]
# Each declaration's signature, with what else a client may rely on, such as a setter.
Interface = dict[str, set[str]]


def digest(product: str, modules: Path) -> list[Node]:
    """The declarations of a product and of all the modules that it re-exports."""
    command = ["swift-api-digester", "-dump-sdk", "-abort-on-module-fail", f"-I{modules}"]
    command += [f"-I{path.parent}" for path in ROOT.glob("Sources/*/module.modulemap")]
    names = {product}
    with tempfile.NamedTemporaryFile(suffix=".json") as dump:
        while True:
            chosen = [word for name in sorted(names) for word in ("-module", name)]
            subprocess.run([*command, *chosen, "-o", dump.name], check=True)
            nodes: list[Node] = json.loads(Path(dump.name).read_text())["ABIRoot"]["children"]
            exported = {
                node["name"]
                for node in nodes
                if "Exported" in node.get("declAttributes", [])
                and node["name"].startswith("Scanloom")
            }
            if exported <= names:
                return nodes
            names |= exported


def public(nodes: list[Node], scope: str = "") -> Iterator[tuple[str, Node]]:
    """Declarations with their dotted names. Conformances stand for the synthesised members."""
    for node in nodes:
        if "declKind" in node and not node.get("isInternal") and not node.get("implicit"):
            if not node.get("isExternal"):
                yield scope + node["name"], node
            yield from public(node.get("children", []), f"{scope}{node['name']}.")


def guarantees(node: Node) -> set[str]:
    found = {f":{protocol['name']}" for protocol in node.get("conformances", [])}
    found -= {":Copyable", ":Escapable", ":SendableMetatype"}
    found |= {f"default{i}" for i, c in enumerate(node.get("children", [])) if "hasDefaultArg" in c}
    if any(a["accessorKind"] == "set" and "isInternal" not in a for a in node.get("accessors", [])):
        found.add("settable")
    if "enumRawTypeName" in node:
        found.add(f"raw={node['enumRawTypeName']}")
    if "Frozen" in node.get("declAttributes", []):
        found.add("frozen")
    return found


def interface(product: str, modules: Path) -> Interface:
    declarations = list(public(digest(product, modules)))
    symbols = "".join(node.get("mangledName", "") + "\n" for _, node in declarations)
    demangled = subprocess.check_output(["swift-demangle", "--compact"], input=symbols, text=True)
    found: Interface = {}
    for (name, node), text in zip(declarations, demangled.splitlines(), strict=True):
        kind, attributes = node["declKind"].lower(), node.get("declAttributes", [])
        if kind == "import" and ("Exported" not in attributes or name.startswith("Scanloom")):
            continue
        if kind == "typealias":
            text = f"{name} = {node['children'][0]['printedName']}"
        elif kind == "enumelement":
            text = f"{name} {node['children'][0]['printedName']}"
        elif node["kind"] not in ("Function", "Constructor", "Var", "Subscript"):
            text = name + node.get("genericSig", "")
        # Gaining one of these breaks clients, so they are part of the signature.
        marks = {
            "required": node.get("protocolReq"),
            "mutating": node.get("funcSelfKind") == "Mutating",
            "isolated": "Custom" in attributes,
        }
        words = [kind, OWN_MODULE.sub("", text), *(mark for mark in marks if marks[mark])]
        found[" ".join(words)] = guarantees(node)
    return found


def scope_and_name(signature: str) -> tuple[str, str]:
    """("Mesh", "write") for "func Mesh.write(to: URL) throws -> ()"."""
    path = re.sub(r"<.*?>", "", signature.split(" ", 1)[1].removeprefix("static "))
    scope, _, name = re.split(r"[( ]", path)[0].rpartition(".")
    return scope, name


def breaks(old: Interface, new: Interface) -> Iterator[str]:
    for signature, promised in old.items():
        if signature not in new:
            yield f"removed or changed: {signature}"
        elif lost := promised - new[signature]:
            yield f"lost {' '.join(sorted(lost))}: {signature}"

    types = {
        ".".join(filter(None, scope_and_name(signature))): promised
        for signature, promised in old.items()
        if signature.startswith(("class", "enum ", "protocol", "struct"))
    }

    def shares_members(first: str, second: str) -> bool:
        return first == second or any(
            f":{protocol}" in types.get(adopter, ())
            for adopter, protocol in ((first, second), (second, first))
        )

    synchronous = {scope_and_name(signature) for signature in old if " async " not in signature}
    for signature in new.keys() - old.keys():
        scope, name = scope_and_name(signature)
        if signature.startswith("enumelement") and scope in types:
            yield f"a new case breaks every exhaustive switch: {signature}"
        if scope in types and signature.replace(" required", "") not in new:
            yield f"a new requirement has no default: {signature}"
        if " async " in signature and any(
            name == taken and shares_members(scope, other) for other, taken in synchronous
        ):
            yield f"an async overload makes existing calls need await: {signature}"


def record(interfaces: dict[str, Interface]) -> None:
    """Lists each declaration once, under a heading that names the products that have it."""
    sections: dict[str, list[str]] = {}
    for signature, promised in {s: p for i in interfaces.values() for s, p in i.items()}.items():
        heading = " ".join(product for product in PRODUCTS if signature in interfaces[product])
        sections.setdefault(heading, []).append("\t".join([signature, *sorted(promised)]) + "\n")
    BASELINE.write_text(
        "".join(f"# {heading}\n{''.join(sorted(lines))}" for heading, lines in sections.items())
    )


def recorded(product: str) -> Interface:
    found: Interface = {}
    for section in re.split(r"^# ", BASELINE.read_text(), flags=re.MULTILINE)[1:]:
        heading, *lines = section.splitlines()
        if product in heading.split():
            found |= {first: set(rest) for first, *rest in (line.split("\t") for line in lines)}
    return found


def main() -> None:
    folders = [word for word in sys.argv[1:] if word != "--record"]
    modules = Path(folders[0]) if folders else ROOT / ".build/release/Modules"
    interfaces = {product: interface(product, modules) for product in PRODUCTS}
    if "--record" in sys.argv:
        record(interfaces)
    faults = [f"{p}: {fault}" for p in PRODUCTS for fault in breaks(recorded(p), interfaces[p])]
    if faults:
        sys.exit("\n".join(["the public interface no longer fits the release's:", *sorted(faults)]))


if __name__ == "__main__":
    main()
