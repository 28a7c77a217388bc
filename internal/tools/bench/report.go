package bench

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/hotledger/hotledger/ledger"
)

// Latency holds percentiles of requests, in milliseconds.
type Latency struct {
	P50  float64 `json:"p50_ms"`
	P99  float64 `json:"p99_ms"`
	P999 float64 `json:"p99_9_ms"`
	Max  float64 `json:"max_ms"`
}

func (l Latency) String() string {
	return fmt.Sprintf("p50 %.2f ms   p99 %.2f ms   p99.9 %.2f ms   max %.2f ms", l.P50, l.P99, l.P999, l.Max)
}

// Report is the outcome of one run.
type Report struct {
	Connections int  `json:"connections"`
	Accounts    int  `json:"accounts"`
	Batch       int  `json:"batch"`
	Keys        Keys `json:"keys"`
	// Ack is empty unless one was asked for. It is the one that the service gave, which may be
	// stronger than that.
	Ack  ledger.Ack `json:"ack,omitempty"`
	Rate int        `json:"rate,omitempty"`

	// Seconds runs from the first request to the last reply.
	Seconds      float64 `json:"seconds"`
	Acknowledged int64   `json:"acknowledged"`
	Throughput   float64 `json:"operations_per_second"`
	// Latency covers the requests of which anything was acknowledged. At a fixed
	// rate it counts from the time at which each was scheduled.
	Latency Latency `json:"latency"`

	// Unavailable counts the operations refused with 503.
	Unavailable int64 `json:"unavailable"`
	// UnavailableLatency counts from sending, to show how quickly the service refuses.
	UnavailableLatency Latency `json:"unavailable_latency,omitzero"`
	// Resent counts the repeats of requests after a 504 or a lost connection.
	Resent int64 `json:"resent"`

	// SendDelay is the part of Latency that passed before a request was sent.
	SendDelay Latency `json:"send_delay,omitzero"`
	// Unsent counts scheduled operations for which no connection came free.
	Unsent int64 `json:"unsent,omitempty"`
}

func (g *Generator) report(t *tally, elapsed time.Duration) Report {
	o := g.options
	if o.Ack == ledger.AckJournal && !t.sawJournalAck.Load() {
		o.Ack = ledger.AckDatabase
	}
	return Report{
		Connections: o.Connections,
		Accounts:    len(g.accounts),
		Batch:       o.Batch,
		Keys:        o.Keys,
		Ack:         o.Ack,
		Rate:        o.Rate,

		Seconds:            elapsed.Seconds(),
		Acknowledged:       t.acknowledged.Load(),
		Throughput:         float64(t.acknowledged.Load()) / elapsed.Seconds(),
		Latency:            t.latency.latency(),
		Unavailable:        t.unavailable.Load(),
		UnavailableLatency: t.refusalLatency.latency(),
		Resent:             t.resent.Load(),
		SendDelay:          t.sendDelay.latency(),
		Unsent:             t.unsent.Load(),
	}
}

// Result is a run and the check that followed it.
type Result struct {
	Report
	Check Check `json:"check"`
}

// WriteTable writes the result for people.
func (r Result) WriteTable(w io.Writer) error {
	var table strings.Builder
	printer := message.NewPrinter(language.English)
	row := func(name, format string, args ...any) {
		fmt.Fprintf(&table, "%-14s%s\n", name, printer.Sprintf(format, args...))
	}
	row("load", "connections %d   accounts %d   batch %d   keys %s   ack %s",
		r.Connections, r.Accounts, r.Batch, r.Keys, cmp.Or(r.Ack, "default"))
	row("acknowledged", "%d debits in %.1f s", r.Acknowledged, r.Seconds)
	row("throughput", "%.0f a second", r.Throughput)
	row("latency", "%v", r.Latency)
	if r.Rate > 0 {
		row("schedule", "%d a second; %d never sent for want of a free connection", r.Rate, r.Unsent)
		row("send delay", "%v", r.SendDelay)
	}
	row("503s", "%d", r.Unavailable)
	if r.UnavailableLatency.Max > 0 {
		row("503 latency", "%v", r.UnavailableLatency)
	}
	row("resent", "%d", r.Resent)
	if c := r.Check; c.Differing == 0 {
		row("check", "ok: balances fell by %d, exactly what was acknowledged", c.Moved)
	} else {
		row("check", "FAILED: balances fell by %d, and %d was acknowledged; %d of %d accounts differ, such as %s",
			c.Moved, c.Acknowledged, c.Differing, c.Accounts, c.Example)
	}
	_, err := io.WriteString(w, table.String())
	return err
}
