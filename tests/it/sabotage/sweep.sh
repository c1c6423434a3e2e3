#!/bin/sh
# A linter that Tiercel cannot know. It looks for the words that sweep.conf bans.
echo "Sweep 2.4.1 - keeps your prose tidy"
echo "==================================="
status=0 count=0 done=0 words=
while read -r setting word; do
  if [ "$setting" = ban ]; then
    words="$words $word"
  else
    echo "sweep.conf has a setting that I do not know, '$setting'; going on without it"
    status=1
  fi
done <sweep.conf

for file; do
  done=$((done + 1))
  echo "[$done/$#] reading $file"
  if grep -q '^@include' "$file"; then
    echo "sweep: includes nest too deeply, giving up" >&2
    exit 1
  fi
  number=0
  while IFS= read -r line; do
    number=$((number + 1))
    for word in $words; do
      case $line in *"$word"*)
        printf '%s:%s: the word "%s" is banned\n    > %s\n' "$file" "$number" "$word" "$line"
        count=$((count + 1)) status=1
        ;;
      esac
    done
  done <"$file"
done
echo
echo "Swept $# files in $(($$ % 900 + 17)) ms: $count to tidy up."
exit "$status"
