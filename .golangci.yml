version: "2"

run:
  build-tags: [goolm]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - exhaustive
    - forbidigo
    - gocritic
    - misspell
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^adapters\.(Adapter\.Send|Uploader\.Upload|Reactor\.React)$
          msg: all that the bot says goes through the outbox, which asks who can hear it
        - pattern: ^agent\.Agent\.(Begin|BeginScheduled|Reconsider|Continue)$
          msg: a turn starts in bot/entrance.go, which applies rights and limits
    misspell:
      # German
      ignore-rules: [konfiguration, alle, als, oder, sie, deines, seines, unser]
    # Imports point one way: cmd → bot, dream → skills → storage.
    depguard:
      rules:
        only-storage-imports-bbolt:
          files: ["!${base-path}/storage/**"]
          deny:
            - pkg: go.etcd.io/bbolt
        storage:
          files: ["${base-path}/storage/**"]
          deny:
            - pkg: azubi/adapters
            - pkg: azubi/skills
            - pkg: azubi/bot
            - pkg: azubi/dream
            - pkg: azubi/cmd
        adapters:
          files: ["${base-path}/adapters/**"]
          deny:
            - pkg: azubi/storage
            - pkg: azubi/skills
            - pkg: azubi/bot
            - pkg: azubi/dream
            - pkg: azubi/cmd
        skills:
          files: ["${base-path}/skills/**"]
          deny:
            - pkg: azubi/adapters
            - pkg: azubi/bot
            - pkg: azubi/dream
            - pkg: azubi/cmd
        bot:
          files: ["${base-path}/bot/**"]
          deny:
            - pkg: azubi/dream
            - pkg: azubi/cmd
        dream:
          files: ["${base-path}/dream/**"]
          deny:
            - pkg: azubi/bot
            - pkg: azubi/cmd
  exclusions:
    rules:
      - path: ^bot/entrance\.go$
        linters: [forbidigo]
        text: agent

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [azubi]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
