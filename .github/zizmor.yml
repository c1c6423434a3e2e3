rules:
  unpinned-uses:
    config:
      policies:
        # The examples' stand-in for wherever Tiercel is hosted, which has no commit to name.
        OWNER/tiercel: ref-pin
        "*": hash-pin
  # actionlint does not know `$/` yet.
  self-repository:
    disable: true
