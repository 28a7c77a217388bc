package statement_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/hotledger/hotledger/internal/tools/statement"
)

//nolint:misspell // OFX spells its tag for a rate so.
func TestNothingThatBearsOnMoneyIsIgnored(t *testing.T) {
	type layout = statement.Layout
	const (
		statuses = "Amount,Status\n5,Posted\n-7,Pending\n-1,On review\n"
		fees     = "Amount,Bank Fee\n50,1.5\n-7,0\n"
		card     = "Card No,Amount\n1,40\n1,22\n1,-50\n"
	)
	check(t, []reading{
		{text: statuses, fails: `line 4: "Status" is "On review", which is not a known status`},
		{
			text:   statuses,
			layout: layout{Count: []string{"on review"}},
			want:   `map[XXX:400], left out [3: "Status" is "Pending"]`,
		},
		{text: statuses, layout: layout{Count: []string{"pending"}, Skip: []string{"On *"}}, want: "map[XXX:-200]"},
		{text: statuses, layout: layout{IgnoreColumn: []string{"status"}}, want: "map[XXX:-300]"},
		{text: statuses, layout: layout{Count: []string{"posted"}, Skip: []string{"*"}}, want: "map[XXX:500]"},
		{text: "key,amount,status\na,5,failed\n", want: "map[], left out [2:"},
		{text: "Amount,Order status\n5,shipped\n", fails: `--status-column "Order status"`},
		{text: "Amount,Settled\n80,yes\n-5,no\n", fails: `--status-column "Settled"`},
		{text: "Amount,Type\n80,Sale\n5,Refund\n", fails: `do not follow the column "Type"`},
		{text: "Amount,Type\n80,Sale\n-5,Refund\n", want: "map[XXX:7500]"},
		{text: "Amount,Order status\n5,paid\n", want: "map[XXX:500]"},
		{
			text:  "Amount,Info\n5,Umsatz gebucht\n-2,Umsatz vorgemerkt\n",
			fails: `line 3: "Info" is "Umsatz vorgemerkt", which looks like a status`,
		},
		{
			text:   "Amount,Kind\n5,sale\n-2,hold\n",
			layout: layout{Skip: []string{"kind=hold"}},
			want:   `map[XXX:500], left out [3: "Kind" is "hold"]`,
		},
		{
			text:   "Amount,Kind\n5,sale\n",
			layout: layout{Skip: []string{"sort=hold"}},
			fails:  `no column for "sort=hold"`,
		},
		{text: "Amount,Kind\n5,sale\n", layout: layout{IgnoreColumn: []string{"sort"}}, want: "map[XXX:500]"},
		{
			text: with(
				t,
				"paypal.csv",
				`,"Balance Impact"`,
				"",
				`,"Credit"`,
				"",
				`,"Debit"`,
				"",
				`,"Memo"`,
				"",
				"Pending",
				"Completed",
			),
			want: "map[EUR:-950 USD:16490]",
		},
		{
			text: with(t, "paypal.csv", `Withdrawal","Completed`, `Withdrawal","Pending`),
			want: "map[EUR:-950 USD:16490]",
		},
		{text: with(t, "stripe-payments.csv", "Failed", "requires_action"), want: "map[EUR:12801]"},
		{text: with(t, "stripe-payments.csv", "Failed", "under_review"), fails: "not a known status"},
		{
			text: with(t, "alipay.csv", "500.00  ,交易成功", "500.00,退款成功", "32.50 ", "32.50(已退款5.00)"),
			want: "map[CNY:166750]",
		},
		{text: with(t, "wechat.csv", "支出", "转出"), fails: `line 5: direction "转出"`},
		{text: with(t, "camt-08.xml", "BOOK", "HELD"), fails: `"HELD" is not a known status`},
		{text: with(t, "camt-08.xml", "BOOK", "HELD"), layout: layout{Count: []string{"held"}}, want: "map[KWD:1750]"},

		{text: fees, fails: `line 2: "Bank Fee" is "1.5", which looks like a fee`},
		{text: fees, layout: layout{FeeColumn: []string{"bank fee"}}, want: "map[XXX:4150]"},
		{text: fees, layout: layout{Gross: true}, want: "map[XXX:4300]"},
		{text: "Net,Fee\n48.5,1.5\n", want: "map[XXX:4850]"},
		{text: "Amount,Fee\n50,-1.5\n", layout: layout{FeeColumn: []string{"fee"}}, want: "map[XXX:4850]"},
		{text: "Amount,Fee\n50,-1.5\n-10,0.3\n", layout: layout{FeeColumn: []string{"fee"}}, fails: "--fee-sign"},
		{
			text:   "Amount,Fee\n50,-1.5\n-10,0.3\n",
			layout: layout{FeeColumn: []string{"fee"}, FeeSign: "minus"},
			want:   "map[XXX:3880]",
		},
		{text: with(t, "paypal-settlement.csv", "610,USD", "610,EUR"), fails: `line 3: the fee is in "EUR"`},
		{text: with(t, "wechat-trades.csv"), layout: layout{Gross: true}, want: "map[CNY:15000]"},

		{text: card, fails: "pass --invert"},
		{text: card, layout: layout{Invert: new(true)}, want: "map[XXX:-1200]"},
		{text: card, layout: layout{Invert: new(false)}, want: "map[XXX:1200]"},
		{
			text:   "Amount,Balance\n40,40\n-10,30\n",
			layout: layout{Invert: new(true)},
			want:   "closing balance XXX -3000: the rows agree",
		},
		{text: "Amount,Type\n5,Debit\n6,Debit\n-7,Credit\n", fails: "--invert"},
		{text: "Amount,S/H\n5,S\n7,H\n", fails: "--direction-column"},
		{text: "Text,Amount,\na,40,\nb,15,CR\n", want: "map[XXX:-2500]"},
		{text: "Text,Amount\na,40\nb,15 Cr\n", want: "map[XXX:-2500]"},
		{text: "Text,Amount\na,40\nb,15 DR\n", want: "map[XXX:2500]"},
		{text: "Text,Amount\na,40\nb,15 DR\nc,1 CR\n", fails: "line 2: direction"},
		{text: with(t, "bank.ofx", "CHECK\n", "DEBIT\n", "-14.5", "14.5"), fails: "with --out"},
		{
			text:   with(t, "bank.ofx", "CHECK\n", "DEBIT\n", "-14.5", "14.5"),
			layout: layout{Out: []string{"debit"}},
			want:   "map[USD:248550]",
		},
		{
			text: with(t, "bank.ofx", "<CHECKNUM>101", "<CURRENCY><CURRATE>1.111<CURSYM>EUR</CURRENCY>"),
			want: "-1611 USD F2",
		},
		{
			text: with(t, "bank.ofx", "<CHECKNUM>101", "<ORIGCURRENCY><CURRATE>2<CURSYM>EUR</ORIGCURRENCY>"),
			want: "-1450 USD F2",
		},
		{text: with(t, "bank.ofx", "<CHECKNUM>101", "<CURRENCY><CURSYM>EUR</CURRENCY>"), fails: "cannot be converted"},
	})
}

func TestEveryRowIsAccountedFor(t *testing.T) {
	const head = "Date,Reference,Amount,Balance\n"
	check(t, []reading{
		{text: head + "2026-05-04,a,,10\n", fails: "line 2: the amount is empty"},
		{text: "Date,Reference,Debit,Credit\n2026-05-04,a,,\n", fails: "line 2: the amount is empty"},
		{text: head + "2026-05-04,a,5,15\n2026-05-05\n", fails: "line 3: the amount is empty"},
		{
			text: head + "2026-05-04,a,5,15\n2026-05-05,b,5,21\n2026-05-06,c,5,25\n",
			want: "the rows disagree, and come to 2500, off by 0; the running balance breaks on the lines [3 4]",
		},
		{text: head + "2026-05-04,a,5,15\n2026-05-05,b,5,10\n", want: "the rows disagree"},
		{
			text: head + "2026-05-04,a,5,15\n2026-05-05,b,1,\n2026-05-05,c,2,18\n",
			want: "1800 on 2026-05-05: the rows agree",
		},
		{
			text: head + "2026-05-05,c,2,18\n2026-05-05,b,1,\n2026-05-04,a,5,15\n",
			want: "1800 on 2026-05-05: the rows agree",
		},
		{text: head + "2026-05-04,a,5,many\n", fails: `line 2: balance "many"`},
		{text: with(t, "revolut.csv", "700.00", ""), fails: "line 2: the amount is empty"},
		{text: with(t, "bank.csv", ",,2500.00", ",,0"), want: "left out [4: the amount is zero]"},
		{
			text: with(t, "bank.csv") + "2026-03-01,Opening balance,,,,100\n",
			want: "[5: no amount]\nclosing balance XXX 138550 on 2026-03-25: the rows agree",
		},
		{text: with(t, "bank.csv") + "2026-03-01,Opening balance,,,,101\n", want: "breaks on the lines [4]"},
		{text: with(t, "alipay.csv", "不计收支", ""), want: `map[CNY:116750], left out [8: "收/支" is ""]`},
		{text: head, want: "CSV map[]$"},
		{text: head + "No transactions\n", want: `map[], left out [2: only the text "No transactions"]`},
		{text: head + "May 4 2026;a;5;15\n", fails: "line 2: no row of the file is understood"},
		{
			text:   "Amount,Way\n5,up\n",
			layout: statement.Layout{DirectionColumn: "way", In: []string{"+"}, Out: []string{"-"}},
			fails:  "no row of the file is understood",
		},
		{text: strings.Repeat(with(t, "wechat-trades.csv"), 2), want: "map[CNY:29820]"},

		{text: with(t, "bank.sta", ":12:30 Uhr", ":25:30 Uhr"), want: samples["bank.sta"]},
		{text: with(t, "bank.sta", "-18/RTRN", "-18//RTRN"), want: samples["bank.sta"]},
		{
			text: with(
				t,
				"camt-02.xml",
				"</Strd>",
				"</Strd><Strd><CdtrRefInf><Ref>RF19</Ref></CdtrRefInf></Strd><Ustrd>x</Ustrd><Ustrd>y</Ustrd>",
			),
			want: "RF18|RF19|B1|x|y",
		},
		{
			text: with(t, "bank.ofx", "<CHECKNUM>101", "<CORRECTFITID>F1<CORRECTACTION>REPLACE"),
			want: "F2|F1\nOFX map[USD:-1450], left out [16: corrected on line 23]",
		},
		{
			text: with(t, "bank.ofx", "<CHECKNUM>101", "<CORRECTFITID>F1<CORRECTACTION>DELETE"),
			want: "OFX map[], left out [16:",
		},
		{
			text: with(
				t,
				"bank.ofx",
				"<TRNUID>1<STATUS><CODE>0<SEVERITY>INFO",
				"<STATUS><CODE>2003<SEVERITY>ERROR<MESSAGE>No such account",
			),
			fails: "No such account",
		},
		{
			text:  with(t, "bank.ofx", "</STMTTRN>\n<STMTTRN>", ""),
			fails: "<TRNAMT> cannot stand in <STMTTRN> of line 16",
		},
		{
			text: with(t, "bank.ofx", "<FITID>F1", "</DTUSER><FITID><![CDATA[F1]]>", "20260401", "00000000"),
			want: samples["bank.ofx"],
		},
	})
}

func TestARunningBalanceChecksEveryRowInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// Amounts of one sign, and an error larger than their sum, keep a wrong row from fitting elsewhere in the chain.
		amounts := rapid.SliceOfN(rapid.IntRange(1, 9), 3, 12).Draw(t, "amounts")
		wrong := rapid.IntRange(0, len(amounts)-1).Draw(t, "wrong row, or none")
		var rows []string
		balance := 100
		for i, amount := range amounts {
			balance -= amount
			if i == wrong && i > 0 {
				amount += 500
			}
			date := time.Date(2026, 5, 1+i/2, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
			rows = append(rows, fmt.Sprintf("%s,%d,%d\n", date, -amount, balance))
		}
		text := "Date,Amount,Balance\n" + strings.Join(rapid.Permutation(rows).Draw(t, "order"), "")
		s, err := statement.Read(
			t.Context(),
			strings.NewReader(text),
			statement.Options{},
			func(statement.Row) error { return nil },
		)
		if err != nil || len(s.Closings) != 1 {
			t.Fatalf("got %+v, %v", s, err)
		}
		closing := s.Closings[0]
		if closing.Disagrees() != (wrong > 0) || wrong == 0 && closing.Balance != int64(balance)*100 {
			t.Fatalf("got %s from\n%s", closing.Describe(2), text)
		}
		if line := 1 + slices.Index(
			strings.SplitAfter(text, "\n"),
			rows[wrong],
		); wrong > 1 &&
			!slices.Contains(closing.Breaks, line) {
			t.Fatalf("line %d is not among %v in\n%s", line, closing.Breaks, text)
		}
	})
}
