#!/usr/bin/env bash
# Becomes `tiercel github`. No shell stays behind, to swallow a signal or to show a command the token.
# shellcheck source=action/common.sh
. "$(dirname "$0")/common.sh"

binary=$TIERCEL_BINARY image=$TIERCEL_IMAGE network=$TIERCEL_NETWORK
unset TIERCEL_BINARY TIERCEL_IMAGE TIERCEL_NETWORK
export TIERCEL_CACHE_DIR=${TIERCEL_CACHE_DIR:-$RUNNER_TEMP/tiercel/cache}

[ -z "$binary" ] || exec "$binary" github

# The job's network has its services by name. The host's has a model that the job serves on localhost.
options=(--rm --pull never --network "${network:-host}" --workdir "$GITHUB_WORKSPACE")

# What Tiercel writes has to be the runner's. A rootless engine already maps its root to the runner.
user=$(id -u):$(id -g)
if grep -Eqx ' *rootless(: true)?' <<<"$(docker info 2>/dev/null)"; then user=0:0; fi
options+=(--user "$user")

# Each folder keeps its name, so that paths in inputs and outputs hold on both sides.
mounted=$'\n'
mount() {
  if [[ $1 = /* && -e $1 && $mounted != *$'\n'"$1"$'\n'* ]]; then
    options+=(--volume "$1:$1:$2")
    mounted+=$1$'\n'
  fi
}
home=$RUNNER_TEMP/tiercel/home
mkdir -p "$home"
# Docker actions know the workspace as /github/workspace, and workflows may still say so.
options+=(--volume "$GITHUB_WORKSPACE:/github/workspace:rw" --env "HOME=$home")
mkdir -p "$TIERCEL_CACHE_DIR" || true
for path in "$GITHUB_WORKSPACE" "$home" "$TIERCEL_CACHE_DIR" "$GITHUB_OUTPUT" "$GITHUB_STEP_SUMMARY"; do
  mount "$path" rw
done
for path in "$RUNNER_TEMP" "$GITHUB_EVENT_PATH" "${SSL_CERT_FILE:-}" "${SSL_CERT_DIR:-}" "${GIT_SSL_CAINFO:-}"; do
  mount "$path" ro
done

# By name, so that no value is in the process list.
for name in $(compgen -e); do
  case $name in
    PATH | HOME | PWD | OLDPWD | SHELL | SHLVL | USER | LOGNAME | HOSTNAME | TMPDIR | _ | LD_* | XDG_* | DOCKER_*) ;;
    *) options+=(--env "$name") ;;
  esac
done

exec docker run "${options[@]}" "$image" github
