package files

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
)

// maxCamtElement bounds one entry, which is read whole with its batch.
const maxCamtElement = 64 << 20

// The types below name elements without a namespace, and list each place where
// some version of the standard has put a value.

type camtAmount struct {
	Text     string `xml:",chardata"`
	Currency string `xml:"Ccy,attr"`
}

type camtDate struct {
	Date string `xml:"Dt"`
	Time string `xml:"DtTm"`
}

func (d camtDate) read() (string, error) {
	text := strings.TrimSpace(cmp.Or(d.Date, d.Time))
	date := parseDate(text[:min(len(text), 10)], "2006-01-02")
	if date == "" && text != "" {
		return "", fmt.Errorf("date %.40q is not a date such as 2026-03-04", text)
	}
	return date, nil
}

type camtAccount struct {
	IBAN        string `xml:"Id>IBAN"`
	Other       string `xml:"Id>Othr>Id"`
	Proprietary string `xml:"Id>PrtryAcct>Id"`
}

type camtBalance struct {
	Type      string     `xml:"Tp>CdOrPrtry>Cd"`
	FirstType string     `xml:"Tp>Cd"`
	Amount    camtAmount `xml:"Amt"`
	Direction string     `xml:"CdtDbtInd"`
	Date      camtDate   `xml:"Dt"`
}

type camtEntry struct {
	Reference string     `xml:"NtryRef"`
	Amount    camtAmount `xml:"Amt"`
	// Direction is the way that the money moved, on a reversal too.
	Direction string `xml:"CdtDbtInd"`
	Status    struct {
		Text string `xml:",chardata"`
		Code string `xml:"Cd"`
	} `xml:"Sts"`
	Booked        camtDate      `xml:"BookgDt"`
	Valued        camtDate      `xml:"ValDt"`
	BankReference string        `xml:"AcctSvcrRef"`
	Batch         string        `xml:"NtryDtls>Btch>PmtInfId"`
	Details       []camtDetails `xml:"NtryDtls>TxDtls"`
	FirstDetails  []camtDetails `xml:"TxDtls"`
}

type camtDetails struct {
	line   int
	fields struct {
		EndToEnd      string     `xml:"Refs>EndToEndId"`
		Instruction   string     `xml:"Refs>InstrId"`
		BankReference string     `xml:"Refs>AcctSvcrRef"`
		Creditor      string     `xml:"RmtInf>Strd>CdtrRefInf>Ref"`
		Text          string     `xml:"RmtInf>Ustrd"`
		Amount        camtAmount `xml:"Amt"`
		Transacted    camtAmount `xml:"AmtDtls>TxAmt>Amt"`
		Instructed    camtAmount `xml:"AmtDtls>InstdAmt>Amt"`
		Direction     string     `xml:"CdtDbtInd"`
	}
}

func (d *camtDetails) UnmarshalXML(decoder *xml.Decoder, start xml.StartElement) error {
	d.line, _ = decoder.InputPos()
	return decoder.DecodeElement(&d.fields, &start)
}

func (d *camtDetails) references(e *camtEntry) []string {
	f := &d.fields
	return []string{f.EndToEnd, f.Creditor, f.BankReference, e.BankReference, e.Reference, f.Instruction, f.Text}
}

// readCamt reads camt.053, and with it the reports (052) and notices (054) that share its entries.
func (s *statementReader) readCamt(ctx context.Context, text *lineFeed) error {
	text.limit = maxCamtElement
	decoder := xml.NewDecoder(text)
	decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		// A declaration that could be read at all is not in UTF-16 any more.
		if strings.HasPrefix(strings.ToLower(label), "utf-16") || !strings.EqualFold(cmp.Or(s.Encoding, "utf-8"), "utf-8") {
			return input, nil
		}
		charset, err := htmlindex.Get(label)
		if err != nil {
			return nil, err
		}
		return charset.NewDecoder().Reader(input), nil
	}
	var found bool
	for ctx.Err() == nil {
		text.unparsed = 0
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			if !found {
				return errors.New("the file is XML, but holds no camt.053 statement")
			}
			return nil
		}
		line, _ := decoder.InputPos()
		if start, ok := token.(xml.StartElement); ok {
			found = found || strings.HasPrefix(start.Name.Local, "BkToCstmr")
			err = s.camtElement(decoder, &start, line)
		}
		if errors.Is(err, errLongRow) {
			err = fmt.Errorf("an element is longer than %d MiB", maxCamtElement>>20)
		}
		if broken, ok := errors.AsType[*xml.SyntaxError](err); ok {
			line, err = broken.Line, fmt.Errorf("the XML is broken: %s", broken.Msg)
		}
		if err != nil {
			return atLine(line, err)
		}
	}
	return ctx.Err()
}

func (s *statementReader) camtElement(decoder *xml.Decoder, start *xml.StartElement, line int) error {
	switch start.Name.Local {
	case "Acct":
		var a camtAccount
		err := decoder.DecodeElement(&a, start)
		s.enter(cmp.Or(a.IBAN, a.Other, a.Proprietary))
		return err
	case "Bal":
		var b camtBalance
		if err := decoder.DecodeElement(&b, start); err != nil {
			return err
		}
		return s.camtBalance(&b)
	case "Ntry":
		var e camtEntry
		if err := decoder.DecodeElement(&e, start); err != nil {
			return err
		}
		return s.camtEntry(&e, line)
	default:
		return nil
	}
}

func (s *statementReader) camtAmount(a camtAmount, direction string) (amount int64, currency string, err error) {
	d := s.denomination(a.Currency)
	amount, err = bankAmount(a.Text, '.', d)
	switch strings.TrimSpace(direction) {
	case "CRDT":
		return amount, d.currency, err
	case "DBIT":
		return -amount, d.currency, err
	default:
		return 0, "", fmt.Errorf("CdtDbtInd %.40q is not CRDT or DBIT", direction)
	}
}

func (s *statementReader) camtBalance(b *camtBalance) error {
	var state func(string, statedBalance)
	switch strings.TrimSpace(cmp.Or(b.Type, b.FirstType)) {
	case "OPBD", "PRCD":
		state = s.opens
	case "CLBD":
		state = s.closes
	default:
		return nil
	}
	amount, currency, err := s.camtAmount(b.Amount, b.Direction)
	if err != nil {
		return err
	}
	date, err := b.Date.read()
	state(currency, statedBalance{amount, date})
	return err
}

func (s *statementReader) camtEntry(e *camtEntry, line int) (err error) {
	if status := strings.TrimSpace(cmp.Or(e.Status.Code, e.Status.Text)); status == "PDNG" || status == "INFO" || status == "FUTR" {
		return s.add(Row{})
	}
	r := Row{Line: line}
	if r.Amount, r.Currency, err = s.camtAmount(e.Amount, e.Direction); err != nil {
		return err
	}
	if r.Date, err = cmp.Or(e.Booked, e.Valued).read(); err != nil {
		return err
	}
	e.Details = append(e.Details, e.FirstDetails...)
	if len(e.Details) == 1 {
		return s.add(r, append(e.Details[0].references(e), e.Batch)...)
	}
	parts := s.camtBatch(e, r)
	if parts == nil {
		if len(e.Details) > 0 && s.wanted() {
			s.note("line %d: the %d payments of this batch do not add up to its amount, so it is read as one row", line, len(e.Details))
		}
		return s.add(r, e.BankReference, e.Reference, e.Batch)
	}
	for i, part := range parts {
		if err := s.add(part, e.Details[i].references(e)...); err != nil {
			return err
		}
	}
	return nil
}

// camtBatch gives a row for each payment of an entry, or nil unless they add up
// to it. They need not: a fee or an exchange may lie between.
func (s *statementReader) camtBatch(e *camtEntry, whole Row) []Row {
	var parts []Row
	rest := whole.Amount
	for _, d := range e.Details {
		f := &d.fields
		amount, currency, err := s.camtAmount(cmp.Or(f.Amount, f.Transacted, f.Instructed), cmp.Or(f.Direction, e.Direction))
		if rest -= amount; err != nil || currency != whole.Currency || abs(rest) > maxTotal {
			return nil
		}
		parts = append(parts, Row{Line: d.line, Amount: amount, Currency: currency, Date: whole.Date})
	}
	if rest != 0 {
		return nil
	}
	return parts
}
