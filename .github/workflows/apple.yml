# Builds with Apple's own SDKs what Linux can check only against stand-ins.
name: Apple

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  macos:
    runs-on: macos-15
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - name: Build every product
        run: swift build -c release
      - name: Install what the tests of video need
        run: brew install ffmpeg
      - name: Test the engine, the real codecs and the scanner
        # With CI set, the tests would demand a Vulkan device.
        run: env -u CI swift test -c release --disable-testable-imports

  ios:
    strategy:
      fail-fast: false
      matrix:
        # Xcode 16, which is the oldest supported, and Xcode 26.
        runner: [macos-15, macos-26]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - name: Build every library for the simulator
        run: |
          for scheme in $(sed -n 's/.*\.library(name: "\([A-Za-z]*\)".*/\1/p' Package.swift); do
            xcodebuild build -quiet -scheme "$scheme" -destination 'generic/platform=iOS Simulator'
          done
      - name: Build the example app for a device
        run: >-
          xcodebuild build -quiet -project Examples/iOS/ScanApp/ScanApp.xcodeproj -scheme ScanApp
          -configuration Release -destination generic/platform=iOS CODE_SIGNING_ALLOWED=NO
      - name: Fetch the Metal compiler, which Xcode 26 leaves out
        if: matrix.runner == 'macos-26'
        run: xcodebuild -downloadComponent MetalToolchain
      - name: Compile the generated Metal
        run: |
          python3 scripts/embed_shaders.py --metal "$RUNNER_TEMP"
          for source in "$RUNNER_TEMP"/*.metal; do
            xcrun -sdk iphoneos metal -c "$source" -o "$source.air"
          done
      - name: Build the documentation
        run: xcodebuild docbuild -quiet -scheme ScanloomUI -destination generic/platform=iOS
