package statement_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/hotledger/hotledger/internal/testbed"
	"github.com/hotledger/hotledger/internal/tools/sheet"
	"github.com/hotledger/hotledger/internal/tools/statement"
)

func sample(t testing.TB, name string) string {
	t.Helper()
	return testbed.ReadFile(t, "testdata/"+name)
}

// told gives all that a statement says, a line for each row, total and closing balance.
func told(t *testing.T, text string, options statement.Options) (string, error) {
	t.Helper()
	var out strings.Builder
	s, err := statement.Read(t.Context(), strings.NewReader(text), options, func(r statement.Row) error {
		fmt.Fprintln(
			&out,
			r.Line,
			r.Date,
			r.Amount,
			r.Currency,
			strings.Join(append([]string{r.Key}, r.OtherKeys...), "|"),
		)
		return nil
	})
	fmt.Fprintf(&out, "%s %v", s.Format, s.Totals)
	if s.LeftOut > 0 {
		fmt.Fprint(&out, ", left out ", strings.ReplaceAll(fmt.Sprint(s.LeftOutRows), "left out line ", ""))
	}
	for _, closing := range s.Closings {
		fmt.Fprint(&out, "\n", closing.Describe(0))
	}
	return strings.ReplaceAll(out.String(), " \n", "\n"), err
}

var samples = map[string]string{
	"stripe-balance.csv": `2 2026-03-14 121345 USD txn_1|ch_1
3 2026-03-15 -2000 USD txn_2|re_1
4 2026-03-16 4820 JPY txn_3|ch_2
Stripe balance report map[JPY:4820 USD:119345]`,
	"stripe-payments.csv": `2 2026-03-14 3915 EUR ch_1
3 2026-03-15 8886 EUR ch_2
Stripe payments map[EUR:12801], left out [4: "Status" is "Failed"]`,
	"paypal.csv": `2 2026-03-04 116490 USD 8AB1|inv-17
5 2026-03-15 -950 EUR 8AB3
6 2026-03-16 -100000 USD 8AB4
PayPal activity map[EUR:-950 USD:16490], left out [3: "Balance Impact" is "Memo" 4: "Balance Impact" is "Memo"]
closing balance EUR 4050 on 2026-03-15: the rows agree
closing balance USD 17490 on 2026-03-16: the rows agree`,
	"adyen.csv": `2 2026-03-14 9875 EUR PSP1|order-17|MOD1
3 2026-03-15 -1000 EUR PSP1|order-17|MOD2
4 2026-03-31 -24 EUR Transaction Fees March
Adyen settlement details map[EUR:8851]`,
	"alipay.csv": `6 2026-03-14 -3250 CNY A1|M1
7 2026-03-15 120000 CNY A2
Alipay map[CNY:116750], left out [8: "收/支" is "不计收支"]`,
	"wechat.csv": `5 2026-03-14 -2816 CNY W1|M1
6 2026-03-15 30000 CNY W2
WeChat Pay map[CNY:27184], left out [7: "收/支" is "/"]`,
	"revolut.csv": `2 2026-05-04 70000 GBP
3 2026-05-04 200 GBP
4 2026-05-06 -20400 GBP
Revolut map[GBP:49800], left out [5: "State" is "PENDING"]
closing balance GBP 50600 of "Current" on 2026-05-06: the rows agree
closing balance GBP 5200 of "Savings" on 2026-05-04: the rows agree`,
	"wise.csv": `2 2026-05-06 -10120 EUR TRANSFER-72|bill-4
3 2026-05-04 25000 EUR TRANSFER-71|inv-8
Wise map[EUR:14880]
closing balance EUR 14880 on 2026-05-06: the rows agree`,
	"wechat-trades.csv": `2 2026-05-04 19880 CNY 4201|o-1
3 2026-05-04 -4970 CNY 5001|r-1|4201|o-1
WeChat Pay trade bill map[CNY:14910], left out [4: totals 5: totals]`,
	"wechat-funds.csv": `2 2026-05-04 20000 CNY 4201|o-1|f1
3 2026-05-04 -120 CNY 4201|o-1|f2
WeChat Pay funds bill map[CNY:19880], left out [4: totals 5: totals]
closing balance CNY 20880 on 2026-05-04: the rows agree`,
	"alipay-trades.csv": `3 2026-05-04 19380 CNY 901|o-1
4 2026-05-04 -4970 CNY r-1|901|o-1
Alipay trade bill map[CNY:14410], left out [5: totals]`,
	"alipay-funds.csv": `3 2026-05-04 -120 CNY 32|901|o-1
4 2026-05-04 20000 CNY 31|901|o-1
Alipay funds bill map[CNY:19880], left out [5: totals]
closing balance CNY 20880 on 2026-05-04: the rows agree`,
	"paypal-settlement.csv": `3 2026-05-04 19390 USD 9C1|inv-8
4 2026-05-04 -3884 USD 9C2
PayPal settlement report map[USD:15506], left out [5: totals]`,
	"bank.csv": `2 2026-03-25 -120000 XXX rent-3
3 2026-03-15 -1450 XXX
4 2026-03-14 250000 XXX inv-17
CSV map[XXX:128550]
closing balance XXX 138550 on 2026-03-25: the rows agree`,
	"bank.sta": `6 2026-01-02 250000 EUR inv-17|B1
9 2026-01-05 -1450 EUR order-2026-18|B2
18 2026-01-06 1450 EUR order-2026-18
20 2026-01-07 -99 EUR B4
MT940 map[EUR:249901]
closing balance EUR 248901 of "10020030/1234567" on 2026-01-07: the rows agree`,
	"bank.ofx": `16 2026-03-14 250000 USD F1
23 2026-03-15 -1450 USD F2|101
OFX map[USD:248550]
closing balance USD 258550 of "4711" on 2026-03-31: no opening balance to check the rows by`,
	"camt-02.xml": `10 2026-03-14 7000 EUR inv-17|B1
11 2026-03-14 3000 EUR RF18|B1
15 2026-03-15 -3000 EUR B2
18 2026-03-16 4900 EUR B3
camt map[EUR:11900], left out [25: the status is "PDNG"]
closing balance EUR 10900 of "DE02100200300001234567" on 2026-03-16: the rows agree`,
	"camt-08.xml": `5 2026-03-14 -1250 KWD inv-17
12 2026-03-15 5000 KWD sale
13 2026-03-15 -2000 KWD back
camt map[KWD:1750], left out [15: the status is "PDNG"]`,
}

func TestEachFormatReadsTheSameHoweverItIsSaved(t *testing.T) {
	for name, want := range samples {
		text := sample(t, name)
		for saved, text := range map[string]string{
			"clean": text, "CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "byte-order mark": "\ufeff" + text, "no last line end": strings.TrimSpace(text),
		} {
			if got, err := told(t, text, statement.Options{}); got != want || err != nil {
				t.Errorf("%s, %s: got %v and\n%s", name, saved, err, got)
			}
		}
	}
}

// with gives a sample with some pairs of texts replaced.
func with(t *testing.T, name string, pairs ...string) string {
	return strings.NewReplacer(pairs...).Replace(sample(t, name))
}

type reading struct {
	text    string
	options statement.Options
	layout  statement.Layout
	// want is part of what is told, with $ for its end, and fails part of the error.
	want, fails string
}

func check(t *testing.T, readings []reading) {
	t.Helper()
	for _, c := range readings {
		c.options.Layout = c.layout
		got, err := told(t, c.text, c.options)
		if c.fails != "" && (err == nil || !strings.Contains(err.Error(), c.fails)) ||
			c.fails == "" && (err != nil || !strings.Contains(got+"$", c.want)) {
			t.Errorf("%.60q: want %q, got %v and\n%s", c.text, c.want+c.fails, err, got)
		}
	}
}

func TestStatementsWithAChange(t *testing.T) {
	gb18030, _ := simplifiedchinese.GB18030.NewEncoder().String(sample(t, "alipay.csv"))
	const giro = "Konto;4711\n\nTag;Text;Betrag (€);S/H\n25.03.26;Miete;1.200,00;S\n26.03.26;Lohn;2.500,5;h\n27.03.26;Info;1,00;\n"
	twoAccounts := strings.Replace(sample(t, "bank.sta"), "10020030/1234567", "other", 1)
	check(t, []reading{
		{
			text:    gb18030,
			options: statement.Options{Options: sheet.Options{Encoding: "gb18030"}},
			want:    samples["alipay.csv"],
		},
		{text: gb18030, fails: "line 5: the text is not UTF-8; name its encoding with --encoding"},
		{text: with(t, "stripe-payments.csv"), layout: statement.Layout{Gross: true}, want: "map[EUR:4000 USD:10000]"},
		{
			text:   with(t, "stripe-payments.csv"),
			layout: statement.Layout{AmountColumn: "AMOUNT"},
			want:   "map[EUR:4000 USD:10000]",
		},
		{
			text:   with(t, "adyen.csv"),
			layout: statement.Layout{Gross: true},
			want:   "map[USD:9900], left out [4: no amount]",
		},
		{
			text:   with(t, "adyen.csv"),
			layout: statement.Layout{KeyColumn: []string{"merchant reference"}},
			want:   "9875 EUR order-17\n",
		},
		{text: with(t, "paypal.csv", "03/1", "03/0"), fails: "--date-order"},
		{text: with(t, "bank.csv", "14.50", "15.50"), want: "the rows disagree, and come to 138450, off by -100"},
		{
			text: with(t, "bank.csv", "2026-03-25", "2026-03-14", "2026-03-15", "2026-03-14"),
			want: "XXX 138550 on 2026-03-14: the rows agree",
		},
		{
			text:    with(t, "bank.csv", ",1200", ",-1200", ",14.5", ",-14.5"),
			options: statement.Options{Currency: "gbp"},
			want:    "map[GBP:128550]",
		},
		{
			text: with(t, "bank.csv") + "End of statement\n",
			want: `128550], left out [5: only the text "End of statement"]`,
		},
		{text: with(t, "bank.csv", `March",`, `March,`), fails: "line 2: a quote is not closed"},
		{text: with(t, "bank.csv", "14.50", "1,014.50"), fails: "line 3: the row has 7 cells"},
		{text: with(t, "bank.csv"), options: statement.Options{Currency: "JPY"}, fails: "never rounded"},
		{
			text:    "Date,Amount\n2026-03-14,0.00000001\n",
			options: statement.Options{Currency: "BTC", Scale: new(8)},
			want:    "map[BTC:1]",
		},

		{
			text:  giro,
			fails: `line 3: this header is not a known one. Its columns are ["Tag" "Text" "Betrag (€)" "S/H"]. Name the amount with --amount-column`,
		},
		{
			text:   giro,
			layout: statement.Layout{AmountColumn: "Summe"},
			fails:  `line 3: there is no column for --amount-column "Summe"; the columns are ["Tag"`,
		},
		{
			text:   giro,
			layout: statement.Layout{AmountColumn: "Betrag", DirectionColumn: "S/H"},
			fails:  `line 4: direction "S" is not`,
		},
		{
			text: giro,
			layout: statement.Layout{
				AmountColumn:    "Betrag",
				DateColumn:      "Tag",
				KeyColumn:       []string{"Text"},
				DirectionColumn: "S/H",
				In:              []string{"H"},
				Out:             []string{"S"},
			},
			want: "4 2026-03-25 -120000 EUR Miete\n5 2026-03-26 250050 EUR Lohn\nCSV map[EUR:130050], left out [6:",
		},
		{text: giro, layout: statement.Layout{DebitColumn: "Betrag"}, fails: "go together"},
		{text: "\"Transaction\nDate\",Reference,Amount\n2026-03-14,=\"007\",5\n", want: "3 2026-03-14 500 XXX 007\n"},
		{text: "Reference,Amount\nNONREF,5\n", want: "XXX\nCSV"},
		{text: "key,amount\nNONREF,5\n", want: "XXX NONREF\n"},
		{text: "Amount,Currency\n5,Euro €\n", fails: `line 2: currency "Euro €" is not a code`},
		{
			text:   "Amount,Paid as\n5,USD\n7,JPY\n",
			layout: statement.Layout{CurrencyColumn: "paid as"},
			want:   "map[JPY:7 USD:500]",
		},
		{text: "Amount,DR/CR\n5,DR\n7,CR\n", want: "map[XXX:200]"},
		{text: "Text,Amount\na,5.00 DR\nb,7.00 CR\n", want: "map[XXX:200]"},
		{text: "Amount,Type\n5,Debit\n7,Credit\n", fails: "name it with --direction-column"},
		{
			text:   "Amount,Type\n5,Debit\n7,Credit\n",
			layout: statement.Layout{DirectionColumn: "type"},
			want:   "map[XXX:200]",
		},
		{text: "Amount,Type\n-5,Debit\n7,Credit\n", want: "map[XXX:200]"},
		{text: "Debit,Credit\n5,\n6,\n-1,\n", want: "map[XXX:-1000]"},
		{text: "key,amount\na,€5\nb,7 USD\n", want: "map[EUR:500 USD:700]"},
		{text: "key,amount,currency\na,5 USD,EUR\n", fails: `line 2: amount "5 USD"`},
		{text: "Date,Amount (cents)\n2026-03-14,5\n", fails: "not a known one"},
		{text: "Date,Amount (EUR),Amount (USD)\n2026-03-14,5,6\n", fails: "twice"},
		{text: "key,amount\n" + strings.Repeat("a,90071992547409.91\n", 300), fails: "too large to count"},
		{text: "PK\x03\x04\x14\x00", fails: "save a workbook as CSV"},

		{
			text:    twoAccounts,
			options: statement.Options{BankAccount: "other"},
			want:    "map[EUR:248550]\nclosing balance EUR 247550 of \"other\" on 2026-01-05: the rows agree",
		},
		{text: twoAccounts, options: statement.Options{BankAccount: "third"}, fails: "not among the file's accounts"},
		{text: with(t, "bank.sta", ":62F:C260107EUR2489,01\n-\n", ""), fails: "cut short"},
		{text: with(t, "bank.sta", "D14,5N", "D14.5N"), fails: "line 9: movement"},
		{
			text: with(t, "bank.sta", "NDDTNONREF//B2", "NDDTEREF            SOME SHOP"),
			want: "-1450 EUR order-2026-18\n",
		},
		{text: with(t, "bank.sta", "260105D", "260230D"), want: "9 2026-02-28 -1450"},
		{text: with(t, "bank.sta", "2601060106", "2601021231"), want: "18 2025-12-31 1450"},
		{
			text:   with(t, "bank.sta"),
			layout: statement.Layout{KeyColumn: []string{"x"}},
			fails:  "MT940, which has no columns",
		},

		{text: with(t, "camt-02.xml", "UTF-8", "ISO-8859-1", "é", "\xe9"), want: samples["camt-02.xml"]},
		{
			text: with(
				t,
				"camt-02.xml",
				"<NtryDtls>",
				"",
				"</NtryDtls>",
				"",
				"<CdOrPrtry>",
				"",
				"</CdOrPrtry>",
				"",
				"BkToCstmrStmt",
				"BkToCstmrStmtV01",
			),
			want: samples["camt-02.xml"],
		},
		{text: with(t, "camt-02.xml", "</Document>", ""), fails: "the XML is broken"},
		{text: with(t, "camt-02.xml", ">49.00<", ">49,00<"), fails: `line 18: amount "49,00"`},
		{text: "<?xml version=\"1.0\"?><Document><CstmrCdtTrfInitn/></Document>", fails: "holds no camt.053 statement"},

		{text: with(t, "bank.ofx", "Sons", "S\xf6hne"), want: samples["bank.ofx"]},
		{
			text: with(
				t,
				"bank.ofx",
				"BANKMSG",
				"CREDITCARDMSG",
				"STMTTRNRS",
				"CCSTMTTRNRS",
				"STMTRS",
				"CCSTMTRS",
				"BANKACCTFROM",
				"CCACCTFROM",
				"<BANKID>1",
				"",
				"<ACCTTYPE>CHECKING",
				"",
			),
			want: samples["bank.ofx"],
		},
		{
			text: `<?xml version="1.0"?><?OFX OFXHEADER="200" VERSION="220"?>` + strings.Split(with(t, "bank.ofx", "F1", "F1</FITID>", "-14.5", "-14,5</TRNAMT>"), "\n\n")[1],
			want: "-1450 USD F2",
		},
		{text: with(t, "bank.ofx", "-14.5", "-14.505"), fails: `line 23: TRNAMT "-14.505"`},
		{text: with(t, "bank.ofx", "<TRNAMT>-14.5", ""), fails: `line 23: TRNAMT "" is not a number`},
		{
			text: with(
				t,
				"bank.ofx",
				"<DTEND>20260331",
				"<DTEND></DTEND><BANK.NOTE>x",
				"20260401",
				"20260401093914:014",
				"CREDIT",
				"Credit",
				"Sons",
				"\x1b",
			),
			want: samples["bank.ofx"],
		},
		{text: with(t, "bank.ofx", "2585.50", " </BALAMT>"), want: "map[USD:248550]$"},
		{
			text:  with(t, "bank.ofx", "STMTRS", "OTHER"),
			fails: "line 16: the OFX is broken: <STMTTRN> cannot stand in <OFX>",
		},
		{text: with(t, "bank.ofx", "</OFX>", ""), fails: "cut short"},
	})
}

// FuzzMT940 starts from MT940, and FuzzStatement from every format.
func FuzzMT940(f *testing.F) {
	f.Add(sample(f, "bank.sta"))
	f.Add(":25:1\n:60F:C260101JPY0,\n:61:2602301231RD90071992547409,NMSC//\n:86:?20EREF+\n:62F:D260101JPY1,")
	f.Fuzz(func(t *testing.T, text string) {
		rows, format, err := addsUp(t, text)
		if err == nil && format == "MT940" && rows > int64(strings.Count(text, ":61:")) {
			t.Errorf("%d rows from fewer movements", rows)
		}
	})
}

func FuzzStatement(f *testing.F) {
	for name := range samples {
		f.Add(sample(f, name))
	}
	f.Fuzz(func(t *testing.T, text string) { _, _, _ = addsUp(t, text) })
}

// addsUp requires that whatever is accepted has rows with a place and an amount, and totals that are their sums.
func addsUp(t *testing.T, text string) (rows int64, format string, err error) {
	sums := map[string]int64{}
	s, err := statement.Read(t.Context(), strings.NewReader(text), statement.Options{}, func(r statement.Row) error {
		if r.Line < 1 || r.Amount == 0 || r.Currency == "" || r.Date != "" && len(r.Date) != len("2026-03-04") {
			t.Errorf("got %+v", r)
		}
		sums[r.Currency] += r.Amount
		rows++
		return nil
	})
	if err == nil && fmt.Sprint(sums) != fmt.Sprint(s.Totals) {
		t.Errorf("the rows come to %v, and the totals are %v", sums, s.Totals)
	}
	return rows + int64(s.LeftOut), s.Format, err
}
