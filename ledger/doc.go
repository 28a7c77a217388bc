// Package ledger holds hotledger's vocabulary as types: accounts, operations,
// entries, errors and the limits on each.
//
// The types that appear in the HTTP API are a supported Go API, together with
// package client. Those in command.go, journal.go and state.go describe how the service's
// own parts talk to each other, and may change in any release.
package ledger
