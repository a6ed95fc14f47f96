#!/bin/sh
# usage: test_arm64.sh [ATests,BTests]
# Cross-compiles the engine and its tests with Debian trixie's Swift 6.0, checks that the hot kernels
# are NEON, and runs the tests under QEMU. The two Debian trees take 5 GB in .build/arm64.
set -eu
cd "$(dirname "$0")/.."

tests=${1:-ScanloomCoreTests,ScanloomFusionTests,ScanloomImagingTests,ScanloomLiveTests}
work=$PWD/.build/arm64
swift=usr/libexec/swift
triple=aarch64-unknown-linux-gnu

base=base-files,libc6-dev,libstdc++-14-dev,swiftlang-dev
unpack() {
  [ ! -d "$work/$1" ] || return 0
  rm -rf "$work/partial" && mkdir -p "$work"
  mmdebstrap --quiet --variant=extract --architectures="$2" --include="$base,$3" \
    trixie "$work/partial"
  mv "$work/partial" "$work/$1"
}
unpack host amd64 binutils-aarch64-linux-gnu,dash,swiftlang
codecs=libdeflate-dev,liblz4-dev,libturbojpeg0-dev,zlib1g-dev
unpack target arm64 "libswiftlang,libvulkan-dev,$codecs"

# The compiler needs trixie's C library, so it runs in its own tree.
in_host() {
  bwrap --bind "$work/host" / --proc /proc --dev /dev --tmpfs /tmp --bind "$PWD" "$PWD" \
    --chdir "$PWD" --clearenv --setenv HOME /root --setenv PATH "/$swift/bin:/usr/bin" \
    --setenv SCANLOOM_TESTS "$tests" "$@"
}

cat >"$work/destination.json" <<END
{
  "version": 1, "target": "$triple", "sdk": "$work/target", "toolchain-bin-dir": "/$swift/bin",
  "extra-cc-flags": [], "extra-cpp-flags": [],
  "extra-swiftc-flags": [
    "-use-ld=lld", "-sdk", "$work/target", "-resource-dir", "$work/target/$swift/lib/swift"
  ]
}
END
in_host swift build -c release --build-tests -debug-info-format none \
  --destination "$work/destination.json" --scratch-path "$work/build"

built=$work/build/$triple/release
for kernel in Fusion/BlockAccumulator Fusion/SurfelImage Imaging/YCbCrImage Imaging/GuidedFilter; do
  object=$built/Scanloom${kernel%/*}.build/${kernel#*/}.swift.o
  [ -f "$object" ] || continue
  count=$(in_host aarch64-linux-gnu-objdump -d "$object" | grep -cE 'v[0-9]+\.(4s|8h|16b)') || true
  echo "$kernel: $count NEON instructions"
  [ "$count" -ge 50 ] || exit 1
done

qemu-aarch64 -L "$work/target" -E "LD_LIBRARY_PATH=$work/target/$swift/lib/swift/linux" \
  "$built/ScanloomPackageTests.xctest"
