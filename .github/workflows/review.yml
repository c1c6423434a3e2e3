# This repository, reviewed by its own Action and `.claude/checks/`.
name: Tiercel

on:
  pull_request:
    # `edited` is how GitHub announces a new base branch.
    types: [opened, synchronize, reopened, edited]
  merge_group:

permissions:
  contents: write # commit FINDINGS.N.md, resolve threads
  pull-requests: write # comments
  checks: write # annotations
  statuses: write # the gate

concurrency:
  group: tiercel-review-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Review
        uses: ./
