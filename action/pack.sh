#!/usr/bin/env bash
# Makes a release's files in the current folder, as install.sh expects them.
#   pack.sh binary TARGET FILE     an archive of the binary
#   pack.sh image MACHINE FILE     the image around that binary, for x86_64 or aarch64
#   pack.sh checksums TAG          source.txt, and SHA256SUMS of everything
# shellcheck source=action/common.sh
. "$(dirname "$0")/common.sh"

largest_image=60000000
stage=$(mktemp -d)
trap 'rm -r "$stage"' EXIT

case $1 in
  binary)
    cp "$3" "$root"/LICENSE-* "$stage"
    (cd "$stage" && tar -czf - -- *) >"tiercel-$2.tar.gz"
    ;;
  image)
    cp "$3" "$stage/tiercel"
    archive=tiercel-image-$2.tar.gz
    docker build --build-context "binary=$stage" --tag "$(image_name)" "$root"
    docker save "$(image_name)" | gzip -9 >"$archive"
    if [ "$(wc -c <"$archive")" -gt $largest_image ]; then
      announce error "$archive has $(wc -c <"$archive") bytes. Get it under $largest_image, or every review starts slowly."
      exit 1
    fi
    ;;
  checksums)
    if [ "$2" != "v$(version)" ]; then
      announce error "The Action looks for the release v$(version), not $2. Make the tag and Cargo.toml agree."
      exit 1
    fi
    source_list >source.txt
    checksums source.txt tiercel-*.tar.gz >SHA256SUMS
    ;;
  *) exit 2 ;;
esac
