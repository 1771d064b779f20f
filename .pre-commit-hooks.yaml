- id: memory-hygiene
  name: memory-hygiene
  description: Fails a commit that makes an AI agent's memory untrue.
  entry: memory-hygiene scan --offline --pre-commit
  language: python
  # pre-commit passes no deleted file, and a deletion is the commonest cause of drift.
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
