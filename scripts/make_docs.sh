#!/bin/sh
# Builds each DocC catalogue into .build/docs, from the modules that `make test` has built.
set -eu
cd "$(dirname "$0")/.."

target=$(swift -print-target-info | sed -n 's/.*"triple": "\(.*\)".*/\1/p' | head -n 1)
includes=$(for map in Sources/*/module.modulemap; do echo "-I $(dirname "$map")"; done)
for catalogue in Sources/*/*.docc; do
  module=$(basename "$catalogue" .docc)
  symbols=.build/docs/symbols/$module
  rm -rf "$symbols" && mkdir -p "$symbols"
  # The library's face declares little itself, and is documented with all that it re-exports.
  exported=$module
  [ "$module" != Scanloom ] || exported=$(
    sed -n 's/^@_exported import //p' Sources/Scanloom/Exports.swift \
      Sources/ScanloomEngine/Exports.swift | paste -sd, -
  )
  swift-symbolgraph-extract -module-name "$module" -target "$target" -output-dir "$symbols" \
    -I .build/release/Modules $includes -skip-synthesized-members \
    -experimental-allowed-reexported-modules="$exported"
  docc convert "$catalogue" --additional-symbol-graph-dir "$symbols" --warnings-as-errors \
    --output-path ".build/docs/$module.doccarchive"
done
