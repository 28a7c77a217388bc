package files

import (
	"testing"
	"time"

	"github.com/hotledger/hotledger/ledger"
)

func TestAccountCommandsTakeAPrefix(t *testing.T) {
	s := start(t)
	s.run(s.accounts("id,currency,status\nio1,USD,\nio2,JPY,\nio3,USD,\nother,USD,\n"), 0)
	s.say("account set io3 --status closed", 0)

	s.say("account freeze --prefix io", 0, "freeze 2 accounts, from io1 to io2", "changed 2 of 2 accounts")
	s.say("account list", 0, "io1 frozen", "io2 frozen", "io3 closed", "other active")
	s.say("account unfreeze --prefix io1 --json", 0, "unfreeze 1 account,", `"status":"active"`)

	// An amount is in each account's own scale, and one that fits only some changes none.
	s.say("account set --prefix io --overdraft 5", 0)
	s.say("account set --prefix io --overdraft 7.50", 2, "io2", "nothing was changed")
	if dollars, yen := s.account("io1"), s.account("io2"); dollars.Overdraft != 500 || yen.Overdraft != 5 {
		t.Errorf("got %+v and %+v", dollars, yen)
	}

	s.say("debit io1 1", 0)
	s.say("account list --attention --amount 401 --prefix io1", 0, "insufficient_funds")
	s.say("account set --prefix io --status closed", 1, "io1: ", "account_not_empty", "changed 1 of 2")
	s.say("account freeze --prefix nobody", 1, "no account")
	s.say("account freeze --prefix=", 2, "--prefix is empty")
	s.say("account freeze", 2, "either an account or --prefix")
	s.say("account freeze other --prefix io", 2, "either an account or --prefix")
	if s.account("other").Status != ledger.Active {
		t.Error("a command that was refused has frozen an account")
	}
}

func TestAFileChangesOnlyTheSettingsThatItHas(t *testing.T) {
	s := start(t)
	s.run(s.accounts("id,currency,timezone,overdraft\na,USD,UTC,1\nb,JPY,Asia/Tokyo,1\n"), 0)
	file := s.file(`id;currency;status;overdraft;schedule;settings_version
a;USD;frozen;;;
b;;;7;ends_at=2030-01-02;1
b;;;8;;1
b;USD;;9;;
a;;;;;
nobody;;frozen;;;
`)
	s.run([]string{"import", "changes", file}, 1, "2 changed", "4 refused",
		"line 4: ", "settings_changed", "line 5: ", "line 6: the row has no setting", "line 7: ")
	if a := s.account("a"); a.Status != ledger.Frozen || a.Overdraft != 100 {
		t.Errorf("got %+v", a)
	}
	b := s.account("b")
	endsAt := b.Schedule.EndsAt.Format(time.DateTime)
	if b.Status != ledger.Active || b.Overdraft != 7 || endsAt != "2030-01-01 15:00:00" {
		t.Errorf("got %+v, with %+v", b, b.Schedule)
	}
}
