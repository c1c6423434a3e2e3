- id: tiercel
  name: Tiercel
  description: Reviews what is staged against the team's checks.
  entry: tiercel review --staged --no-write --pre-commit
  language: rust
  require_serial: true
  always_run: true
  stages: [pre-commit]

- id: tiercel-system
  name: Tiercel
  description: The same, with the tiercel that is already installed.
  entry: tiercel review --staged --no-write --pre-commit
  language: system
  require_serial: true
  always_run: true
  stages: [pre-commit]
