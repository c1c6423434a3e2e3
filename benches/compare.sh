#!/usr/bin/env bash
# Reruns all of docs/performance.md, and redraws its chart. Needs python3, whose standard library is the source.
# Name parts to run only those: peers, repository, scaling, model.
set -euo pipefail
cd "$(dirname "$0")/.."

peers=${PEERS:-$PWD/target/peers}
if [ ! -x "$peers/bin/semgrep" ]; then
  python3 -m venv "$peers"
  "$peers/bin/pip" install --quiet ast-grep-cli==0.51.3 semgrep==1.189.0
fi
source=$(python3 -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')
PATH=$peers/bin:$PATH PYTHON_SOURCE=$source cargo bench --bench compare -- "$@"
