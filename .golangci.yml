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
          files: ["!$test", "!**/{cmd,cli}/**"]
          deny:
            - {pkg: agentlint/internal/cli, desc: imports go one way}
        below-workflows:
          files: ["!$test", "!**/{cmd,cli,driver,adopt,survey,demo,fix}/**"]
          deny:
            - {pkg: agentlint/internal/driver, desc: imports go one way}
            - {pkg: agentlint/internal/adopt, desc: imports go one way}
            - {pkg: agentlint/internal/survey, desc: imports go one way}
            - {pkg: agentlint/internal/demo, desc: imports go one way}
            - {pkg: agentlint/internal/fix, desc: imports go one way}
        below-work:
          files: ["!$test", "!**/{cmd,cli,driver,adopt,survey,demo,fix,runner,audit,forge,approval}/**"]
          deny:
            - {pkg: agentlint/internal/runner, desc: imports go one way}
            - {pkg: agentlint/internal/audit, desc: imports go one way}
            - {pkg: agentlint/internal/forge, desc: imports go one way}
            - {pkg: agentlint/internal/approval, desc: imports go one way}
        below-judging:
          files: ["!$test", "!**/{cmd,cli,driver,adopt,survey,demo,fix,runner,audit,forge,approval,lint,checks}/**"]
          deny:
            - {pkg: agentlint/internal/lint, desc: imports go one way}
            - {pkg: agentlint/checks, desc: imports go one way}
        below-gathering:
          files: ["!$test", "!**/{cmd,cli,driver,adopt,survey,demo,fix,runner,audit,forge,approval,lint,checks,load,probe}/**"]
          deny:
            - {pkg: agentlint/internal/load, desc: imports go one way}
            - {pkg: agentlint/internal/probe, desc: imports go one way}
        system:
          files: ["**/internal/{confine,proc,netns,git,clone,scratch,atomicfile,parallel,shell,jsonl,udiff,redact}/*.go"]
          deny:
            - {pkg: agentlint/internal/harness, desc: the system and text layers know of no runtime}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-serial-runners: true
