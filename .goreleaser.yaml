# `make release` tries this without a tag; `goreleaser release` on a tag publishes it.
version: 2
project_name: hotledger
dist: bin/dist

builds:
  - main: ./cmd/hotledger
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version=v{{ .Version }}"]
    # With -trimpath, this lets anyone rebuild the same bytes from the commit.
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [README.md, CHANGELOG.md, CONTRIBUTING.md, docs/*, deploy/hotledger.service, deploy/prometheus/*]

checksum:
  name_template: checksums.txt
