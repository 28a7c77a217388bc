package bench

import (
	"fmt"

	"github.com/hotledger/hotledger/ledger"
)

// These limits keep the generator's memory and open files within reason.
const (
	maxConnections = 50_000
	maxAccounts    = 10_000_000
	maxRate        = 100_000_000
	maxSkew        = 10
)

// Options describes what to send, and where.
type Options struct {
	URL    string
	APIKey string
	// Peers are the URLs of more instances, which take an equal share of the connections.
	Peers []string
	// Connections each carry one request at a time.
	Connections int
	// Load is the kind of traffic.
	Load Load
	// Accounts is how many new accounts share the load.
	Accounts int
	// Shards splits the clearing account, in a load that has one.
	Shards int
	// Existing names accounts to debit in place of new ones.
	Existing []string
	// Skew is the exponent of Zipf's law over the accounts; 0 is uniform.
	Skew float64
	// Batch is the operations per request. At 1 they take the single route.
	Batch int
	// Ack overrides the service's default.
	Ack  ledger.Ack
	Keys Keys
	// Rate is the operations per second to schedule. At 0 a connection sends its
	// next request when it has the reply to the last.
	Rate int
}

func (o Options) check() error {
	switch {
	case o.Connections < 1 || o.Connections > maxConnections:
		return fmt.Errorf("connections must be from 1 to %d, not %d", maxConnections, o.Connections)
	case o.Accounts < 1 || o.Accounts > maxAccounts:
		return fmt.Errorf("accounts must be from 1 to %d, not %d", maxAccounts, o.Accounts)
	case o.Batch < 1 || o.Batch > ledger.MaxBatch:
		return fmt.Errorf("batch must be from 1 to %d, not %d", ledger.MaxBatch, o.Batch)
	case o.Rate < 0 || o.Rate > maxRate:
		return fmt.Errorf("rate must be from 0 to %d, not %d", maxRate, o.Rate)
	case !(o.Skew >= 0 && o.Skew <= maxSkew):
		return fmt.Errorf("skew must be from 0 to %d, not %v", maxSkew, o.Skew)
	case o.Ack != "" && o.Ack != ledger.AckDatabase && o.Ack != ledger.AckJournal:
		return fmt.Errorf("ack %q is not database or journal", o.Ack)
	case o.Keys != RandomKeys && o.Keys != OrderedKeys:
		return fmt.Errorf("keys %q is not random or uuidv7", o.Keys)
	case workloads[o.Load].open == nil:
		return fmt.Errorf("load %q is not known", o.Load)
	case o.Load != Debits && len(o.Existing) > 0:
		return fmt.Errorf("load %q opens its own accounts", o.Load)
	default:
		return nil
	}
}
