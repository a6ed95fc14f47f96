#!/bin/sh
# usage: install_packages.sh GROUP
# Installs those of the group's packages in apt-packages.txt that are missing.
set -eu

packages=$(sed -n "s/^$1 //p" "$(dirname "$0")/apt-packages.txt")
if ! command -v apt-get >/dev/null; then
  [ "$(uname)" = Darwin ] || echo "No apt here; install the equivalents of:" $packages >&2
  exit 0
fi

missing=
for package in $packages; do
  dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
    missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing:$missing"
sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
$sudo apt-get update -qq
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $missing
