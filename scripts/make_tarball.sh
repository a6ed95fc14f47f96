#!/bin/sh
# usage: make_tarball.sh SWIFT_FLAGS...
# Packs the program into dist/, linked so that it needs only the system's C and C++ libraries.
set -eu

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
program=.build/release/scanloom
name=scanloom-$($program --version | cut -d ' ' -f 2)-linux-$(uname -m)
licences=$stage/$name/share/doc/scanloom/licences
mkdir -p "$stage/archives" "$licences" dist

# The linker looks first in a folder that has only the static archive of each codec.
for library in libdeflate:libdeflate-dev liblz4:liblz4-dev libturbojpeg:libturbojpeg0-dev libz:zlib1g-dev; do
  ln -s "$(clang -print-file-name="${library%:*}.a")" "$stage/archives/"
  cp "/usr/share/doc/${library#*:}/copyright" "$licences/${library%:*}.txt"
done
SCANLOOM_STATIC=1 swift build "$@" -Xlinker -L"$stage/archives" --product scanloom

scripts/install_program.sh $program "$stage/$name"
cp -R README.md LICENSE docs "$licences/.."
toolchain=$(dirname "$(realpath "$(command -v swift)")")/..
cp "$toolchain/share/swift/LICENSE.txt" "$licences/swift.txt" 2>/dev/null ||
  cp /usr/share/common-licenses/Apache-2.0 "$licences/swift.txt"
tar -C "$stage" --owner=0 --group=0 -czf "dist/$name.tar.gz" "$name"
echo "Wrote dist/$name.tar.gz"
