#!/usr/bin/env bash
# Makes a small repository with a few checks and a branch that breaks them, and reviews that branch.
# It exits 1, because the review is blocked. The first argument may name a tiercel that is already built.
set -euo pipefail
manifest=$(cd "$(dirname "$0")/.." && pwd)/Cargo.toml
tiercel=(cargo run --quiet --locked --manifest-path "$manifest" --)
if [ $# -gt 0 ]; then
  tiercel=("$1")
else
  cargo build --locked --manifest-path "$manifest"
fi

repo=$(mktemp -d)
trap 'rm -rf "$repo"' EXIT
commit() {
  git -C "$repo" add --all
  git -C "$repo" -c user.name=Demo -c user.email=demo@example.invalid commit --quiet --no-gpg-sign --no-verify -m "$1"
}
git init --quiet --initial-branch=main "$repo"
mkdir -p "$repo/.claude/checks" "$repo/src"

cat >"$repo/.claude/checks/team.gate.md" <<'CHECKS'
## no-staging-host
Hosts come from the configuration.
### Pattern
```regex
staging\.internal\b
```

## scripts-parse
`sh -n deploy.sh` must pass.
CHECKS
cat >"$repo/.claude/checks/team.quality.md" <<'CHECKS'
## use-the-logger
Console output never reaches our log store.
### Pattern
```ast-grep ts
console.log($$$ARGS)
```
### Fix
```ts
logger.info($$$ARGS)
```

## errors-name-the-remedy
An error shown to a user says what to do next.
CHECKS
echo 'echo deploying' >"$repo/deploy.sh"
echo 'console.log("this line is not in the change");' >"$repo/src/api.ts"
commit "Add the checks"

git -C "$repo" switch --quiet --create orders
cat >>"$repo/src/api.ts" <<'CODE'

export async function loadOrders(user: string) {
  const host = "https://staging.internal";
  console.log("loading", user);
  debugger;
  return fetch(`${host}/orders/${user}`);
}
CODE
commit "Load orders"

"${tiercel[@]}" review -C "$repo" --no-write
