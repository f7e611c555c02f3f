version: "2"

run:
  allow-parallel-runners: true

formatters:
  enable: [gofumpt, goimports]
  settings:
    gofumpt:
      module-path: chief
    goimports:
      local-prefixes: [chief]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - funlen
    - gocognit
    - gocritic
    - intrange
    - modernize
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    errcheck:
      # Nothing can be done about these failing: the data has been read, or the reader has gone.
      exclude-functions:
        - (io.Closer).Close
        - (io.ReadCloser).Close
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    funlen:
      lines: 70
      statements: 45
    gocognit:
      min-complexity: 22
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # Imports point down the list in docs/architecture.md, never up.
      rules:
        fakes-never-ship:
          files: ["!$test", "!**/e2e/**"]
          deny: [{ pkg: chief/e2e }]
        surfaces:
          files: ["**/bot/*/**", "!$test"]
          deny: [{ pkg: chief/cli }]
        bot:
          files: ["**/bot/*.go"]
          deny: [{ pkg: chief/cli }, { pkg: chief/bot/ }, { pkg: github.com/slack-go }]
        tools:
          files: ["**/tools/**"]
          deny: [{ pkg: chief/cli }, { pkg: chief/bot }]
        scheduler:
          files: ["**/scheduler/**", "**/todo/**", "**/notes/**"]
          deny: [{ pkg: chief/cli }, { pkg: chief/bot }, { pkg: chief/tools }]
        agent:
          files: ["**/agent/**", "!$test"]
          list-mode: lax
          allow: [chief/agent]
          deny: [{ pkg: chief/ }]
        foundations:
          files: ["**/prompts/**", "**/storage/**", "**/config/**", "**/when/**"]
          deny:
            - pkg: chief/cli
            - pkg: chief/bot
            - pkg: chief/tools
            - pkg: chief/scheduler$
            - pkg: chief/agent
