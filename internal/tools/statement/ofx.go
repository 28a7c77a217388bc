package statement

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"html"
	"io"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/hotledger/hotledger/internal/tools/sheet"
)

// maxOFXBytes bounds a file, which is read whole because a transaction may correct an earlier one.
const maxOFXBytes = 32 << 20

var (
	// ofxTag is a comment, or a tag with the text after it. A value needs no closing tag.
	ofxTag = regexp.MustCompile(`(?s)<!--.*?-->|<(/?[\w.]+)\s*>\s*(?:<!\[CDATA\[)?([^<]*)`)
	// ofxGroups are the aggregates that matter. The values of any other count as those of the group around it.
	ofxGroups = []string{"OFX", "STATUS", "STMTRS", "CCSTMTRS", "LEDGERBAL", "STMTTRN", "STMTTRNP"}
)

// ofxGroup is an aggregate, with the first value of each of its tags.
type ofxGroup struct {
	tag    string
	line   int
	values map[string]string
	groups []*ofxGroup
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
	statements, err := parseOFX(strings.ToValidUTF8(string(whole), "\ufffd"))
	for _, statement := range statements {
		if err := errors.Join(ctx.Err(), s.ofxStatement(statement)); err != nil {
			return err
		}
	}
	return err
}

// parseOFX gives the statements of bank accounts and cards, in SGML or in XML.
func parseOFX(text string) (statements []*ofxGroup, err error) {
	open := []*ofxGroup{{values: map[string]string{}}}
	line, counted := 1, 0
	for _, at := range ofxTag.FindAllStringSubmatchIndex(text, -1) {
		line += strings.Count(text[counted:at[0]], "\n")
		counted = at[0]
		if at[2] < 0 {
			continue
		}
		tag, closes := strings.CutPrefix(strings.ToUpper(text[at[2]:at[3]]), "/")
		value := strings.TrimSuffix(strings.TrimSpace(text[at[4]:at[5]]), "]]>")
		top := open[len(open)-1]
		_, repeated := top.values[tag]
		switch isGroup := slices.Contains(ofxGroups, tag); {
		case isGroup && closes && tag != top.tag:
			err = fmt.Errorf("the OFX is broken: </%s> stands where <%s> of line %d is open", tag, top.tag, top.line)
		case isGroup && closes && strings.EqualFold(top.values["SEVERITY"], "ERROR"):
			err = fmt.Errorf("the bank reports error %.9q: %.200q", top.values["CODE"], top.values["MESSAGE"])
		case isGroup && closes:
			open = open[:len(open)-1]
		case tag == "INVSTMTRS":
			err = errors.New("this is an investment account's statement; only bank accounts and cards are read")
		case closes:
		case strings.HasPrefix(tag, "STMTTRN") && isGroup && !strings.HasSuffix(top.tag, "STMTRS"),
			tag == "TRNAMT" && (repeated || !strings.HasPrefix(top.tag, "STMTTRN")):
			err = fmt.Errorf("the OFX is broken: <%s> cannot stand in <%s> of line %d", tag, top.tag, top.line)
		case isGroup:
			group := &ofxGroup{tag: tag, line: line, values: map[string]string{}}
			top.groups = append(top.groups, group)
			open = append(open, group)
			if strings.HasSuffix(tag, "STMTRS") {
				statements = append(statements, group)
			}
		case !repeated:
			top.values[tag] = html.UnescapeString(value)
		}
		if err != nil {
			return nil, sheet.AtLine(line, err)
		}
	}
	if top := open[len(open)-1]; len(open) > 1 {
		return nil, sheet.AtLine(top.line, fmt.Errorf("<%s> is never closed; the file may be cut short", top.tag))
	}
	if statements == nil {
		return nil, errors.New("the OFX file holds no statement of a bank account or a card")
	}
	return statements, nil
}

func (s *reader) ofxStatement(statement *ofxGroup) error {
	s.enter(statement.values["ACCTID"])
	// correctedOn gives, for each transaction that is replaced or deleted, the line that does it.
	correctedOn := map[string]int{}
	var amounts, debits signs
	for _, g := range statement.groups {
		if id := g.values["CORRECTFITID"]; id != "" {
			correctedOn[id] = g.line
		}
		amounts.add(g.values["TRNAMT"])
		if strings.EqualFold(g.values["TRNTYPE"], "DEBIT") {
			debits.add(g.values["TRNAMT"])
		}
	}
	if debits.plus > 0 && amounts.minus == 0 && s.options.Invert == nil && s.options.Out == nil {
		return fmt.Errorf("the direction %w: no amount has a minus, but some are of the type DEBIT; "+
			"name the types of money out with --out, or pass --no-invert if all is money in", sheet.ErrAmbiguous)
	}
	for _, g := range statement.groups {
		var err error
		switch corrector := correctedOn[g.values["FITID"]]; {
		case g.tag == "STMTTRNP":
			err = s.leaveOut(g.line, "pending")
		case strings.EqualFold(g.values["CORRECTACTION"], "DELETE"):
			err = s.leaveOut(g.line, fmt.Sprintf("deletes the transaction %.40q", g.values["CORRECTFITID"]))
		case corrector != 0 && (corrector != g.line || g.values["CORRECTFITID"] == ""):
			err = s.leaveOut(g.line, fmt.Sprintf("corrected on line %d", corrector))
		case g.tag == "STMTTRN":
			err = s.ofxTransaction(g, statement.values["CURDEF"])
		case g.values["BALAMT"] != "":
			d := s.options.Denomination(statement.values["CURDEF"])
			var balance int64
			balance, err = g.amount("BALAMT", d)
			s.setClosing(d.Currency, statedBalance{s.options.sign() * balance, g.date("DTASOF")})
		}
		if err != nil {
			return sheet.AtLine(g.line, err)
		}
	}
	return nil
}

func (s *reader) ofxTransaction(g *ofxGroup, currency string) error {
	v := g.values
	// Under CURRENCY the amount is in that currency. Under ORIGCURRENCY it is converted already.
	var own string
	if _, foreign := v["CURRENCY"]; foreign {
		own = v["CURSYM"]
	}
	d := s.options.Denomination(cmp.Or(currency, own))
	if own != "" && !strings.EqualFold(own, d.Currency) {
		amount, isAmount := new(big.Rat).SetString(strings.Replace(v["TRNAMT"], ",", ".", 1))
		stated := v["CURRATE"] //nolint:misspell // OFX spells the tag so.
		rate, isRate := new(big.Rat).SetString(strings.Replace(stated, ",", ".", 1))
		if !isAmount || !isRate || rate.Sign() <= 0 {
			return fmt.Errorf("TRNAMT %.40q in %.9q cannot be converted at the rate %.40q", v["TRNAMT"], own, stated)
		}
		v["TRNAMT"] = amount.Mul(amount, rate).FloatString(d.Scale)
	}
	amount, err := g.amount("TRNAMT", d)
	if err != nil {
		return err
	}
	if sheet.IsOneOf(v["TRNTYPE"], s.options.Out...) {
		amount = -abs(amount)
	}
	r := Row{Line: g.line, Amount: s.options.sign() * amount, Currency: d.Currency, Date: g.date("DTPOSTED")}
	if r.Date == "" {
		return fmt.Errorf("DTPOSTED %.40q is not a date such as 20260304", v["DTPOSTED"])
	}
	return s.add(r, v["FITID"], v["REFNUM"], v["CHECKNUM"], v["CORRECTFITID"])
}

// amount reads a value whose decimal mark is a point or, where it has none, a comma.
func (g *ofxGroup) amount(tag string, d sheet.Denomination) (int64, error) {
	style := sheet.AmountStyle{Mark: '.'}
	if strings.LastIndex(g.values[tag], ",") > strings.LastIndex(g.values[tag], ".") {
		style.Mark = ','
	}
	return style.Read(tag, g.values[tag], d)
}

// date gives the day of a time, or "" if it has none.
func (g *ofxGroup) date(tag string) string {
	return sheet.ParseDate(g.values[tag][:min(len(g.values[tag]), 8)], "20060102")
}
