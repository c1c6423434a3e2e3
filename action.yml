name: Tiercel
description: Reviews a pull request against checks written in Markdown, and sets the commit status tiercel/gate.
branding:
  icon: check-circle
  color: gray-dark

inputs:
  github-token:
    description: The token to read and post with.
    default: ${{ github.token }}
  runtime:
    description: With container, Tiercel runs in its image. With native it runs on the runner, where checks find your tools.
    default: container
  model:
    description: The model for judgment checks, such as anthropic/NAME, with TIER= before one for a single tier. Pass its key under env.
  max-requests:
    description: The most model requests in one run.
  max-tokens:
    description: The most model tokens in one run.
  adversarial:
    description: Whether a model also tries to break the change. Off by default.
  depth:
    description: How deep the adversarial review goes (auto, the default; single; or full).
  prove:
    description: Whether the adversarial reviewer's reproduction scripts are run, in a sandbox. Off by default.
  tier:
    description: The last tier to run (gate, quality, polish or all). Wins over CLAUDE.md.
  fail-on:
    description: The last tier that blocks (gate, quality, polish or never). Wins over CLAUDE.md.
  fail-job:
    description: Whether the step fails when the gate is shut.
    default: "true"
  commit-findings:
    description: Where FINDINGS.N.md is committed (branch, the default; pr; or off).
  publish:
    description: With false, nothing is posted. With the paths of result files, or of a folder of them, those are posted in place of a review.
    default: "true"
  pending-only:
    description: With true, the step only sets the gate pending, in seconds. For the first job of a review in several.
    default: "false"
  install-only:
    description: With true, the step only installs Tiercel. On the default branch, that caches a build from source for every job.
    default: "false"
  group:
    description: Runs only this group's checks, and posts nothing. A later job gives every group's result-file to publish.
  shard:
    description: Does only this part of the review, such as 2/4, and posts nothing. A later job gives every shard's result-file to publish.
  jobs:
    description: The most commands that run at once. Wins over CLAUDE.md; one by default.
  rules:
    description: Folders of an organisation's checks, one a line, which the repository's configuration cannot turn off.
  pass-env:
    description: Names of variables that command checks may see although they look like credentials.

outputs:
  verdict:
    description: pass, blocked or error.
    value: ${{ steps.review.outputs.verdict || steps.shut-gate.outputs.verdict }}
  findings:
    description: The number of open findings.
    value: ${{ steps.review.outputs.findings }}
  blocking:
    description: The number of findings that block the merge.
    value: ${{ steps.review.outputs.blocking }}
  result-file:
    description: The path of the JSON result, from the workspace.
    value: ${{ steps.review.outputs.result-file }}
  findings-file:
    description: The path of FINDINGS.N.md, from the workspace.
    value: ${{ steps.review.outputs.findings-file }}

runs:
  using: composite
  steps:
    - id: start
      name: Set the gate pending
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/gate.sh" pending
      env:
        HEAD_COMMIT: ${{ github.event.pull_request.head.sha || github.event.merge_group.head_sha || github.event.workflow_run.head_sha }}
        EVENT_ACTION: ${{ github.event.action }}
        PULL_REQUEST_STATE: ${{ github.event.pull_request.state }}
        STARTED_RUN: ${{ github.event.workflow_run.id }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
        INPUT_PUBLISH: ${{ inputs.publish }}
        INPUT_PENDING_ONLY: ${{ inputs.pending-only }}
        INPUT_INSTALL_ONLY: ${{ inputs.install-only }}
        INPUT_GROUP: ${{ inputs.group }}
        INPUT_SHARD: ${{ inputs.shard }}

    - id: install
      name: Install Tiercel
      if: steps.start.outputs.installs == 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"
      env:
        INPUT_RUNTIME: ${{ inputs.runtime }}
        # The runner clears GITHUB_ACTION_REPOSITORY before it starts a script.
        ACTION_REPOSITORY: ${{ github.action_repository }}
        JOB_CONTAINER: ${{ job.container.id }}

    - id: build-cache
      name: Find an earlier build
      if: steps.install.outputs.build != ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/build.sh" find
      env:
        RUNTIME: ${{ steps.install.outputs.build }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
        INPUT_PUBLISH: ${{ inputs.publish }}

    - name: Restore an earlier build
      if: steps.build-cache.outputs.prefix != ''
      continue-on-error: true
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.build-cache.outputs.folder }}
        key: ${{ steps.build-cache.outputs.prefix }}
        restore-keys: ${{ steps.build-cache.outputs.prefix }}

    - id: build
      name: Build Tiercel
      if: steps.install.outputs.build != ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/build.sh" make
      env:
        RUNTIME: ${{ steps.install.outputs.build }}
        WHY_NO_RELEASE: ${{ steps.install.outputs.why }}

    # Before the review, whose commands could replace it.
    - name: Save the build
      if: steps.build.outputs.is-new == 'true' && steps.build-cache.outputs.key != ''
      continue-on-error: true
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.build-cache.outputs.folder }}
        key: ${{ steps.build-cache.outputs.key }}

    - id: cache
      name: Find the verdict cache
      if: steps.start.outputs.reviews == 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/cache.sh" find
      env:
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_PUBLISH: ${{ inputs.publish }}
        INPUT_GROUP: ${{ inputs.group }}
        INPUT_SHARD: ${{ inputs.shard }}

    - id: restore
      name: Restore the verdict cache
      if: steps.cache.outputs.prefix != ''
      continue-on-error: true
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.cache.outputs.folder }}
        key: ${{ steps.cache.outputs.prefix }}
        restore-keys: ${{ steps.cache.outputs.prefix }}

    - id: review
      name: Review
      if: steps.start.outputs.reviews == 'true'
      shell: bash
      run: exec bash "$GITHUB_ACTION_PATH/action/review.sh"
      env:
        TIERCEL_BINARY: ${{ steps.install.outputs.binary || steps.build.outputs.binary }}
        TIERCEL_IMAGE: ${{ steps.install.outputs.image || steps.build.outputs.image }}
        TIERCEL_NETWORK: ${{ job.container.network }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_MAX_REQUESTS: ${{ inputs.max-requests }}
        INPUT_MAX_TOKENS: ${{ inputs.max-tokens }}
        INPUT_ADVERSARIAL: ${{ inputs.adversarial }}
        INPUT_DEPTH: ${{ inputs.depth }}
        INPUT_PROVE: ${{ inputs.prove }}
        INPUT_TIER: ${{ inputs.tier }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_FAIL_JOB: ${{ inputs.fail-job }}
        INPUT_COMMIT_FINDINGS: ${{ inputs.commit-findings }}
        INPUT_PUBLISH: ${{ inputs.publish }}
        INPUT_GROUP: ${{ inputs.group }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_JOBS: ${{ inputs.jobs }}
        INPUT_RULES: ${{ inputs.rules }}
        INPUT_PASS_ENV: ${{ inputs.pass-env }}

    - id: shut-gate
      name: Shut the gate
      if: failure() && steps.review.outputs.verdict == '' && steps.start.outputs.reviews != 'false'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/gate.sh" error
      env:
        HEAD_COMMIT: ${{ github.event.pull_request.head.sha || github.event.merge_group.head_sha }}
        EVENT_ACTION: ${{ github.event.action }}
        PULL_REQUEST_STATE: ${{ github.event.pull_request.state }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
        INPUT_PUBLISH: ${{ inputs.publish }}
        INPUT_GROUP: ${{ inputs.group }}
        INPUT_SHARD: ${{ inputs.shard }}

    # Also after a blocked or cancelled review, whose verdicts the next push needs.
    - id: name
      name: Name the verdict cache
      if: always() && steps.cache.outputs.prefix != ''
      continue-on-error: true
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/cache.sh" name
      env:
        PREFIX: ${{ steps.cache.outputs.prefix }}

    - name: Save the verdict cache
      if: always() && steps.name.outputs.key != '' && steps.name.outputs.key != steps.restore.outputs.cache-matched-key
      continue-on-error: true
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.cache.outputs.folder }}
        key: ${{ steps.name.outputs.key }}
