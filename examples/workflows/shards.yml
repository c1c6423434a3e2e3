# In place of review.yml, where one job is too slow. Each shard runs in a job of its own,
# and one job posts them all.
name: Tiercel

on:
  pull_request:
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]
  merge_group:

permissions: {}

concurrency:
  group: tiercel-review-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

jobs:
  review:
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: read
      statuses: read
    steps:
      # Before the checkout, so that the change's own Cargo settings have no say in it.
      - run: cargo install --locked --git https://github.com/OWNER/tiercel
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # Set up the project's tools here.
      - id: tiercel
        run: tiercel github
        env:
          GITHUB_TOKEN: ${{ github.token }}
          INPUT_SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
          INPUT_FAIL_JOB: "false"
      - if: steps.tiercel.outputs.result-file != ''
        uses: actions/upload-artifact@v4
        with:
          name: tiercel-result-${{ matrix.shard }}
          path: ${{ steps.tiercel.outputs.result-file }}
          include-hidden-files: true
          retention-days: 7

  publish:
    needs: review
    # Also after a failure: a missing result sets the gate to `error`.
    if: always()
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
      checks: write
      statuses: write
    steps:
      - continue-on-error: true
        uses: actions/download-artifact@v5
        with:
          pattern: tiercel-result-*
          path: results
      - uses: OWNER/tiercel@main
        with:
          publish: results
          fail-job: false
