#!/usr/bin/env bash
# Fuzzes readers with libFuzzer. It needs cargo-fuzz. JOBS says how many run at once.
#   fuzz/run.sh SECONDS [READER...]          of tool output, from the recorded outputs and the samples
#   fuzz/run.sh --plans SECONDS [FORMAT...]  of plans, from the samples, and from the folder that SEEDS may name
set -euo pipefail
cd "$(dirname "$0")"
target=readers seeds="../tests/recordings ../tests/samples"
if [ "$1" = --plans ]; then
  target=plans seeds="../tests/it/plan/samples ${SEEDS:-}"
  shift
fi
seconds=$1
shift
if [ $# = 0 ] && [ $target = plans ]; then
  set -- tugplan kiro spec-kit openspec superpowers execplan cursor markdown
elif [ $# = 0 ]; then
  mapfile -t readers < <(find ../src/tool_output/formats -name '*.rs' ! -name mod.rs -printf '%f\n' | sed 's/\.rs$//' | sort)
  set -- "${readers[@]}" reports all
fi
cargo fuzz build --fuzz-dir . --sanitizer none --debug-assertions $target
binary=$(echo target/*/release/$target)

fuzz() {
  local corpus=target/corpus/$1 folders
  mkdir -p "$corpus"
  read -ra folders <<<"$seeds"
  if READER=$1 "$binary" -max_total_time="$seconds" -max_len=4096 -timeout=10 -artifact_prefix="target/$1-" \
    "$corpus" "${folders[@]}" 2>"target/$1.log"; then
    echo "$1: $(tail -n 1 "target/$1.log")"
  else
    echo "$1 FAILED: see fuzz/target/$1.log"
    return 1
  fi
}
export -f fuzz
export binary seconds seeds
printf '%s\n' "$@" | xargs -P "${JOBS:-2}" -I {} bash -c 'fuzz {}'
