#!/bin/sh
# Puts PDAL from conda-forge in .build/pdal, for the tests of LAZ, E57 and PTX. It does nothing
# where there is a PDAL already, or no micromamba.
set -eu
cd "$(dirname "$0")/.."
! command -v pdal >/dev/null && command -v micromamba >/dev/null || exit 0

mkdir -p .build
exec 9>.build/pdal.lock
flock 9
[ ! -e .build/pdal/installed ] || exit 0
rm -rf .build/pdal
micromamba create -y -q -p "$PWD/.build/pdal" -c conda-forge libpdal-core libpdal-e57
touch .build/pdal/installed
