package ledger

import (
	"cmp"
	"reflect"
	"time"

	"github.com/hotledger/hotledger/internal/declared"
)

// Type is the type of an operation or of an entry.
type Type string

// The operations that callers send. Each but Transfer is also the type of the
// entry that it writes.
const (
	Debit    Type = "debit"
	Credit   Type = "credit"
	Transfer Type = "transfer"
	Hold     Type = "hold"
	Capture  Type = "capture"
	Release  Type = "release"
	Refund   Type = "refund"
	Void     Type = "void"

	Renewal    Type = "renewal"
	Adjustment Type = "adjustment"
	Revocation Type = "revocation"
)

// operations declares each type. Any that can add to a balance needs the role admin, so that
// a key which only spends cannot make money.
var operations = declared.Bind(operationFields, []*declared.Operation{
	{
		Type:    string(Debit),
		Path:    "debits",
		Role:    declared.Spend,
		May:     "amount to legs partial force code occurred_at",
		Summary: "Take money out",
		Description: "May take `available` down to minus `overdraft`. " +
			"It needs `amount`, unless it has `legs`. With `to` or `legs` the money goes to other accounts. " +
			"Out of a suspense register it needs a `code`.",
	},
	{
		Type:    string(Credit),
		Path:    "credits",
		Role:    declared.Admin,
		Needs:   "amount",
		May:     "code expires_at expires_in starts_at applies_to priority occurred_at",
		Max:     map[string]int64{"expires_in": int64(MaxGrantLifetime)},
		Summary: "Put money in",
		Description: "With `expires_at`, `expires_in`, `starts_at`, `applies_to` or `priority` it is a grant. " +
			"Into a suspense register it opens an item and returns its `code`.",
	},
	{
		Type:    string(Transfer),
		Path:    "transfers",
		Role:    declared.Admin,
		May:     "to amount legs partial code occurred_at",
		Summary: "Move money to other accounts",
		Description: "It needs `to` and `amount`, or else `legs`. In one partition it applies whole or not at all. " +
			"A leg that a receiver in another partition turns down comes back, and is listed in `rejected`.",
	},
	{
		Type:        string(Hold),
		Path:        "holds",
		Role:        declared.Spend,
		Needs:       "amount",
		May:         "partial expires_in on_expiry",
		Defaults:    map[string]string{"expires_in": DefaultHold.String(), "on_expiry": string(Release)},
		Summary:     "Reserve funds",
		Description: "The funds are reserved until they are captured or released, or until `expires_at`.",
	},
	{
		Type:     string(Capture),
		Path:     "captures",
		Role:     declared.Spend,
		Needs:    "ref",
		May:      "amount to legs final partial force occurred_at",
		Defaults: map[string]string{"final": "true"},
		Summary:  "Take money from a hold",
		Description: "`amount` defaults to all that is left. Within a live hold it always succeeds; " +
			"any excess, or a capture after expiry, is checked like a debit. " +
			"With `to` or `legs` the money goes to other accounts.",
	},
	{
		Type:        string(Release),
		Path:        "releases",
		Role:        declared.Spend,
		Needs:       "ref",
		Summary:     "Free a hold",
		Description: "Releasing an expired hold succeeds with amount 0.",
	},
	{
		Type:    string(Refund),
		Path:    "refunds",
		Role:    declared.Admin,
		Needs:   "ref",
		May:     "amount legs force occurred_at",
		Summary: "Give back a debit, capture, renewal or transfer",
		Description: "In parts, and never more than it took. `amount` defaults to all that is left. " +
			"What went to other accounts is taken back from them, by default from all, or else from those in `legs`. " +
			"A receiver that is short refuses, unless the refund has `force`.",
	},
	{
		Type:        string(Void),
		Path:        "voids",
		Role:        declared.Spend,
		Needs:       "ref",
		Summary:     "Make sure that a key never applies",
		Description: "If the key has applied, the reply is 409 `already_applied` with that `operation`.",
	},
	{
		Type:    string(Renewal),
		Path:    "renewals",
		Role:    declared.Spend,
		Needs:   "ref",
		May:     "used amount expires_in partial occurred_at",
		Min:     map[string]int64{"amount": 0},
		Summary: "Book what a hold has used, and reserve anew",
		Description: "Charges what is new of `used`, frees the rest, " +
			"and checks all of `amount` as a new hold under the same name. " +
			"`amount` defaults to what is left, and 0 closes the hold.",
	},
	{
		Type:    string(Adjustment),
		Path:    "adjustments",
		Role:    declared.Admin,
		May:     "amount balance partial occurred_at",
		Min:     map[string]int64{"amount": -MaxAmount},
		Summary: "Change the balance of one account",
		Description: "By a signed `amount`, or to `balance`. " +
			"It is not spending, and takes only plain money that is not held.",
	},
	{
		Type:    string(Revocation),
		Path:    "revocations",
		Role:    declared.Admin,
		Needs:   "ref",
		May:     "amount force occurred_at",
		Summary: "Take a credit or a grant back",
		Description: "`amount` of it, or by default all that is left. " +
			"Of a grant, which may be an allowance's, it takes what is neither spent nor held. " +
			"Of a plain credit it needs the funds or `force`.",
	},
})

// Operation is one request that moves or reserves money, named by its account
// and key. In JSON it is an item of a batch.
type Operation struct {
	Type    Type   `json:"type,omitempty" required:"true"`
	Account string `json:"account,omitempty" required:"true" is:"id"`
	Key     string `json:"key,omitempty" required:"true" is:"key"`

	// Amount is in minor units. Left out of a capture, refund or revocation, it is all that is left.
	Amount int64 `json:"amount,omitempty" is:"amount" zero:"ZeroAmount"`
	// To is the account that receives the amount. It is the short form for one leg.
	To string `json:"to,omitempty" is:"id"`
	// Ref is the key of the operation that this one is about.
	Ref string `json:"ref,omitempty" is:"key"`
	// Code names an item of a suspense register.
	Code string `json:"code,omitempty" is:"key"`
	// Partial takes what funds and caps allow, if that is above zero.
	Partial bool `json:"partial,omitempty"`
	// Force books a cost already incurred: it skips funds, caps, the rate limit, the schedule and a freeze.
	Force bool `json:"force,omitempty"`
	// Final, unless it is false, makes a capture free the rest of its hold.
	Final *bool `json:"final,omitempty"`
	// ExpiresIn is how long a hold lasts. It makes a credit a grant, which lasts so long from its start.
	ExpiresIn Duration `json:"expires_in,omitempty" min:"1ms" max:"8784h"`
	Metadata  Metadata `json:"metadata,omitempty"`
	// OccurredAt is when it really happened, up to 35 days back. With force, the cost counts
	// in the cap periods that hold it.
	OccurredAt time.Time `json:"occurred_at,omitzero"`
	// ExpiresAt makes a credit a grant, which cannot be spent from then on.
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	// Priority makes a credit a grant. The lowest is spent first; a grant that has none has 50.
	Priority *int `json:"priority,omitempty" min:"0" max:"100"`
	// OnExpiry is capture for a hold that is charged in full when it expires.
	OnExpiry Type `json:"on_expiry,omitempty" enum:"release,capture"`
	// Used is the total that has been spent from a hold so far.
	Used *int64 `json:"used,omitempty" is:"sum"`
	// Balance is the figure that an adjustment reaches.
	Balance *int64 `json:"balance,omitempty" is:"balance"`
	// Legs divide a payment among different receivers, or name those that a refund takes money back from.
	// Amount may then be left out, and otherwise is their sum.
	Legs []Leg `json:"legs,omitempty" max:"16"`
	// StartsAt makes a credit a grant, which is not in the balance and cannot be spent until then.
	StartsAt time.Time `json:"starts_at,omitzero"`
	// AppliesTo makes a credit a grant, which pays only for operations whose metadata has this one name
	// with any of up to 16 values. It pays no debt.
	AppliesTo AppliesTo `json:"applies_to,omitempty"`

	// ZeroAmount says that an Amount of 0 is meant, and not left out, for the
	// types that tell the two apart. AppendJSON heeds it; encoding/json cannot.
	ZeroAmount bool `json:"-"`
}

var (
	operationFields = declared.Of[Operation]()
	// bodyFields are all but those that name an operation.
	bodyFields = ^operationFields.Named("type", "account", "key")
)

// OperationTypes lists the operations that callers send.
var OperationTypes = func() (types []Type) {
	for _, o := range operations {
		types = append(types, Type(o.Type))
	}
	return types
}()

// Declaration is for the service's own packages, and no part of the supported
// API. It is nil for a type that callers cannot send.
func (t Type) Declaration() *declared.Operation {
	for _, o := range operations {
		if o.Type == string(t) {
			return o
		}
	}
	return nil
}

// Takes reports whether an operation of this type has the named body field.
func (t Type) Takes(field string) bool {
	if field == "metadata" {
		return true
	}
	declaration, f := t.Declaration(), operationFields.Field(field)
	return declaration != nil && f != nil && declaration.Taken&f.Bit != 0
}

// Refers reports whether operations of this type are about an earlier one.
func (t Type) Refers() bool { return t.Takes("ref") }

// KeepsHold reports whether a capture leaves the rest of its hold in place.
func (o *Operation) KeepsHold() bool { return o.Final != nil && !*o.Final }

// Lifetime is how long a hold lasts.
func (o *Operation) Lifetime() time.Duration {
	return cmp.Or(time.Duration(o.ExpiresIn), DefaultHold)
}

// Reserves sets what a renewal should leave reserved, where 0 closes the hold.
func (o *Operation) Reserves(amount int64) {
	o.Amount = amount
	o.ZeroAmount = amount == 0
}

// AppendJSON appends the fields that are set, as a JSON object.
func (o *Operation) AppendJSON(b []byte) []byte {
	const allFields = ^declared.Set(0)
	start := len(b)
	return declared.Enclose(operationFields.AppendMembers(b, o, allFields), start, '{', '}')
}

// Check refuses an operation that no state of the ledger could accept.
func (o *Operation) Check() *Problem {
	declaration := o.Type.Declaration()
	if declaration == nil {
		return Invalid("type %.40q is not one of %v", o.Type, OperationTypes)
	}
	if problem := cmp.Or(CheckID("account", o.Account), CheckKey("key", o.Key)); problem != nil {
		return problem
	}
	given := operationFields.Given(o) & bodyFields
	stray := given &^ declaration.Taken
	if stray != 0 {
		return Invalid("%s does not take the field %q",
			declaration.WithArticle(), operationFields.First(stray).Name)
	}
	for f := range declaration.Each(given | declaration.Needed) {
		problem := checkField("", f, reflect.ValueOf(o).Elem())
		if o.Type == Revocation && f.Name == "ref" {
			problem = CheckRef(o.Ref)
		}
		if problem != nil {
			return problem
		}
	}
	return cmp.Or(o.checkAmountAndReceivers(), o.checkTogether())
}

// checkTogether holds the rules that are about more than one field.
func (o *Operation) checkTogether() *Problem {
	switch {
	case o.Ref == o.Key:
		return Invalid("ref must name another operation; this one needs a key of its own")
	case o.Type == Credit:
		return o.checkGrant()
	case o.Type == Adjustment && !o.hasAmountOrBalance():
		return Invalid("an adjustment takes either an amount other than 0, or a balance")
	default:
		return nil
	}
}

func (o *Operation) checkGrant() *Problem {
	switch {
	case o.ExpiresIn != 0 && !o.ExpiresAt.IsZero():
		return Invalid("a credit takes expires_in or expires_at, not both")
	case !o.ExpiresAt.IsZero() && o.StartsAt.UnixMilli() >= o.ExpiresAt.UnixMilli():
		return Invalid("starts_at must be before expires_at")
	case o.AppliesTo != nil:
		// An empty one would pass for none, and make money that pays for anything.
		return o.AppliesTo.Check()
	default:
		return nil
	}
}

// hasAmountOrBalance reports whether there is an amount other than 0, or a balance, but not both.
func (o *Operation) hasAmountOrBalance() bool {
	if o.Balance != nil {
		return o.Amount == 0 && !o.ZeroAmount
	}
	return o.Amount != 0
}
