#!/bin/sh
# Makes .venv hold what the tests, linters and benchmarks need. It does nothing when that is so.
set -eu
cd "$(dirname "$0")/.."

wanted=$(cat Tests/EndToEnd/requirements.txt bench/requirements.txt)
[ "$wanted" != "$(cat .venv/installed.txt 2>/dev/null)" ] || exit 0

python3 -m venv .venv
.venv/bin/python -m pip install --quiet --disable-pip-version-check \
  -r Tests/EndToEnd/requirements.txt -r bench/requirements.txt
echo "$wanted" >.venv/installed.txt
