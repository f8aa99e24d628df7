# A deleted file can break a skill that is not in the commit, so each hook runs once, on the whole repository.
- id: agentlint
  name: agentlint
  description: Lints skills, agents, settings and the policy. pre-commit builds it with Go.
  entry: agentlint check
  language: golang
  pass_filenames: false
  always_run: true
- id: agentlint-system
  name: agentlint
  description: The same, with the agentlint that is on the PATH.
  entry: agentlint check
  language: system
  pass_filenames: false
  always_run: true
