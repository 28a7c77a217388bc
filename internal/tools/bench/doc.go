// Package bench holds the load generator, and the baselines that hotledger is
// measured against. It is not a supported Go API.
package bench
