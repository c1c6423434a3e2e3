name: Tiercel
description: Reviews a pull request against checks written in Markdown, and sets the commit status tiercel/gate.
branding:
  icon: check-circle
  color: gray-dark

inputs:
  github-token:
    description: The token to read and post with.
    default: ${{ github.token }}
  model:
    description: The model for judgment checks, such as anthropic/NAME, with TIER= before one for a single tier. Pass its key under env.
  max-requests:
    description: The most model requests in one run.
  max-tokens:
    description: The most model tokens in one run.
  adversarial:
    description: Whether a model also tries to break the change.
    default: "false"
  depth:
    description: How deep the adversarial review goes (auto, single or full).
    default: auto
  prove:
    description: Whether the adversarial reviewer's reproduction scripts are run, in a sandbox.
    default: "false"
  tier:
    description: The last tier to run (gate, quality, polish or all). Wins over CLAUDE.md.
  fail-on:
    description: The last tier that blocks (gate, quality, polish or never). Wins over CLAUDE.md.
  fail-job:
    description: Whether the step fails when the gate is shut.
    default: "true"
  commit-findings:
    description: Where FINDINGS.N.md is committed (branch, pr or off).
    default: branch
  publish:
    description: With false, nothing is posted. With the paths of result files, or of a folder of them, those are posted in place of a review.
    default: "true"
  group:
    description: Runs only this group's checks, and posts nothing. A later job gives every group's result-file to publish.
  shard:
    description: Does only this part of the review, such as 2/4, and posts nothing. A later job gives every shard's result-file to publish.
  rules:
    description: Folders of an organisation's checks, one a line, which the repository's configuration cannot turn off.
  pass-env:
    description: Names of variables that command checks may see although they look like credentials.

outputs:
  verdict:
    description: pass, blocked or error.
  findings:
    description: The number of open findings.
  blocking:
    description: The number of findings that block the merge.
  result-file:
    description: The path of the JSON result, from the workspace.
  findings-file:
    description: The path of FINDINGS.N.md, from the workspace.

runs:
  using: docker
  image: Dockerfile
  args: [github]
