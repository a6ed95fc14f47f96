#!/bin/bash
# Checks the viewer's JavaScript with ESLint and TypeScript.
#
# Both come from Debian's or Ubuntu's packages. They are unpacked under .build/, not installed, so
# any Node.js on the machine stays as it is.
set -euo pipefail
cd "$(dirname "$0")/.."
tools=$PWD/.build/web-tools

unpack_tools() {
  local sudo=
  [ "$(id -u)" = 0 ] || sudo=sudo
  $sudo apt-get update -qq
  command -v node > /dev/null || $sudo apt-get install -y --no-install-recommends nodejs
  rm -rf "$tools"
  mkdir -p "$tools/debs"
  apt-cache depends --recurse --important eslint node-typescript |
    grep -E '^(eslint$|node-|libjs-)' | sort -u |
    (cd "$tools/debs" && xargs apt-get download -qq -o APT::Sandbox::User="$(id -un)")
  for package in "$tools"/debs/*.deb; do dpkg-deb --extract "$package" "$tools"; done
  rm -r "$tools/debs"
  touch "$tools/ready"
}

[ -e "$tools/ready" ] || unpack_tools
export NODE_PATH=$tools/usr/share/nodejs:$tools/usr/lib/nodejs
status=0
node "$tools/usr/share/nodejs/eslint/bin/eslint.js" --format unix --max-warnings 0 Web || status=1
node "$tools/usr/share/nodejs/typescript/bin/tsc" --project Web || status=1
exit $status
