// Package ledger holds hotledger's vocabulary as types: accounts, operations,
// entries, errors and the limits on each. Together with package client, it is
// the supported Go API.
package ledger
