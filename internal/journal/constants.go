package journal

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

const (
	// maxUnitWork bounds the work of an atomic batch, and so how long it keeps other callers
	// waiting and how large its record is. lua/call.lua says what a unit of work is.
	maxUnitWork = 120_000

	// maxAge is how far back an operation may be dated.
	maxAge = 35 * 24 * time.Hour

	maxLevels       = 5
	defaultPriority = 50
)

// accountSlots follow the figures in the list that a script makes of an account. Only the first two
// are stored. The others hold what the script knows of the account during one call.
var accountSlots = []string{
	"GRANTS", "RARE",
	"ID", "INDEX", "TERMS", "SETTINGS", "PARENT",
	"ROW_BEFORE", "SUMS_BEFORE", "JUST_SPENT", "FROM_GRANTS", "SEQUEL",
}

// LuaConstants gives the scripts the places in the stored formats, and the ledger's limits.
func LuaConstants() map[string]string {
	constants := map[string]string{
		"FORMAT":           strconv.Quote(Format),
		"REBALANCE_PREFIX": strconv.Quote(RebalancePrefix),
	}
	set := func(name string, value int64) { constants[name] = strconv.FormatInt(value, 10) }
	number := func(first int, names []string) {
		for i, name := range names {
			set(name, int64(first+i))
		}
	}

	set("MAX", ledger.MaxAmount)
	set("MAX_AGE", maxAge.Milliseconds())
	set("MAX_GRANTS", ledger.MaxGrants)
	set("MAX_LEVELS", maxLevels)
	set("MAX_UNIT_WORK", maxUnitWork)
	set("DEFAULT_HOLD", ledger.DefaultHold.Milliseconds())
	set("DEFAULT_PRIORITY", defaultPriority)
	set("GRANTS_EVERY", GrantsEvery)
	set("MINUTE", time.Minute.Milliseconds())
	set("TOKEN_LENGTH", TokenLength)
	set("POINTER_NONCE_LENGTH", pointerNonceLength)

	number(1, figureNames[:])
	number(1+len(figureNames), accountSlots)
	set("FIGURE_COUNT", int64(len(figureNames)))
	set("LAST_SLOT", int64(len(figureNames)+len(accountSlots)))
	number(1, grantFieldNames[:])

	set("MOVE_PART", movePart)
	set("MOVE_INTERNAL_PART", moveInternalPart)
	set("MOVE_EVENT", moveEvent)
	set("MOVE_SETTINGS", moveSettings)
	set("MOVE_VOIDED_KEY", moveVoidedKey)
	set("MOVE_LEG_IN_TRANSIT", moveLegInTransit)
	set("COLUMN_KEY", columnKey)
	set("COLUMN_AMOUNT", columnAmount)
	for i, c := range columns {
		set("COLUMN_"+strings.ToUpper(c.name), int64(firstColumn+i))
	}

	var spending, copied []string
	for i, t := range entryTypes {
		set(t.luaName, int64(i+1))
		spending = append(spending, fmt.Sprint(t.spending))
		copied = append(copied, fmt.Sprint(t.copied))
	}
	constants["SPENDING_TYPES"] = "{" + strings.Join(spending, ",") + "}"
	constants["COPIED_TYPES"] = "{" + strings.Join(copied, ",") + "}"
	return constants
}
