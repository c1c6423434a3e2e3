# shellcheck shell=sh
# Replays what a tool did on the variant that this folder holds.
: "${recordings:?}" "${marker:?}" "${root:?}" "${report?}"

read -r variant <"$marker" || exit 99
take=$recordings/$variant
[ "$variant" != killed ] || take=$recordings/clean

# Two takes alternate, so that no two runs in a row are the same by accident.
if [ -f "$take-again.status" ] && ! mkdir "$take.played" 2>/dev/null; then
  rmdir "$take.played"
  take=$take-again
fi

here=$(pwd -P)
[ ! -f "$take.stdout" ] || sed "s|$root|$here|g" "$take.stdout"
[ ! -f "$take.stderr" ] || sed "s|$root|$here|g" "$take.stderr" >&2
[ ! -f "$take.report" ] || sed "s|$root|$here|g" "$take.report" >"$report"

[ "$variant" != killed ] || kill -9 $$
read -r how number <"$take.status"
[ "$how" = exit ] || kill "-$number" $$
exit "$number"
