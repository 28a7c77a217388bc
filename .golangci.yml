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
    # The import table of docs/architecture.md, from the bottom up. A package's path is written out
    # where it is first allowed (&name), and is *name from then on. Tests may import any package.
    depguard:
      rules:
        # These import nothing of the project. Each later rule starts from this one, and allows more.
        leaves: &closed
          list-mode: lax
          files: ["**/{lua,cache/embedded,api/dashboard,e2e/model,internal/declared,internal/testbed}/*.go", "!$test"]
          deny: [{pkg: github.com/hotledger/hotledger, desc: see the import table}]

        # Formats and the public packages.
        ledger:
          <<: *closed
          files: ["**/ledger/*.go", "!$test"]
          allow: [&declared github.com/hotledger/hotledger/internal/declared]
        client:
          <<: *closed
          files: ["**/client/*.go", "!$test"]
          allow: [&ledger github.com/hotledger/hotledger/ledger]
        journal:
          <<: *closed
          files: ["**/internal/journal/*.go", "!$test"]
          allow: [*declared, *ledger]
        legacy:
          <<: *closed
          files: ["**/internal/legacy/*.go", "!$test"]
          allow: [*ledger, &journal github.com/hotledger/hotledger/internal/journal]

        # The write path.
        cache:
          <<: *closed
          files: ["**/cache/*.go", "!$test"]
          allow: [*journal, *ledger, github.com/hotledger/hotledger/cache/embedded,
                  &legacy github.com/hotledger/hotledger/internal/legacy,
                  &lua github.com/hotledger/hotledger/lua]
        persist:
          <<: *closed
          files: ["**/persist/*.go", "!$test"]
          allow: [*journal, *ledger, *legacy]
        syncer:
          <<: *closed
          files: ["**/internal/syncer/*.go", "!$test"]
          allow: [*journal, *ledger,
                  &cache github.com/hotledger/hotledger/cache,
                  &persist github.com/hotledger/hotledger/persist]
        engine:
          <<: *closed
          files: ["**/internal/engine/*.go", "!$test"]
          allow: [*cache, *journal, *ledger, *persist, &syncer github.com/hotledger/hotledger/internal/syncer]
        routing:
          <<: *closed
          files: ["**/internal/routing/*.go", "!$test"]
          allow: [*journal, *ledger, *persist,
                  &access github.com/hotledger/hotledger/internal/access,
                  &engine github.com/hotledger/hotledger/internal/engine]

        # Reads and jobs.
        history:
          <<: *closed
          files: ["**/internal/history/*.go", "!$test"]
          allow: [*access, *journal, *ledger, *persist]
        feed-and-usage:
          <<: *closed
          files: ["**/internal/{feed,usage}/*.go", "!$test"]
          allow: [*access, *journal, *ledger, *persist, &history github.com/hotledger/hotledger/internal/history]
        eligibility:
          <<: *closed
          files: ["**/internal/eligibility/*.go", "!$test"]
          allow: [*access, *journal, *ledger, *persist, &feed github.com/hotledger/hotledger/internal/feed]
        reads:
          <<: *closed
          files: ["**/internal/reads/*.go", "!$test"]
          allow: [*access, *engine, *history, *journal, *ledger, *persist,
                  &routing github.com/hotledger/hotledger/internal/routing]
        health:
          <<: *closed
          files: ["**/internal/health/*.go", "!$test"]
          allow: [*cache, *engine, *journal, *ledger, *persist]
        jobs:
          <<: *closed
          files: ["**/internal/jobs/*.go", "!$test"]
          allow: [*journal, *ledger, *persist]
        outbox:
          <<: *closed
          files: ["**/internal/outbox/*.go", "!$test"]
          allow: [*ledger, *persist, &jobs github.com/hotledger/hotledger/internal/jobs]
        instance:
          <<: *closed
          files: ["**/internal/instance/*.go", "!$test"]
          allow: [*access, *cache, *engine, *feed, *history, *jobs, *journal, *ledger, *persist, *routing,
                  &eligibility github.com/hotledger/hotledger/internal/eligibility,
                  &health github.com/hotledger/hotledger/internal/health,
                  &outbox github.com/hotledger/hotledger/internal/outbox,
                  &reads github.com/hotledger/hotledger/internal/reads,
                  &usage github.com/hotledger/hotledger/internal/usage]

        # HTTP, which knows the service only through an interface.
        beside-api:
          <<: *closed
          files: ["**/internal/{access,httpserver,openapi}/*.go", "!$test"]
          allow: [*declared, *ledger]
        api:
          <<: *closed
          files: ["**/api/*.go", "!$test"]
          allow: [*access, *declared, *ledger,
                  &api github.com/hotledger/hotledger/api,
                  &httpserver github.com/hotledger/hotledger/internal/httpserver]
        baseline:
          <<: *closed
          files: ["**/internal/baseline/*.go", "!$test"]
          allow: [*api, *ledger]

        # The operator's commands work on the stores, and the tools only call the service.
        admin:
          <<: *closed
          files: ["**/internal/admin/*/*.go", "!$test"]
          allow: [*cache, *journal, *ledger, *legacy, *persist, *reads, *syncer, *usage,
                  &disk github.com/hotledger/hotledger/internal/admin/disk]
        tools:
          <<: *closed
          files: ["**/internal/tools/*/*.go", "!$test"]
          allow: [*declared, *ledger,
                  &client github.com/hotledger/hotledger/client,
                  &tools github.com/hotledger/hotledger/internal/tools]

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
