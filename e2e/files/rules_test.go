package files

import (
	"testing"

	"github.com/hotledger/hotledger/internal/testbed"
)

func TestImportsTakeGrantsRenewalsAndAdjustments(t *testing.T) {
	s := start(t)
	accounts := s.accounts(`id,parent,kind,opening_balance,allowance,low_available,schedule
acme,,,100.00,"amount=5.00,every=month,rollover_max=1.50","amount=2.00,cooldown=1h","{""hours"":[{""from"":""00:00""}]}"
acme~seat,acme,unfunded,,,,ends_at=2099-01-01
`)
	s.run(accounts, 0, "2 created")
	s.run(accounts, 0, "2 already there")
	if a := s.account(
		"acme",
	); a.Balance != 10500 || a.Allowance.RolloverMax != 150 || a.LowAvailable.Amount != 200 ||
		len(a.Schedule.Hours) != 1 {
		t.Errorf("got %+v", a)
	}
	operations := s.operations(`type,account,key,ref,amount,used,balance,priority,expires_at,on_expiry
credit,acme,pack,,20.00,,,0,2099-01-01,
hold,acme~seat,h,,8.00,,,,,capture
renewal,acme~seat,n1,h,,1.25,,,,
renewal,acme~seat,n2,h,0,2.50,,,,
revocation,acme,v,pack,,,,,,
adjustment,acme,j1,,-10.50,,,,,
`)
	s.run(operations, 0, "6 applied")
	s.run(operations, 0, "6 already there")
	s.run(
		[]string{"export", "acme"},
		0,
		"n2,renewal,-1.25,122.50,0.00",
		"v,revocation,-17.50,105.00",
		"j1,adjustment,-10.50,94.50",
	)
	s.run(
		s.operations("type,account,key,balance\nadjustment,acme,j2,5.00\nadjustment,acme,j3,0\n"),
		1,
		"line 3",
		"plain money",
		"1 applied",
	)
}

func TestCommandsTakeGrantsRenewalsAndAdjustments(t *testing.T) {
	s := start(t)
	s.say("account create acme --opening-balance 100 --allowance amount=5,every=month", 0, "balance 105.00")
	s.say(
		"account set acme --low-available amount=2 --schedule ends_at=2099-01-01",
		0,
		"spendable 105.00",
		"amount=2.00",
	)
	s.say("credit acme 20 --key pack --priority 0 --expires-at 2099-01-01", 0, "balance 125.00")
	s.say("hold acme 8 --key h --on-expiry capture", 0, "held 8.00")
	s.say("renewal acme --ref h --used 1.25", 0, "reserved 6.75", "used 1.25")
	s.say("renewal acme 0 --ref h --used 2.50", 0, "held 0.00", "balance 122.50")
	s.say("revocation acme --ref pack", 0, "amount 17.50")
	if r := testbed.Run(
		t,
		"adjustment",
		"acme",
		"--url",
		s.url,
		"--",
		"-10.50",
	); r.Code != 0 ||
		s.account("acme").Balance != 9450 {
		t.Fatalf("a negative amount gave %+v", r)
	}
	s.say("adjustment acme --balance 0", 1, "insufficient_funds")
	s.say("adjustment acme --balance 0 --partial", 0, "delta -89.50", "balance 5.00")
	s.say("account freeze acme", 0, "spendable 0.00", "account_frozen")
}
