package cache

import (
	"context"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
	"github.com/hotledger/hotledger/lua"
)

var outlookScript = newScript(lua.Outlook(journal.ColumnNames()))

// Outlook asks the rules what accounts can spend, and stores nothing. group has no
// commands, and the reply is as Apply's. With OK there is an outlook for each id,
// which is nil if there is no such account.
func (p *Partition) Outlook(ctx context.Context, group *Group, ids []string) (Applied, []*journal.Outlook, error) {
	call, err := p.encodeCall(group)
	if err != nil {
		return Applied{}, nil, err
	}
	names, err := json.Marshal(ids)
	if err != nil {
		return Applied{}, nil, err
	}
	relation, reply, err := p.run(ctx, outlookScript, &group.Found.Cursor, call, names)
	if relation == Need {
		return decodeNeed(reply), nil, nil
	} else if relation != OK {
		return Applied{Relation: relation}, nil, err
	}
	outlooks := make([]*journal.Outlook, len(ids))
	for i, item := range list(reply[1]) {
		if cells := texts(item); len(cells) > 0 {
			if outlooks[i], err = parseOutlook(ids[i], cells, number(reply[0])); err != nil {
				return Applied{}, nil, err
			}
		}
	}
	return Applied{Relation: OK}, outlooks, nil
}

func parseOutlook(id string, cells []string, at int64) (*journal.Outlook, error) {
	integer := func(cell string) int64 {
		n, _ := strconv.ParseInt(cell, 10, 64)
		return n
	}
	o := &journal.Outlook{At: at}
	err := o.State.Parse(id, cells[0])
	if o.Balance = o.State.Balance; len(cells) == 1 {
		return o, err
	}
	o.Balance, o.More, o.Lasts = integer(cells[1]), cells[2], integer(cells[5])
	blocked := &ledger.Blocked{}
	if refusal := strings.Split(cells[4], "\t"); len(refusal) > 3 {
		blocked = &ledger.Blocked{Code: ledger.Code(refusal[0]), Account: refusal[1], RetryAt: journal.Time(integer(refusal[3]))}
	}
	// Without SQL, an ancestor may not be at hand.
	if spendable := integer(cells[3]); spendable >= 0 && blocked.Code != ledger.Unavailable {
		o.Spendable, o.BlockedBy = &spendable, blocked
	}
	return o, err
}
