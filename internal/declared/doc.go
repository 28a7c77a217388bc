// Package declared reads what package ledger declares: the tags of its structs,
// and its table of operation types. Decoding, checks, fingerprints, the columns
// of an import and openapi.json all follow from those.
//
// # Tags
//
//	json      the name. A field that may be absent has omitempty or omitzero
//	is        id, key, currency or zone for text; amount (from 1), sum (from 0)
//	          or balance (signed) for money
//	min, max  bounds of an integer or a duration; max also bounds a list
//	enum      the values that it may have, between commas
//	open      today's values of a reply's field that may gain more
//	pattern   a regular expression that text must match
//	default   what an absent setting becomes
//	required  "true" if an object must have it
//	readonly  "true" if reads give it and requests ignore it
//	nullable  "true" if a reply may give null for a field that it may also leave out
//	zero      the boolean field that tells an integer's 0 from its absence
//
// The tags of a list of text apply to each item. A zero value is an absent
// field, so make it a pointer where 0 or false means something else. A field's
// comment is its description in openapi.json.
//
// # Adding a field, a setting, an operation
//
// A field of an operation is a tagged field of ledger.Operation, and its name in
// the rows of ledger's table of operations that take it. A setting is a tagged
// field of ledger.Settings; an object among them may have a method
// check() *Problem for what its tags cannot say. An operation is a ledger.Type
// and a row of the table, which also gives it its route and its role.
//
// A route is a row of api's table of routes, and its handler. An event is a
// constant named EventX, and a row of ledger.EventData.
//
// Then run "go generate ./api". Never rename or reorder a released field, or
// change its default: fingerprints list fields in the order of the struct.
package declared
