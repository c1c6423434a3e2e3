# shellcheck shell=bash
# What the Action and the release that it downloads have to agree on. macOS has only bash 3.2.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# A workflow command. The message stays one line of text, whatever is in it.
announce() {
  local message=${2//%/%25}
  message=${message//$'\r'/%0D}
  printf '::%s title=Tiercel::%s\n' "$1" "${message//$'\n'/%0A}"
}

output() {
  printf '%s=%s\n' "$1" "$2" >>"$GITHUB_OUTPUT"
}

has() {
  command -v "$1" >/dev/null
}

# The lines of sha256sum, spelt the same on every system.
checksums() {
  if has sha256sum; then sha256sum "$@"; else shasum -a 256 "$@"; fi | sed 's/ \*/  /'
}

digest() {
  checksums | cut -c1-64
}

version() {
  sed -n 's/^version = "\(.*\)"$/\1/p' "$root/Cargo.toml"
}

# The files that decide how a review behaves. A release is used only by a commit that has the same ones.
source_list() (
  cd "$root"
  local files=() file
  while IFS= read -r file; do files+=("$file"); done < <(find Cargo.toml Cargo.lock Dockerfile src -type f | LC_ALL=C sort)
  checksums "${files[@]}"
)

image_name() {
  printf 'tiercel:%s\n' "$(source_list | digest | cut -c1-16)"
}
