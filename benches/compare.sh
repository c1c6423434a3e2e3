#!/usr/bin/env bash
# Reruns all of docs/performance.md, and redraws its chart. Needs python3, npm and go, whose libraries are the source.
# HISTORY names a git repository of Python to replay, with at least 1,000 commits on its first-parent line.
# Name parts to run only those: peers, replay, jobs, growth, large-file, repository, model.
set -euo pipefail
cd "$(dirname "$0")/.."

peers=${PEERS:-$PWD/target/peers}
if [ ! -x "$peers/bin/semgrep" ]; then
  python3 -m venv "$peers"
  "$peers/bin/pip" install --quiet ast-grep-cli==0.51.3 semgrep==1.189.0
fi

# These packages hold their TypeScript source. They are only unpacked.
typescript=$peers/typescript
for package in puppeteer-core@24.43.1 mobx@7.1.8 @reduxjs/toolkit@2.17.0 zod@4.6.7 @trpc/server@11.37.2; do
  folder=$typescript/${package##*/}
  [ -d "$folder" ] && continue
  archive=$peers/$(npm pack --silent --ignore-scripts --pack-destination "$peers" "$package")
  mkdir -p "$folder"
  tar -xzf "$archive" -C "$folder" --strip-components 2 package/src
done

# `.ci/run` installs a Go there.
PATH=$peers/bin:$PATH:$PWD/target/sabotage-tools/bin
export PYTHON_SOURCE=${PYTHON_SOURCE:-$(python3 -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')}
export TYPESCRIPT_SOURCE=${TYPESCRIPT_SOURCE:-$typescript}
export GO_SOURCE=${GO_SOURCE:-$(dirname "$(realpath "$(command -v go)")")/../src}
cargo bench --bench compare -- "$@"
