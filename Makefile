SHELL := bash
.DEFAULT_GOAL := help
.PHONY: help run build install generate test race lint chaos safeguards bench measure pin release clean

# Only the race detector needs C, so every binary is static and all targets share one build cache.
export CGO_ENABLED ?= 0
export HOTLEDGER_TEST_BINARY := $(CURDIR)/bin/hotledger
# Where `go install` puts tools, and where Debian puts servers.
export PATH := $(PATH):$(shell go env GOPATH)/bin:/usr/sbin:$(lastword /sbin $(sort $(wildcard /usr/lib/postgresql/*/bin)))

NODE_TOOLS := sdk/typescript/node_modules
# The Python client's tests and linters need the packages of sdk/python/requirements-dev.txt.
PYTHON ?= python3
export HOTLEDGER_TEST_PYTHON := $(PYTHON)
# golangci-lint caches findings with their paths. Shared between clones, it looks for //nolint in the other clone's files.
export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache
export REDOCLY_TELEMETRY := off
export REDOCLY_SUPPRESS_UPDATE_NOTICE := true

# The property tests draw the same cases in every run, unless they are given another seed.
export RAPID_SEED ?= 1

PACKAGES ?= ./...
# The fault tests mostly wait, so one more package runs than there are cores.
AT_ONCE ?= $(shell expr $$(getconf _NPROCESSORS_ONLN) + 1)
# The packages whose tests run goroutines of the product in their own process.
IN_PROCESS ?= ./api ./client ./e2e/stories \
	$(addprefix ./internal/,eligibility engine feed health httpserver jobs syncer tools/...)
# SQLite and the embedded Lua would take most of the race detector's time, and each of their instances has one user.
# List no package that uses sync.Map: its unwatched copy of that generic code would serve all others, and show false races.
UNWATCHED := modernc.org/sqlite/lib github.com/yuin/gopher-lua
# A benchmark runs in its package's folder, where a relative path would mean another place.
override BENCH_PROFILES := $(abspath $(BENCH_PROFILES))
export BENCH_PROFILES

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  make %-9s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

run: ## Serve on 127.0.0.1:8080 with embedded stores
	go run ./cmd/hotledger serve

build: ## Build bin/hotledger
	go build -o bin/hotledger ./cmd/hotledger

install: ## Install the static binary into Go's bin directory
	go install ./cmd/hotledger

$(NODE_TOOLS): sdk/typescript/package-lock.json
	npm --prefix sdk/typescript ci --ignore-scripts --no-audit --no-fund
	touch $@

generate: $(NODE_TOOLS) ## Write api/openapi.json, what the clients take from it, and the dashboard's copy of the TypeScript client
	go generate ./api
	node sdk/typescript/generate.js
	node sdk/typescript/bundle.js
	$(PYTHON) sdk/python/generate.py

test: build ## Test on the embedded stores, and with Redis, Postgres, Chromium, Node and Python where installed
	@if command -v npm >/dev/null; then $(MAKE) --silent $(NODE_TOOLS) || true; fi
	set -o pipefail; go test -vet=off -p $(AT_ONCE) -count=1 -timeout 14m -v $(PACKAGES) | { grep --line-buffered -Ev '^=== |^ +--- PASS|^PASS$$|no test files' || true; }
	@missing() { command -v "$$1" >/dev/null || echo "Skipped the tests that need $$1: it is not installed (Debian package $$2)."; }; \
	missing redis-server redis-server; missing postgres postgresql; missing chromium chromium; \
	missing pgbouncer pgbouncer; missing promtool prometheus; missing nginx nginx-light; missing systemd-analyze systemd
	@node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' 2>/dev/null && test -e $(NODE_TOOLS)/.bin/tsc || \
	echo "Skipped the TypeScript client's tests: they need Node 20, and npm ci in sdk/typescript."
	@$(PYTHON) -c 'import sys, httpx, build, setuptools, pip; assert sys.version_info >= (3, 11)' 2>/dev/null || \
	echo "Skipped the Python client's tests: they need Python 3.11 with sdk/python/requirements-dev.txt (make test PYTHON=...)."

# The stories on flushed servers run all the concurrent code that those on the other stores do, and the long property tests no more.
race: build ## Run the tests that hold the service in their own process under the race detector; needs a C compiler
	CGO_ENABLED=1 go test -vet=off -race $(UNWATCHED:%=-gcflags=%/...=-race=false) -short -skip '^Test(Attention|Spendable|BatchedDebits(Draw|Give))|/^(servers|embedded)$$' -count=1 -timeout 8m $(IN_PROCESS)

lint: $(NODE_TOOLS) ## Run each language's linter and type checker, and check the workflow, the OpenAPI document and the Kubernetes manifest
	golangci-lint run ./...
	luacheck --quiet lua internal
	actionlint
	$(NODE_TOOLS)/.bin/biome ci --error-on-warnings
	$(NODE_TOOLS)/.bin/tsc --project sdk/typescript --noEmit
	$(NODE_TOOLS)/.bin/tsc --project api/dashboard
	$(PYTHON) -m ruff check
	$(PYTHON) -m ruff format --check
	cd sdk/python && $(PYTHON) -m mypy
	$(NODE_TOOLS)/.bin/redocly lint --config api/redocly.yaml api/openapi.json
	go -C deploy/kubernetes test -vet=off .

chaos: build ## Inject over 10,000 faults, and count what was lost or doubled
	HOTLEDGER_TEST_CHAOS=1 go test ./e2e/faults -run Chaos -v -timeout 60m

safeguards: ## Take each safeguard out in turn, and see the fault tests fail
	HOTLEDGER_TEST_SAFEGUARDS=1 go test ./e2e/faults -run Safeguards -v -timeout 60m

bench: build ## Compare with the last release; B=batch/billing, B=single or B=/wins picks rows, and B=soak soaks
	go test ./e2e/measure -vet=off -run '^$$' -bench 'Release/$(or $(B),(batch|single|latency|embedded|bytes|reads))' -benchtime 1x -timeout 0

measure: build ## Run every benchmark of docs/performance.md, or those that B=NAME matches
	go test ./e2e/measure -run '^$$' -bench '$(or $(B),.)' -benchtime 1x -timeout 0

pin: ## Before a release, store its formats and its contract for the tests of later ones
	go generate ./api
	go test ./e2e/formats -count=1 -run TestWrite -write

release: ## Build the archives of a release in bin/dist, and publish nothing; needs GoReleaser
	goreleaser release --snapshot --clean

clean: ## Remove bin/
	rm -rf bin
