package files

import "testing"

func TestAnOperatorCorrectsWhatAnExpiryCharged(t *testing.T) {
	s := start(t, "--test-clock", "--clock-start", "2027-03-01")
	s.say("account create a --currency EUR --timezone Europe/Berlin --opening-balance 100", 0)
	s.say("account create a~x --parent a --kind unfunded", 0)
	s.say("hold a~x 10 --key dead --expires-in 1m --on-expiry capture --metadata bidder=b7", 0)
	s.say("renewal a~x 8 --ref dead --used 3", 0)
	s.say("hold a~x 20 --key freed --expires-in 1m", 0)
	s.say("hold a 5 --key live", 0)
	s.say("holds a --budgets --charged", 0, "no holds found")
	s.say("clock --advance 2m", 0)

	open := s.say("holds a --budgets", 0)
	if open != "ACCOUNT KEY REMAINING EXPIRES a live 5.00 2027-03-01T01:15:00+01:00 " {
		t.Errorf("the open holds are %s", open)
	}
	const want = "ACCOUNT KEY CHARGED DATED USED METADATA a~x dead 8.00 2027-03-01T01:00:00+01:00 3.00 bidder=b7 "
	if charged := s.say("holds a --budgets --charged", 0); charged != want {
		t.Errorf("the charged holds are %s", charged)
	}
	s.say("renewal a~x 0 --ref dead --used 4.50", 0)
	s.has("a", 9550)
	s.say("holds a~x --charged --json", 0, "[]")
	s.say("holds nobody", 1, "account_not_found")
}
