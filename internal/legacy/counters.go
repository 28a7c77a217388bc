package legacy

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/hotledger/hotledger/internal/journal"
)

// Counters returns the stored counters of an account in the present format. An account keeps those of
// format 1 or 2 until its next entry. They are numbers split by commas, of which the last may be left
// off if they are zero, and then perhaps a JSON object. Text that cannot be read is returned as it is.
func Counters(stored string) string {
	if strings.HasPrefix(stored, "[") {
		return stored
	}
	var c journal.Counters
	var rate int64
	numbers := []*int64{
		&c.TotalInLow, &c.TotalInHigh, &c.Claims, &rate, &c.Spent[0], &c.Spent[1], &c.Spent[2], &c.Spent[3], &c.Lent,
		&c.PostedVersion, &c.PostedAt, &c.PostingBase, &c.PostingEntry, &c.MovedVersion,
		&c.SettingsVersion, &c.HoldsExpire, &c.Due,
	}
	cells := strings.SplitN(stored, ",", len(numbers)+1)
	for i, cell := range cells[:min(len(cells), len(numbers))] {
		var err error
		if *numbers[i], err = strconv.ParseInt(cell, 10, 64); err != nil {
			return stored
		}
	}
	if len(cells) <= len(numbers) {
		return c.Text()
	}

	object := struct {
		*journal.Rare
		Grants    *[]journal.Grant         `json:"grants"`
		Allowance *journal.AllowancePeriod `json:"allowance"`
	}{&c.Rare, &c.Grants, &c.Allowance}
	if json.Unmarshal([]byte(cells[len(numbers)]), &object) != nil {
		return stored
	}
	return c.Text()
}
