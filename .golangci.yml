version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    depguard:
      # Imports go one way. Each rule names a layer, and bars it from the layers below.
      rules:
        cue:
          files: ["$all", "!**/internal/schema/**"]
          deny:
            - pkg: cuelang.org/go
              desc: only internal/schema imports CUE
        checks:
          files: ["**/checks/*.go", "!$test"]
          deny:
            - {pkg: os, desc: rules do no I/O}
            - {pkg: net/http, desc: rules do no I/O}
            - {pkg: agentlint/internal/load, desc: rules read only the loaded repository}
            - {pkg: agentlint/internal/git, desc: rules read only the loaded repository}
        source:
          list-mode: lax
          files: ["**/internal/source/**", "**/internal/diag/**"]
          allow: [agentlint/internal/diag]
          deny:
            - {pkg: agentlint/, desc: source and diag are the bottom layer}
        below-cli:
          files:
            - "**/internal/**"
            - "**/checks/**"
            - "!$test"
            - "!**/internal/cli/**"
          deny:
            - {pkg: agentlint/internal/cli, desc: imports go one way}
        below-driver:
          files:
            - "**/internal/**"
            - "**/checks/**"
            - "!$test"
            - "!**/internal/cli/**"
            - "!**/internal/driver/**"
            - "!**/internal/demo/**"
            - "!**/internal/adopt/**"
          deny:
            - {pkg: agentlint/internal/driver, desc: imports go one way}
            - {pkg: agentlint/internal/demo, desc: imports go one way}
            - {pkg: agentlint/internal/adopt, desc: imports go one way}
        below-runner:
          files:
            - "**/internal/**"
            - "**/checks/**"
            - "!$test"
            - "!**/internal/cli/**"
            - "!**/internal/driver/**"
            - "!**/internal/demo/**"
            - "!**/internal/adopt/**"
            - "!**/internal/runner/**"
            - "!**/internal/audit/**"
            - "!**/internal/forge/**"
          deny:
            - {pkg: agentlint/internal/runner, desc: imports go one way}
            - {pkg: agentlint/internal/audit, desc: imports go one way}
            - {pkg: agentlint/internal/forge, desc: imports go one way}
        below-lint:
          files:
            - "**/internal/**"
            - "**/checks/**"
            - "!$test"
            - "!**/internal/cli/**"
            - "!**/internal/driver/**"
            - "!**/internal/demo/**"
            - "!**/internal/adopt/**"
            - "!**/internal/runner/**"
            - "!**/internal/audit/**"
            - "!**/internal/forge/**"
            - "!**/internal/lint/**"
          deny:
            - {pkg: agentlint/internal/lint, desc: imports go one way}
        below-load:
          files:
            - "**/internal/**"
            - "**/checks/**"
            - "!$test"
            - "!**/internal/cli/**"
            - "!**/internal/driver/**"
            - "!**/internal/demo/**"
            - "!**/internal/adopt/**"
            - "!**/internal/runner/**"
            - "!**/internal/audit/**"
            - "!**/internal/forge/**"
            - "!**/internal/lint/**"
            - "!**/internal/load/**"
            - "!**/internal/probe/**"
            - "!**/internal/survey/**"
          deny:
            - {pkg: agentlint/internal/survey, desc: imports go one way}
            - {pkg: agentlint/internal/load, desc: imports go one way}
            - {pkg: agentlint/internal/probe, desc: imports go one way}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-serial-runners: true
