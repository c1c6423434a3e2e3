#!/usr/bin/env bash
# Where Tiercel never started, or died, an earlier pass must not stand for the review that is missing.
# shellcheck source=action/common.sh
. "$(dirname "$0")/common.sh"

output verdict error
case $GITHUB_EVENT_NAME in
  pull_request | pull_request_target | merge_group) ;;
  *) exit 0 ;;
esac
shopt -s nocasematch
case ${INPUT_PUBLISH//[[:space:]]/} in
  false | no) exit 0 ;;
  '' | true | yes) [ -z "$INPUT_GROUP$INPUT_SHARD" ] || exit 0 ;;
esac

# The token goes through stdin, where no process list shows it.
curl --silent --show-error --fail --retry 3 --max-time 60 --output /dev/null \
  --header @- --header 'Content-Type: application/json' \
  --data '{"context": "tiercel/gate", "state": "error", "description": "Tiercel did not run to its end; see the log of the job."}' \
  "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/statuses/$HEAD_COMMIT" <<<"Authorization: Bearer $INPUT_GITHUB_TOKEN" ||
  announce warning "The gate could not be set to error, and stays as it was."
