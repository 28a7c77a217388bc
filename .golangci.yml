version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - intrange
    - misspell
    - nilerr
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
  exclusions:
    presets:
      - std-error-handling
  settings:
    # The import table of docs/architecture.md. Tests may import any package.
    depguard:
      rules:
        api:
          list-mode: lax
          files: ["**/api/*.go", "!$test"]
          allow:
            - github.com/hotledger/hotledger/api
            - github.com/hotledger/hotledger/internal/access
            - github.com/hotledger/hotledger/internal/declared
            - github.com/hotledger/hotledger/internal/httpserver
            - github.com/hotledger/hotledger/ledger
          deny: [{pkg: github.com/hotledger/hotledger, desc: see the import table}]
        httpserver:
          list-mode: lax
          files: ["**/internal/httpserver/*.go", "!$test"]
          allow:
            - github.com/hotledger/hotledger/ledger
          deny: [{pkg: github.com/hotledger/hotledger, desc: see the import table}]
        instance:
          list-mode: lax
          files: ["**/internal/instance/*.go", "!$test"]
          allow:
            - github.com/hotledger/hotledger/internal/eligibility
            - github.com/hotledger/hotledger/internal/feed
            - github.com/hotledger/hotledger/internal/usage
            - github.com/hotledger/hotledger/internal/reads
            - github.com/hotledger/hotledger/internal/history
            - github.com/hotledger/hotledger/internal/health
            - github.com/hotledger/hotledger/internal/jobs
            - github.com/hotledger/hotledger/internal/routing
            - github.com/hotledger/hotledger/internal/engine
            - github.com/hotledger/hotledger/internal/journal
            - github.com/hotledger/hotledger/cache
            - github.com/hotledger/hotledger/persist
            - github.com/hotledger/hotledger/ledger
          deny: [{pkg: github.com/hotledger/hotledger, desc: see the import table}]
        health:
          list-mode: lax
          files: ["**/internal/health/*.go", "!$test"]
          allow:
            - github.com/hotledger/hotledger/internal/engine
            - github.com/hotledger/hotledger/internal/journal
            - github.com/hotledger/hotledger/cache
            - github.com/hotledger/hotledger/persist
            - github.com/hotledger/hotledger/ledger
          deny: [{pkg: github.com/hotledger/hotledger, desc: see the import table}]
        eligibility:
          list-mode: lax
          files: ["**/internal/eligibility/*.go", "!$test"]
          allow:
            - github.com/hotledger/hotledger/internal/access
            - github.com/hotledger/hotledger/internal/feed
            - github.com/hotledger/hotledger/internal/journal
            - github.com/hotledger/hotledger/persist
            - github.com/hotledger/hotledger/ledger
          deny: [{pkg: github.com/hotledger/hotledger, desc: see the import table}]
        feed:
          list-mode: lax
          files: ["**/internal/feed/*.go", "!$test"]
          allow:
            - github.com/hotledger/hotledger/internal/access
            - github.com/hotledger/hotledger/internal/history
            - github.com/hotledger/hotledger/internal/journal
            - github.com/hotledger/hotledger/persist
            - github.com/hotledger/hotledger/ledger
          deny: [{pkg: github.com/hotledger/hotledger, desc: see the import table}]
        usage:
          list-mode: lax
          files: ["**/internal/usage/*.go", "!$test"]
          allow:
            - github.com/hotledger/hotledger/internal/access
            - github.com/hotledger/hotledger/internal/history
            - github.com/hotledger/hotledger/internal/journal
            - github.com/hotledger/hotledger/persist
            - github.com/hotledger/hotledger/ledger
          deny: [{pkg: github.com/hotledger/hotledger, desc: see the import table}]
        history:
          list-mode: lax
          files: ["**/internal/history/*.go", "!$test"]
          allow:
            - github.com/hotledger/hotledger/internal/access
            - github.com/hotledger/hotledger/internal/journal
            - github.com/hotledger/hotledger/persist
            - github.com/hotledger/hotledger/ledger
          deny: [{pkg: github.com/hotledger/hotledger, desc: see the import table}]
        jobs:
          list-mode: lax
          files: ["**/internal/jobs/*.go", "!$test"]
          allow:
            - github.com/hotledger/hotledger/internal/journal
            - github.com/hotledger/hotledger/persist
            - github.com/hotledger/hotledger/ledger
          deny: [{pkg: github.com/hotledger/hotledger, desc: see the import table}]
        reads:
          list-mode: lax
          files: ["**/internal/reads/*.go", "!$test"]
          allow:
            - github.com/hotledger/hotledger/internal/access
            - github.com/hotledger/hotledger/internal/history
            - github.com/hotledger/hotledger/internal/routing
            - github.com/hotledger/hotledger/internal/engine
            - github.com/hotledger/hotledger/internal/journal
            - github.com/hotledger/hotledger/persist
            - github.com/hotledger/hotledger/ledger
          deny: [{pkg: github.com/hotledger/hotledger, desc: see the import table}]
        routing:
          list-mode: lax
          files: ["**/internal/routing/*.go", "!$test"]
          allow:
            - github.com/hotledger/hotledger/internal/access
            - github.com/hotledger/hotledger/internal/engine
            - github.com/hotledger/hotledger/internal/syncer
            - github.com/hotledger/hotledger/internal/journal
            - github.com/hotledger/hotledger/cache
            - github.com/hotledger/hotledger/persist
            - github.com/hotledger/hotledger/ledger
          deny: [{pkg: github.com/hotledger/hotledger, desc: see the import table}]
        engine:
          list-mode: lax
          files: ["**/internal/engine/*.go", "!$test"]
          allow:
            - github.com/hotledger/hotledger/internal/syncer
            - github.com/hotledger/hotledger/internal/journal
            - github.com/hotledger/hotledger/cache
            - github.com/hotledger/hotledger/persist
            - github.com/hotledger/hotledger/ledger
          deny: [{pkg: github.com/hotledger/hotledger, desc: see the import table}]
        reconcile:
          list-mode: lax
          files: ["**/internal/admin/reconcile/*.go", "!$test"]
          allow:
            - github.com/hotledger/hotledger/internal/usage
            - github.com/hotledger/hotledger/internal/syncer
            - github.com/hotledger/hotledger/internal/journal
            - github.com/hotledger/hotledger/cache
            - github.com/hotledger/hotledger/persist
            - github.com/hotledger/hotledger/ledger
          deny: [{pkg: github.com/hotledger/hotledger, desc: see the import table}]
        retire:
          list-mode: lax
          files: ["**/internal/admin/retire/*.go", "!$test"]
          allow:
            - github.com/hotledger/hotledger/internal/admin/disk
            - github.com/hotledger/hotledger/internal/reads
            - github.com/hotledger/hotledger/internal/usage
            - github.com/hotledger/hotledger/internal/syncer
            - github.com/hotledger/hotledger/internal/journal
            - github.com/hotledger/hotledger/cache
            - github.com/hotledger/hotledger/persist
            - github.com/hotledger/hotledger/ledger
          deny: [{pkg: github.com/hotledger/hotledger, desc: see the import table}]
        doctor:
          list-mode: lax
          files: ["**/internal/admin/doctor/*.go", "!$test"]
          allow:
            - github.com/hotledger/hotledger/internal/legacy
            - github.com/hotledger/hotledger/internal/syncer
            - github.com/hotledger/hotledger/internal/journal
            - github.com/hotledger/hotledger/cache
            - github.com/hotledger/hotledger/persist
            - github.com/hotledger/hotledger/ledger
          deny: [{pkg: github.com/hotledger/hotledger, desc: see the import table}]
        mend:
          list-mode: lax
          files: ["**/internal/admin/mend/*.go", "!$test"]
          allow:
            - github.com/hotledger/hotledger/internal/syncer
            - github.com/hotledger/hotledger/internal/journal
            - github.com/hotledger/hotledger/cache
            - github.com/hotledger/hotledger/persist
            - github.com/hotledger/hotledger/ledger
          deny: [{pkg: github.com/hotledger/hotledger, desc: see the import table}]
        copy:
          list-mode: lax
          files: ["**/internal/admin/copy/*.go", "!$test"]
          allow:
            - github.com/hotledger/hotledger/internal/admin/disk
            - github.com/hotledger/hotledger/internal/journal
            - github.com/hotledger/hotledger/cache
            - github.com/hotledger/hotledger/persist
          deny: [{pkg: github.com/hotledger/hotledger, desc: see the import table}]
        syncer:
          list-mode: lax
          files: ["**/internal/syncer/*.go", "!$test"]
          allow:
            - github.com/hotledger/hotledger/internal/journal
            - github.com/hotledger/hotledger/cache
            - github.com/hotledger/hotledger/persist
            - github.com/hotledger/hotledger/ledger
          deny: [{pkg: github.com/hotledger/hotledger, desc: see the import table}]
        cache:
          list-mode: lax
          files: ["**/cache/*.go", "!$test"]
          allow:
            - github.com/hotledger/hotledger/lua
            - github.com/hotledger/hotledger/internal/journal
            - github.com/hotledger/hotledger/ledger
          deny: [{pkg: github.com/hotledger/hotledger, desc: see the import table}]
        persist:
          list-mode: lax
          files: ["**/persist/*.go", "!$test"]
          allow:
            - github.com/hotledger/hotledger/internal/legacy
            - github.com/hotledger/hotledger/internal/journal
            - github.com/hotledger/hotledger/ledger
          deny: [{pkg: github.com/hotledger/hotledger, desc: see the import table}]
        journal:
          list-mode: lax
          files: ["**/internal/journal/*.go", "!$test"]
          allow:
            - github.com/hotledger/hotledger/internal/declared
            - github.com/hotledger/hotledger/ledger
          deny: [{pkg: github.com/hotledger/hotledger, desc: see the import table}]
        lua:
          list-mode: lax
          files: ["**/lua/*.go", "!$test"]
          deny: [{pkg: github.com/hotledger/hotledger, desc: see the import table}]
        ledger:
          list-mode: lax
          files: ["**/ledger/*.go", "!$test"]
          allow:
            - github.com/hotledger/hotledger/internal/declared
          deny: [{pkg: github.com/hotledger/hotledger, desc: see the import table}]
        client:
          list-mode: lax
          files: ["**/client/*.go", "!$test"]
          allow:
            - github.com/hotledger/hotledger/ledger
          deny: [{pkg: github.com/hotledger/hotledger, desc: see the import table}]
        files:
          list-mode: lax
          files: ["**/internal/files/*.go", "!$test"]
          allow:
            - github.com/hotledger/hotledger/internal/declared
            - github.com/hotledger/hotledger/client
            - github.com/hotledger/hotledger/ledger
          deny: [{pkg: github.com/hotledger/hotledger, desc: see the import table}]
        bench:
          list-mode: lax
          files: ["**/internal/bench/*.go", "**/internal/bench/**/*.go", "!$test"]
          allow:
            - github.com/hotledger/hotledger/api
            - github.com/hotledger/hotledger/internal/bench
            - github.com/hotledger/hotledger/client
            - github.com/hotledger/hotledger/ledger
          deny: [{pkg: github.com/hotledger/hotledger, desc: see the import table}]
        e2e-model:
          list-mode: lax
          files: ["**/e2e/model/*.go", "!$test"]
          deny: [{pkg: github.com/hotledger/hotledger, desc: see the import table}]

formatters:
  enable:
    - gofmt
    - golines
  settings:
    golines:
      max-len: 120
      # Aligning struct tags would pad the flags' help texts far past the margin.
      reformat-tags: false

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
