version: 2
updates:
  - package-ecosystem: cargo
    directory: /
    schedule: { interval: weekly }
    cooldown: { default-days: 7 }
    groups:
      # These three have to have the same version.
      ast-grep: { patterns: ["ast-grep-*"] }
      crates: { update-types: [minor, patch] }

  - package-ecosystem: github-actions
    directories: [/, /examples/workflows]
    schedule: { interval: weekly }
    cooldown: { default-days: 7 }
    ignore: [{ dependency-name: OWNER/tiercel }]
    groups:
      actions: { patterns: ["*"] }

  - package-ecosystem: docker
    directory: /
    schedule: { interval: weekly }
    cooldown: { default-days: 7 }
