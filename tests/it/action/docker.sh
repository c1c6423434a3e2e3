# shellcheck shell=sh
# Stands in for Docker. An image is a folder with a program in it, and a container is that program with only the
# variables that were passed. It refuses what Docker refuses, and notes what it was asked in `engine/`.
set -eu
bin=$(dirname "$0")
engine=$bin/engine
mkdir -p "$engine/images"
refuse() {
  echo "docker: $1" >&2
  exit 125
}
[ "${ENGINE:-}" != down ] || refuse "Cannot connect to the Docker daemon"
echo "$1" >>"$engine/calls"

case "$*" in
  version) exit ;;
  info) exec printf ' Security Options:\n  %s\n' "${ENGINE:-seccomp}" ;;
  "image inspect "*) exec test -d "$engine/images/$3" ;;
  "build --build-context binary="*) exec cp -R "${3#binary=}" "$engine/images/$5" ;;
  "build --tag "*) test -f "$4/Dockerfile" && mkdir "$engine/images/$3" && exec cp "$bin/tiercel" "$engine/images/$3" ;;
  "save "*) exec tar -C "$engine/images" -cf - "$2" ;;
  "load --quiet") exec tar -C "$engine/images" -xf - ;;
  "run "*) shift ;;
  *) refuse "unknown command: $*" ;;
esac

[ "${ENGINE:-}" != full ] || refuse "no space left on device"
printf '%s\n' "$@" >"$engine/arguments"
: >"$engine/volumes"
quoted() { printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")"; }
mkdir -p "$engine/programs"
for name in sh git env; do ln -sf "$(command -v $name)" "$engine/programs"; done
script="export PATH=$(quoted "$engine/programs") TIERCEL_CONTAINER=1"
while :; do
  case $1 in
    --rm) shift && continue ;;
    --pull | --network | --user) ;;
    --workdir) cd "$2" ;;
    --env) case $2 in *=*) script="$script $(quoted "$2")" ;; *) script="$script $2=$(quoted "$(printenv "$2")")" ;; esac ;;
    --volume)
      ! cut -d: -f2 "$engine/volumes" | grep -qxF "$(echo "$2" | cut -d: -f2)" || refuse "Duplicate mount point: $2"
      [ -e "${2%%:*}" ] || refuse "it would make a folder of root's for $2"
      echo "$2" >>"$engine/volumes"
      ;;
    -*) refuse "unknown flag: $1" ;;
    *) break ;;
  esac
  shift 2
done
program=$engine/images/$1/tiercel
[ -f "$program" ] || refuse "No such image: $1"
shift
exec env -i /bin/sh -c "$script; exec \"\$@\"" sh "$program" "$@"
