#!/bin/bash
# usage: fuzz.sh LIMIT [TARGET...]
# Fuzzes each target, or all of them, until LIMIT: a libFuzzer option such as -max_total_time=30.
# With SEED set, the run starts from the seeds alone and its mutations follow that number.
# LEVEL is the compiler's option for optimising.
set -euo pipefail
cd "$(dirname "$0")/.."
limit=$1
shift

work=.build/fuzz
level=${LEVEL:--O}
# SwiftPM passes on only one of several --sanitize options, so the compiler gets both directly.
SCANLOOM_FUZZING=1 swift build -c release --scratch-path "$work/build$level" --product Fuzzer \
  -debug-info-format none -Xswiftc "$level" --sanitize fuzzer -Xswiftc -sanitize=address,fuzzer

scratch=$(mktemp -d -p /dev/shm 2>/dev/null || mktemp -d)
trap 'rm -rf "$scratch"' EXIT
corpus=$work/corpus
[ -z "${SEED:-}" ] || corpus=$scratch/corpus
mkdir -p $work/findings "$scratch/files"

# The leak check needs ptrace, which containers often forbid. Swift's own backtrace would hide a
# trap from libFuzzer.
export ASAN_OPTIONS=detect_leaks=0:quarantine_size_mb=16:malloc_context_size=0
export SWIFT_BACKTRACE=enable=no
fuzzer=("$work/build$level/release/Fuzzer" "--scratch=$scratch/files")
"${fuzzer[@]}" "--seeds=$corpus"

status=0
for target in ${*:-$(ls "$corpus")}; do
  log=$work/$target.log
  if "${fuzzer[@]}" "--target=$target" "$corpus/$target" "$limit" "-seed=${SEED:-0}" \
    -dict=Tests/Fuzzing/words.dict -max_len=4096 -len_control=0 -timeout=20 -malloc_limit_mb=256 \
    "-artifact_prefix=$work/findings/$target-" >"$log" 2>&1; then
    echo "$target: $(tail -n 1 "$log")"
  else
    echo "$target FAILED; the whole log is $log"
    grep -v '^#[0-9]' "$log" | tail -n 60 | swift demangle --simplified
    status=1
  fi
done
exit $status
