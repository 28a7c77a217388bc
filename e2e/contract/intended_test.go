package contract

// lastRelease is the document that `make pin` stored for the last release.
// After a release, name its document here, and empty intendedBreaks.
const lastRelease = "testdata/released-2.json"

// intendedBreaks lists every break since the last release. CHANGELOG.md gives the
// upgrade step of each.
var intendedBreaks = []intendedBreak{
	// The setting low_balance is gone, with its event.
	{"request-property-removed", "low_balance`"},
	{"response-optional-property-removed", "low_balance`"},
	{"request-body-one-of-removed", "BalanceLowEvent`"},

	// An unfunded budget reads back with that kind, and not with a flag.
	{"response-property-enum-value-added", "`unfunded` enum value"},
	{"response-optional-property-removed", "unfunded`"},

	// A budget takes both from its parent, and other accounts take their scale from their currency.
	{"request-property-default-value-removed", "the `currency` request property"},
	{"request-property-default-value-removed", "the `scale` request property"},
}
