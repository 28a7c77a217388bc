package files

import "testing"

func TestLegsInFilesAndOnTheCommandLine(t *testing.T) {
	s := start(t)
	s.run(s.accounts("id,opening_balance\nalice,100.00\nshop,\nfees,\n"), 0, "3 created")
	s.say("transfer alice --key p1 --legs to=shop,amount=9.70 --legs to=fees,amount=0.30", 0,
		"amount 10.00", "balance 90.00", "to=shop,amount=9.70; to=fees,amount=0.30")
	s.say("refund alice --ref p1 --legs to=fees,amount=0.31", 1, "exceeds_remaining", `to "fees"`)
	s.say("refund alice --ref p1 --legs to=shop,amount=4.70", 0, "balance 94.70")
	s.say("transfer alice 5 --legs to=shop,amount=4", 2, "add up to")

	operations := s.operations(`type,account,key,ref,amount,to,legs
transfer,alice,p2,,,,"to=shop,amount=19.00; to=fees,amount=1.00"
debit,alice,p3,,2.00,,"[{""to"":""shop"",""amount"":150},{""to"":""fees"",""amount"":50}]"
debit,alice,p4,,3.00,shop,
refund,alice,r2,p2,,,"to=fees,amount=1.00"
refund,alice,r3,p3,,,
`)
	s.run(operations, 0, "5 applied")
	s.run(operations, 0, "5 already there")
	s.has("alice", 7270)
	s.has("shop", 2700)
	s.has("fees", 30)
	s.run([]string{"export", "alice"}, 0, `""to"":""shop"",""amount"":1900`)
	s.run([]string{"export", "fees"}, 0, "r2,reversal,-1.00")
}
