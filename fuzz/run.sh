#!/usr/bin/env bash
# Fuzzes readers of tool output with libFuzzer: fuzz/run.sh SECONDS [READER...]. It needs cargo-fuzz.
# Each starts from the recorded outputs and the samples. JOBS says how many run at once.
set -euo pipefail
cd "$(dirname "$0")"
seconds=$1
shift
if [ $# = 0 ]; then
  mapfile -t readers < <(find ../src/tool_output/formats -name '*.rs' ! -name mod.rs -printf '%f\n' | sed 's/\.rs$//' | sort)
  set -- "${readers[@]}" reports all
fi
cargo fuzz build --fuzz-dir . --sanitizer none --debug-assertions readers
binary=$(echo target/*/release/readers)

fuzz() {
  local corpus=target/corpus/$1
  mkdir -p "$corpus"
  if READER=$1 "$binary" -max_total_time="$seconds" -max_len=4096 -timeout=10 -artifact_prefix="target/$1-" \
    "$corpus" ../tests/recordings ../tests/samples 2>"target/$1.log"; then
    echo "$1: $(tail -n 1 "target/$1.log")"
  else
    echo "$1 FAILED: see fuzz/target/$1.log"
    return 1
  fi
}
export -f fuzz
export binary seconds
printf '%s\n' "$@" | xargs -P "${JOBS:-2}" -I {} bash -c 'fuzz {}'
