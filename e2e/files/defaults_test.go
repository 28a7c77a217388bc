package files

import (
	"testing"
	"time"
)

func TestABudgetsRowIsReadInItsParentsScaleAndZone(t *testing.T) {
	s := start(t)
	s.say("account create dinar --currency KWD --timezone Asia/Kuwait", 0, "scale 3")
	file := s.accounts(`id,currency,parent,opening_balance,timezone,schedule
yen,JPY,,1200,Asia/Tokyo,
yen~team,,yen,500,,ends_at=2099-01-01
yen~team~seat,,yen~team,70,,
dinar~team,,dinar,1.5,,
dinar,USD,,0,,
dinar~other,,dinar,2.5,,
`)
	s.run(file, 1, "5 created, 0 already there, 1 refused")
	s.run(file, 1, "0 created, 5 already there, 1 refused")
	s.has("yen", 1200)
	s.has("yen~team~seat", 70)
	s.has("dinar~team", 1500)
	s.has("dinar~other", 2500)
	team := s.account("yen~team")
	if team.Timezone != "Asia/Tokyo" || team.Schedule.EndsAt.Format(time.RFC3339) != "2098-12-31T15:00:00Z" {
		t.Errorf("got %+v, which ends at %s", team, team.Schedule.EndsAt)
	}

	s.say("account create yen~typed --parent yen --opening-balance 30", 0, "currency JPY")
	s.has("yen~typed", 30)
	s.say("account create nobody~x --parent nobody", 1, "account_not_found")
}

func TestLowBalanceIsRefusedWithItsReplacement(t *testing.T) {
	s := start(t)
	s.run(s.accounts("id,Low Balance\nacme,5\n"), 2, "set low_available")
	s.say("account create acme --low-balance 5", 2, "set low_available")
	s.say("account create acme", 0)
	s.say("account set acme --low-balance 5", 2, "set low_available")
	s.say("account set acme --clear low-balance", 2, "set low_available")
}
