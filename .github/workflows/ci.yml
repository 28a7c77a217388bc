name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    # .ci/run expects to be root on Debian 12. The tests kill servers, whose children an init must reap.
    container:
      image: golang:1.26-bookworm
      options: --init --shm-size 1g
    steps:
      - uses: actions/checkout@v5
        with:
          # The upgrade tests build earlier releases from the history.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - name: Trust the checkout, which another user owns
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - name: Lint and test
        run: .ci/run
