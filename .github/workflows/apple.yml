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
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - name: Build the package and the command
        run: swift build -c release
      - name: Test the codecs with the real ImageIO, Compression and zlib
        run: SCANLOOM_TESTS=ScanloomCodecsTests,ScanloomFormatsTests swift test -c release

  ios:
    runs-on: macos-15
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - name: Build the example app, and with it both libraries
        run: >-
          xcodebuild build -project Examples/iOS/ScanApp/ScanApp.xcodeproj -scheme ScanApp
          -configuration Release -destination generic/platform=iOS CODE_SIGNING_ALLOWED=NO
