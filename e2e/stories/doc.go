// Package stories tests the ledger's rules from end to end. A story is a list of steps, each an
// action and what it must give, and is played on a running instance with each kind of store.
package stories
