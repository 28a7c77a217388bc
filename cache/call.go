package cache

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/hotledger/hotledger/internal/journal"
)

// MaxSkew is how far an instance's clock may be from Redis's. It bounds how long a
// jump of Redis's clock can make the ledger's time stand still.
const MaxSkew = time.Minute

// Call is what the scripts apply and preview are given, beside their commands or their ids.
type Call struct {
	// Found is what SQL holds of Wanted, and of the commands' own keys.
	Found  journal.Found
	Wanted journal.Wanted
	// Offline says that there was no look-up, so that Found has only the last cursor that was seen.
	Offline bool
	// Unused is set if it stands in for the look-up of the keys that it covers. An offline call takes no other key.
	Unused *journal.UnusedTimes
	// Journaled has the entries of keys that only the journal knows so far.
	Journaled map[journal.KeyID]Journaled

	// Questions are those of the calendar, which are answered as of QuestionsAt; see calendar.go.
	Questions   []string
	QuestionsAt time.Time
	// Now is this instance's clock, against which Redis's is checked.
	Now time.Time

	// Careful has the script save each account before a rule sees it; see lua/apply.lua.
	Careful                     bool
	MaxBacklog, MaxBacklogBytes int64
}

// Needs is what a script lacked.
type Needs struct {
	Rows journal.Wanted
	// Pointers are those of keys whose entries must be read from the journal.
	Pointers map[journal.KeyID]journal.Pointer
	// Questions are for the calendar, as of At.
	Questions []string
	At        time.Time
}

const (
	// mostWork is when a call stops, and lets other callers have their turn. On Redis that is after 50 to
	// 100 ms, which is enough for a full group of usual commands. lua/call.lua says what a unit of work is.
	mostWork = 80_000
	// The embedded Lua is much slower than Redis's.
	mostEmbeddedWork = mostWork / 8
)

// callText is the JSON object that lua/call.lua reads. Each map has false for what SQL was asked for, and lacks.
type callText struct {
	InstanceClock int64 `json:"instance_clock"`
	// Clock stands in for Redis's own.
	Clock    int64  `json:"clock,omitzero"`
	Nonce    string `json:"nonce"`
	MostWork int    `json:"most_work"`
	Careful  bool   `json:"careful"`
	Offline  bool   `json:"offline"`
	// AsOf is the last record that SQL had when it said which rows it has, or which keys it has not.
	AsOf *int64 `json:"as_of,omitzero"`

	// CommandsHash is CommandTexts.Hash, for a call that has commands.
	CommandsHash string `json:"commands_hash,omitzero"`

	// LockedBefore is the ledger's lock, as the cursor has it.
	LockedBefore int64 `json:"locked_before,omitzero"`

	// Committed and CommittedBytes are how far SQL has come, from which the backlog is counted.
	Committed       int64 `json:"committed"`
	CommittedBytes  int64 `json:"committed_bytes"`
	MaxBacklog      int64 `json:"max_backlog"`
	MaxBacklogBytes int64 `json:"max_backlog_bytes"`

	// Accounts has a journal.LookedUp for each. Keys and Journaled go by digest. Keys has a receipt for
	// each that an operation refers to, and true for each other one that is used.
	Accounts  map[string]any              `json:"accounts"`
	Keys      map[string]any              `json:"keys"`
	Claims    map[string]any              `json:"claims"`
	Journaled map[string]*journal.Receipt `json:"journaled"`
	Calendar  map[string]string           `json:"calendar"`
}

// encodeCall is given no commands for a preview. That stores nothing, and so needs no account's settings.
func (p *Partition) encodeCall(call *Call, commands *journal.CommandTexts) ([]byte, error) {
	cursor := &call.Found.Cursor
	text := callText{
		InstanceClock:   call.Now.UnixMilli(),
		Nonce:           strconv.FormatUint(rand.Uint64(), 36) + strconv.FormatUint(rand.Uint64(), 36),
		MostWork:        mostWork,
		Careful:         call.Careful,
		Offline:         call.Offline,
		LockedBefore:    cursor.LockedBefore,
		Committed:       cursor.Operations,
		CommittedBytes:  cursor.Bytes,
		MaxBacklog:      call.MaxBacklog,
		MaxBacklogBytes: call.MaxBacklogBytes,
		Accounts:        accountRows(call, commands != nil),
		Keys:            receipts(call),
		Claims:          claimRows(call),
		Journaled:       journaledReceipts(call),
		Calendar:        map[string]string{},
	}
	if commands != nil {
		text.CommandsHash = commands.Hash()
	}
	if !call.Offline {
		text.AsOf = new(cursor.Sequence)
	}
	if call.Unused != nil {
		text.AsOf = new(min(cursor.Sequence, call.Unused.AsOf.Sequence))
	}
	if p.Embedded() {
		text.MostWork = mostEmbeddedWork
	}
	if p.Clock != nil {
		text.Clock = p.Clock().UnixMilli()
	}
	for _, question := range call.Questions {
		text.Calendar[question] = answer(question, call.QuestionsAt)
	}
	return json.Marshal(&text)
}

func accountRows(call *Call, withSettings bool) map[string]any {
	rows := make(map[string]any, len(call.Wanted.Accounts))
	for _, id := range call.Wanted.Accounts {
		state := call.Found.Accounts[id]
		if state == nil {
			rows[id] = false
			continue
		}
		account := state.LookedUp()
		if !withSettings {
			account.Settings = ""
		}
		rows[id] = account
	}
	return rows
}

func receipts(call *Call) map[string]any {
	all := make(map[string]any, len(call.Found.Keys))
	for id := range call.Found.Keys {
		all[id.Digest()] = true
	}
	for _, id := range call.Wanted.Keys {
		if entry := call.Found.Keys[id]; entry != nil {
			all[id.Digest()] = entry.Receipt()
		} else {
			all[id.Digest()] = false
		}
	}
	return all
}

func claimRows(call *Call) map[string]any {
	rows := make(map[string]any, len(call.Wanted.Claims))
	for _, id := range call.Wanted.Claims {
		if claim := call.Found.Claims[id]; claim != nil {
			rows[id.Field()] = claim.LookedUp()
		} else {
			rows[id.Field()] = false
		}
	}
	return rows
}

func journaledReceipts(call *Call) map[string]*journal.Receipt {
	all := make(map[string]*journal.Receipt, len(call.Journaled))
	for id, use := range call.Journaled {
		receipt := &journal.Receipt{Lost: true}
		if use.Entry != nil {
			receipt = use.Entry.Receipt()
		}
		receipt.Pointer = use.Pointer
		all[id.Digest()] = receipt
	}
	return all
}

// decodeNeeds reads what follows the word "need" in the reply to some commands, of which a preview has none.
func decodeNeeds(reply []any, commands []*journal.Command) Needs {
	needs := Needs{At: time.UnixMilli(number(reply[0])), Questions: texts(reply[5])}
	needs.Rows.Accounts = texts(reply[1])
	for _, field := range texts(reply[3]) {
		needs.Rows.Claims = append(needs.Rows.Claims, journal.ParseClaimID(field))
	}

	keys := sync.OnceValue(func() map[string]journal.KeyID { return keysByDigest(commands) })
	for _, digest := range texts(reply[2]) {
		needs.Rows.Keys = append(needs.Rows.Keys, keys()[digest])
	}
	needs.Pointers = map[journal.KeyID]journal.Pointer{}
	for pair := range slices.Chunk(texts(reply[4]), 2) {
		needs.Pointers[keys()[pair[0]]] = journal.Pointer(pair[1])
	}
	return needs
}

// keysByDigest has the keys that a script may ask about: those of its commands, and those that they refer to.
func keysByDigest(commands []*journal.Command) map[string]journal.KeyID {
	keys := make(map[string]journal.KeyID, len(commands))
	for _, c := range commands {
		keys[c.ID().Digest()] = c.ID()
		if c.Ref != "" {
			keys[c.RefID().Digest()] = c.RefID()
		}
	}
	return keys
}
