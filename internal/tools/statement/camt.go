package statement

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/hotledger/hotledger/internal/tools/sheet"
)

// maxCamtElement bounds one entry, which is read whole with its batch.
const maxCamtElement = 64 << 20

// The types below name elements without a namespace, and list each place where
// some version of the standard has put a value. V1 marks the places of its first version.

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
	date := sheet.ParseDate(text[:min(len(text), 10)], "2006-01-02")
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
	TypeV1    string     `xml:"Tp>Cd"`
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
		Own  string `xml:"Prtry"`
	} `xml:"Sts"`
	Booked        camtDate      `xml:"BookgDt"`
	Valued        camtDate      `xml:"ValDt"`
	BankReference string        `xml:"AcctSvcrRef"`
	Text          string        `xml:"AddtlNtryInf"`
	Batch         string        `xml:"NtryDtls>Btch>PmtInfId"`
	Details       []camtDetails `xml:"NtryDtls>TxDtls"`
	DetailsV1     []camtDetails `xml:"TxDtls"`
}

type camtDetails struct {
	line   int
	fields struct {
		EndToEnd      string     `xml:"Refs>EndToEndId"`
		Instruction   string     `xml:"Refs>InstrId"`
		BankReference string     `xml:"Refs>AcctSvcrRef"`
		Creditors     []string   `xml:"RmtInf>Strd>CdtrRefInf>Ref"`
		Texts         []string   `xml:"RmtInf>Ustrd"`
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
	banks := []string{f.BankReference, e.BankReference, e.Reference, f.Instruction}
	return slices.Concat([]string{f.EndToEnd}, f.Creditors, banks, f.Texts)
}

// readCamt reads camt.053, and with it the reports (052) and notices (054) that share its entries.
func (s *reader) readCamt(ctx context.Context) error {
	text, err := s.file.Rewind(maxCamtElement)
	if err != nil {
		return err
	}
	decoder := xml.NewDecoder(text)
	decoder.CharsetReader = s.decodeDeclaredCharset
	var found bool
	for ctx.Err() == nil {
		text.ResetLimit()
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
		if errors.Is(err, sheet.ErrTooLong) {
			err = fmt.Errorf("an element is longer than %d MiB", maxCamtElement>>20)
		}
		if broken, ok := errors.AsType[*xml.SyntaxError](err); ok {
			return sheet.AtLine(broken.Line, fmt.Errorf("the XML is broken: %s", broken.Msg))
		}
		if err != nil {
			return sheet.AtLine(line, err)
		}
	}
	return ctx.Err()
}

// decodeDeclaredCharset heeds the encoding that an XML file declares, unless its text has been
// decoded already: from the encoding that the user named, or from UTF-16, without which the
// declaration could not have been read.
func (s *reader) decodeDeclaredCharset(label string, input io.Reader) (io.Reader, error) {
	named := !strings.EqualFold(cmp.Or(s.options.Encoding, "utf-8"), "utf-8")
	if named || strings.HasPrefix(strings.ToLower(label), "utf-16") {
		return input, nil
	}
	charset, err := htmlindex.Get(label)
	if err != nil {
		return nil, err
	}
	return charset.NewDecoder().Reader(input), nil
}

func (s *reader) camtElement(decoder *xml.Decoder, start *xml.StartElement, line int) error {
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

func (s *reader) camtAmount(a camtAmount, direction string) (amount int64, currency string, err error) {
	d := s.options.Denomination(a.Currency)
	amount, err = bankAmount(a.Text, '.', d)
	switch strings.TrimSpace(direction) {
	case "CRDT":
		return amount, d.Currency, err
	case "DBIT":
		return -amount, d.Currency, err
	default:
		return 0, "", fmt.Errorf("CdtDbtInd %.40q is not CRDT or DBIT", direction)
	}
}

func (s *reader) camtBalance(b *camtBalance) error {
	var set func(string, statedBalance)
	switch strings.TrimSpace(cmp.Or(b.Type, b.TypeV1)) {
	case "OPBD", "PRCD":
		set = s.setOpening
	case "CLBD":
		set = s.setClosing
	default:
		return nil
	}
	amount, currency, err := s.camtAmount(b.Amount, b.Direction)
	if err != nil {
		return err
	}
	date, err := b.Date.read()
	set(currency, statedBalance{amount, date})
	return err
}

func (s *reader) camtEntry(e *camtEntry, line int) error {
	switch status := strings.TrimSpace(cmp.Or(e.Status.Code, e.Status.Own, e.Status.Text)); {
	case status == "" || status == "BOOK" || sheet.IsOneOf(status, s.options.Count...):
	case sheet.IsOneOf(status, "PDNG", "INFO", "FUTR") || sheet.IsOneOf(status, s.options.Skip...):
		return s.leaveOut(line, fmt.Sprintf("the status is %.40q", status))
	default:
		return fmt.Errorf("%.40q is not a known status; %s", status, statusAdvice)
	}
	amount, currency, err := s.camtAmount(e.Amount, e.Direction)
	if err != nil {
		return err
	}
	date, err := cmp.Or(e.Booked, e.Valued).read()
	if err != nil {
		return err
	}
	r := Row{Line: line, Amount: amount, Currency: currency, Date: date}

	e.Details = append(e.Details, e.DetailsV1...)
	if len(e.Details) == 1 {
		return s.add(r, append(e.Details[0].references(e), e.Batch, e.Text)...)
	}
	parts := s.camtBatch(e, r)
	if parts == nil {
		if len(e.Details) > 0 && s.wanted() {
			s.file.Notef("line %d: the %d payments of this batch do not add up to its amount, so it is read as one row",
				line, len(e.Details))
		}
		return s.add(r, e.BankReference, e.Reference, e.Batch, e.Text)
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
func (s *reader) camtBatch(e *camtEntry, whole Row) []Row {
	var parts []Row
	rest := whole.Amount
	for _, d := range e.Details {
		f := &d.fields
		stated := cmp.Or(f.Amount, f.Transacted, f.Instructed)
		amount, currency, err := s.camtAmount(stated, cmp.Or(f.Direction, e.Direction))
		rest -= amount
		if err != nil || currency != whole.Currency || abs(rest) > maxTotal {
			return nil
		}
		parts = append(parts, Row{Line: d.line, Amount: amount, Currency: currency, Date: whole.Date})
	}
	if rest != 0 {
		return nil
	}
	return parts
}
