package statement

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/aclindsa/ofxgo"

	"github.com/hotledger/hotledger/internal/tools/sheet"
)

// maxOFXBytes bounds a file, which the library reads whole.
const maxOFXBytes = 32 << 20

// ofxHeader stands in for the file's own, which banks often get wrong. Under it
// the library takes values with and without closing tags.
const ofxHeader = "OFXHEADER:100 DATA:OFXSGML VERSION:102 SECURITY:NONE ENCODING:UTF-8 " +
	"CHARSET:NONE COMPRESSION:NONE OLDFILEUID:NONE NEWFILEUID:NONE "

var (
	ofxTransaction = regexp.MustCompile(`<STMTTRN\s*>`)
	// ofxValue is a tag, the text after it, and any closing tag that comes next.
	ofxValue = regexp.MustCompile(`<([\w.]+)>([^<]*)(</[\w.]+>)?`)
	// ofxRead are the values that a statement is made of.
	ofxRead = []string{
		"ACCTID", "CURDEF", "CURSYM", "DTPOSTED", "TRNAMT", "FITID", "REFNUM", "CHECKNUM", "BALAMT", "DTASOF",
	}
)

// ofxStatement is what the statements of a bank account and of a card share.
type ofxStatement struct {
	account  ofxgo.String
	currency ofxgo.CurrSymbol
	list     *ofxgo.TransactionList
	balance  *ofxgo.Amount
	asOf     ofxgo.Date
}

func (s *reader) readOFX(ctx context.Context) error {
	source, err := s.file.Rewind(maxOFXBytes)
	if err != nil {
		return err
	}
	whole, err := io.ReadAll(source)
	if errors.Is(err, sheet.ErrTooLong) {
		return fmt.Errorf("an OFX file may have %d MiB; download a shorter period", maxOFXBytes>>20)
	}
	if err != nil {
		return err
	}
	text := pruneOFX(strings.ToValidUTF8(string(whole), "\ufffd"))
	statements, err := decodeOFX(text)
	if err != nil {
		return err
	}

	// The library gives no positions, and passes over what it does not know.
	lines := ofxLines(text)
	count := 0
	for _, statement := range statements {
		count += len(statement.list.Transactions)
	}
	if count != len(lines) {
		return fmt.Errorf(
			"the OFX file has %d transactions, but only %d stand in a statement of a bank account or a card",
			len(lines),
			count,
		)
	}
	if amounts := strings.Count(text, "<TRNAMT>"); amounts < count {
		return fmt.Errorf("the OFX file has %d transactions, but only %d with a TRNAMT", count, amounts)
	}
	for _, statement := range statements {
		if err := errors.Join(ctx.Err(), s.ofxStatement(statement, lines)); err != nil {
			return err
		}
		lines = lines[len(statement.list.Transactions):]
	}
	return nil
}

// pruneOFX drops the values that are empty or not read, and the times of dates.
// The library would refuse the file for a fault in any of them. Lines keep their numbers.
func pruneOFX(text string) string {
	var previous string
	return ofxValue.ReplaceAllStringFunc(text, func(element string) string {
		parts := ofxValue.FindStringSubmatch(element)
		tag := parts[1]
		value := strings.TrimSpace(parts[2])
		closing := parts[3]
		closed := closing == "</"+tag+">"
		if closed {
			closing = ""
		} else if value == "" {
			return element
		}
		rest := strings.Repeat("\n", strings.Count(element, "\n")) + closing
		// A date with no balance before it would stand for a balance of zero.
		if value == "" || !slices.Contains(ofxRead, tag) || tag == "DTASOF" && previous != "BALAMT" {
			previous = ""
			return rest
		}
		previous = tag
		if strings.HasPrefix(tag, "DT") {
			value = value[:min(len(value), len("20060102"))]
		}
		return "<" + tag + ">" + value + "</" + tag + ">" + rest
	})
}

func decodeOFX(text string) ([]ofxStatement, error) {
	start := strings.Index(text, "<OFX>")
	if start < 0 {
		return nil, errors.New("the file has an OFX header, but no <OFX>")
	}
	if strings.Count(text, "<OFX>") > 1 {
		return nil, errors.New("the file is several OFX files joined; read them one at a time")
	}
	// The file's own header is replaced by as many line ends, which keeps the library's line numbers true.
	lineEnds := strings.Repeat("\n", strings.Count(text[:start], "\n"))
	body := text[start+len("<OFX>"):]
	response, err := ofxgo.DecodeResponse(strings.NewReader(ofxHeader + "<OFX>" + lineEnds + body))
	if err != nil {
		return nil, fmt.Errorf("the OFX is broken: %w", err)
	}
	var statements []ofxStatement
	for _, message := range append(response.Bank, response.CreditCard...) {
		var s ofxStatement
		switch m := message.(type) {
		case *ofxgo.StatementResponse:
			s = ofxStatement{m.BankAcctFrom.AcctID, m.CurDef, m.BankTranList, &m.BalAmt, m.DtAsOf}
		case *ofxgo.CCStatementResponse:
			s = ofxStatement{m.CCAcctFrom.AcctID, m.CurDef, m.BankTranList, &m.BalAmt, m.DtAsOf}
		}
		if s.list == nil {
			s.list = &ofxgo.TransactionList{}
		}
		statements = append(statements, s)
	}
	if statements == nil {
		return nil, errors.New("the OFX file holds no statement of a bank account or a card")
	}
	return statements, nil
}

// ofxLines gives the line on which each transaction starts.
func ofxLines(text string) []int {
	var lines []int
	line, counted := 1, 0
	for _, at := range ofxTransaction.FindAllStringIndex(text, -1) {
		line += strings.Count(text[counted:at[0]], "\n")
		counted = at[0]
		lines = append(lines, line)
	}
	return lines
}

func (s *reader) ofxStatement(statement ofxStatement, lines []int) error {
	s.enter(string(statement.account))
	d := s.options.Denomination("")
	if named, _ := statement.currency.Valid(); named {
		d = s.options.Denomination(statement.currency.String())
	}
	style := sheet.AmountStyle{Mark: '.'}
	for i, t := range statement.list.Transactions {
		own := d
		if t.Currency != nil {
			own = s.options.Denomination(t.Currency.CurSym.String())
		}
		amount, err := style.Read("TRNAMT", t.TrnAmt.String(), own)
		if t.DtPosted.IsZero() {
			err = errors.New("the transaction has no DTPOSTED")
		}
		if err != nil {
			return sheet.AtLine(lines[i], err)
		}
		r := Row{Line: lines[i], Amount: amount, Currency: own.Currency, Date: t.DtPosted.Format(time.DateOnly)}
		if err := s.add(r, string(t.FiTID), string(t.RefNum), string(t.CheckNum)); err != nil {
			return err
		}
	}
	if statement.asOf.IsZero() {
		return nil
	}
	balance, err := style.Read("BALAMT", statement.balance.String(), d)
	s.setClosing(d.Currency, statedBalance{balance, statement.asOf.Format(time.DateOnly)})
	return err
}
