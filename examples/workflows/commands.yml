# Obeys `/tiercel` comments.
name: Tiercel commands

on:
  issue_comment:
    types: [created, edited, deleted]
  pull_request_review_comment:
    types: [created, edited, deleted]

permissions:
  contents: write
  pull-requests: write
  checks: write
  statuses: write

# A group for each comment, so that none cancels a review or another command.
concurrency:
  group: tiercel-command-${{ github.event.comment.id }}

jobs:
  command:
    if: contains(github.event.comment.body, '/tiercel') || contains(github.event.changes.body.from, '/tiercel')
    runs-on: ubuntu-latest
    steps:
      # Only `/tiercel review` needs a repository, and the default branch will do.
      - if: contains(github.event.comment.body, '/tiercel review')
        uses: actions/checkout@v5
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      # Give it the same model, tier and fail-on as in review.yml.
      - uses: OWNER/tiercel@main
        with:
          fail-job: false
