package stories

import (
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hotledger/hotledger/internal/journal"
	"github.com/hotledger/hotledger/ledger"
)

// pastTheChecks gives the script a command that the router has not checked.
func (s *stage) pastTheChecks(command journal.Command) (any, error) {
	if problem := s.Router.Run(s.ctx, []journal.Command{command})[0].Problem; problem != nil {
		return nil, problem
	}
	return nil, nil
}

// openedEarlier stores an account as an earlier release did: with its defaults and its
// fingerprint, and without today's checks.
func openedEarlier(id string, balance int64, members ...string) deed {
	return deed{"an earlier release opens " + id, func(s *stage) (any, error) {
		account := ledger.NewAccount{ID: id, Scale: new(2)}
		s.decode(strings.Join(members, ","), &account)
		terms := journal.StoredTerms{Terms: account.Terms()}
		op := ledger.Operation{Type: ledger.Opening, Account: id, Key: journal.OpeningKey, Amount: balance}
		command := journal.OwnCommand(op, &journal.Extra{Settings: terms.Encode()})
		command.Fingerprint = journal.Base36(journal.EarlierOpeningFingerprint(balance, terms))
		return s.pastTheChecks(command)
	}}
}

// closeUnchecked closes an account as a caller would that knew of no newer budget under it.
func closeUnchecked(id, newestBudget string) deed {
	return deed{"close " + id + " unchecked", func(s *stage) (any, error) {
		state, terms, err := s.Router.State(s.ctx, id)
		s.must(err)
		terms.Status = ledger.Closed
		op := ledger.Operation{Type: ledger.Changed, Account: id, Key: "§settings/" + rand.Text()}
		args := &journal.Extra{Settings: terms.Encode(), Previous: state.Settings, NewestBudget: newestBudget}
		return s.pastTheChecks(journal.OwnCommand(op, args))
	}}
}

// openAll creates accounts in one batch. Each request is the members of its JSON.
func openAll(requests ...string) deed {
	return deed{"open a batch", func(s *stage) (any, error) {
		accounts := make([]ledger.NewAccount, len(requests))
		for i, members := range requests {
			s.decode(members, &accounts[i])
		}
		return ledger.Page[ledger.Created]{Data: s.CreateAccounts(s.ctx, accounts)}, nil
	}}
}

func TestTheScaleDefaultsToTheCurrencysDecimals(t *testing.T) {
	play(t, []step{
		{open("yen", 1200, `"currency":"JPY"`), shows("scale=0")},
		{open("yen", 1200, `"currency":"JPY","scale":0`), replayed},
		{open("dinar", 0, `"currency":"KWD"`), shows("scale=3")},
		{open("rupiah", 0, `"currency":"IDR"`), shows("scale=2")},
		{open("credits", 0, `"currency":"CREDITS"`), shows("scale=2")},
		{open("sen", 0, `"currency":"JPY","scale":2`), shows("scale=2")},
		// This asks for whole yen, so it is not the request that made the account.
		{open("sen", 0, `"currency":"JPY"`), refused("account_exists")},
		{read("yen"), shows("scale=0 balance=1200")},
	})
}

func TestABudgetTakesWhatItDoesNotNameFromItsParent(t *testing.T) {
	const inherited = "currency=CREDITS scale=4 timezone=Asia/Tokyo"
	playAcross(t, 4, []step{
		{
			openAll(
				`"id":"a~early","parent":"a"`,
				`"id":"a","currency":"CREDITS","scale":4,"timezone":"Asia/Tokyo"`,
				`"id":"a~x","parent":"a"`,
				`"id":"a~x~y","parent":"a~x","kind":"unfunded"`,
				`"id":"a~utc","parent":"a","currency":"CREDITS","timezone":"UTC"`,
				`"id":"a~euro","parent":"a","currency":"EUR"`,
			),
			lists("error.code=account_not_found", inherited, inherited, inherited+" kind=unfunded",
				"scale=4 timezone=UTC", "error.code=currency_mismatch"),
		},
		{read("a~x~y"), shows(inherited + " kind=unfunded unfunded=")},
		{open("a~x", 0, underA), shows("replayed=true " + inherited)},
		{open("a~utc", 0, underA), refused("account_exists")},

		{change("a", zone("Europe/Berlin")), ok},
		{change("a~x", zone("Asia/Dubai")), ok},
		{open("a~x", 0, underA), shows("replayed=true " + inherited)},
		{open("a~x", 1, underA), refused("account_exists")},
		{open("a~new", 0, underA), shows("timezone=Europe/Berlin")},
	})
}

func TestARequestThatAnEarlierReleaseReadIsStillAReplay(t *testing.T) {
	const yen, unfunded = `"currency":"JPY"`, `"kind":"unfunded"`
	play(t, []step{
		{openedEarlier("a", 1200, yen, zone("Asia/Tokyo")), ok},
		{openedEarlier("a~x", 0, yen, underA, unfunded), ok},
		{open("a", 1200, yen, zone("Asia/Tokyo")), shows("replayed=true scale=2")},
		{open("a~x", 0, yen, underA, unfunded), shows("replayed=true scale=2 timezone=UTC kind=unfunded")},
		{open("a", 1200, yen, zone("Asia/Tokyo"), `"scale":0`), refused("account_exists")},
		{open("a~new", 0, underA), shows("scale=2 timezone=Asia/Tokyo")},
		{change("a~x", closed), ok},
		{open("a~x", 0, yen, underA, unfunded), refused("account_closed")},
	})
}

func TestCreatingAClosedAccountAgainIsRefused(t *testing.T) {
	play(t, []step{
		{open("a", 0), ok},
		{change("a", frozen), ok},
		{open("a", 0), replayed},
		{change("a", closed), ok},
		{open("a", 0), refused("account_closed", "account=a")},
		{openAll(`"id":"a"`, `"id":"b"`), lists("error.code=account_closed", "status=active")},
	})
}

func TestAnAccountClosesOnlyAfterItsBudgets(t *testing.T) {
	play(t, []step{
		{open("a", 0), ok},
		{open("a~x", 0, underA), ok},
		{open("a~x~y", 0, `"parent":"a~x"`, frozen), ok},
		{change("a", closed), refused("account_not_empty", "account=a")},
		{change("a~x", closed), refused("account_not_empty", "account=a~x")},
		// An earlier release could close a budget over an open one.
		{closeUnchecked("a~x", "a~x~y"), ok},
		{change("a", closed), refused("account_not_empty")},
		{change("a~x~y", closed), ok},

		// This budget is opened between the check for open ones and the change.
		{open("a~late", 0, underA), ok},
		{closeUnchecked("a", "a~x"), refused(journal.Outdated)},
		{change("a~late", closed), ok},
		{change("a", closed), shows("status=closed")},
		{open("a~later", 0, underA), refused("account_closed", "account=a")},
	})
}

func TestOfAClosingAndANewBudgetAtOnceJustOneSucceeds(t *testing.T) {
	onEach(t, 1, func(s *stage) {
		for n := range 40 {
			wallet := fmt.Sprint("w", n)
			s.play([]step{{open(wallet, 0), ok}})
			var closeErr, openErr error
			var both sync.WaitGroup
			both.Go(func() { _, closeErr = change(wallet, closed).do(s) })
			both.Go(func() { _, openErr = open(wallet+"~x", 0, `"parent":"`+wallet+`"`).do(s) })
			both.Wait()
			if (closeErr == nil) == (openErr == nil) {
				s.t.Fatalf("closing gave %v, and opening %v", closeErr, openErr)
			}
		}
	}, embedded, servers)
}

func TestPostingFromOrToABudgetIsRefused(t *testing.T) {
	invalid := refused("invalid_request")
	playAcross(t, 4, []step{
		{open("bank", 0), ok},
		{open("a", 0), ok},
		{open("a~x", 100, underA, posting("bank", "1m", "summary")), invalid},
		{open("a~x", 100, underA), ok},
		{change("a~x", posting("bank", "1m", "each")), invalid},
		{change("a~x", posting("a", "1m", "summary")), invalid},
		{open("till", 0, posting("a~x", "1m", "summary")), invalid},
		{change("bank", posting("a~x", "1m", "summary")), invalid},
	})
}

func TestAStoredPostingFromOrToABudgetMovesNothing(t *testing.T) {
	toBank, toBudget := posting("bank", "1m", "summary"), posting("a~x", "1m", "each")
	playAcross(t, 4, []step{
		{open("bank", 0), ok},
		{open("a", 1000), ok},
		{openedEarlier("a~x", 100, underA, toBank), ok},
		{openedEarlier("till", 0, toBudget), ok},
		{open("a~x", 100, underA, toBank), refused("invalid_request")},
		{open("till", 0, toBudget), refused("invalid_request")},
		{batch(debit("d1", 100).on("a~x"), credit("c1", 40).on("till")), ok},
		{wait(time.Minute), ok},
		{postingJob, ok},
		{accounts(""), lists("id=a balance=900", "id=a~x balance=0", "id=bank balance=0", "id=till balance=40")},

		{change("a~x", frozen), shows("status=frozen")},
		{change("till", toBudget), refused("invalid_request")},
		{change("a~x", `"posting":null`), ok},
		{change("till", toBank), ok},
		{postingJob, ok},
		{read("bank"), balance(40)},
	})
}

func TestARefusalOnASplitAccountIsASentence(t *testing.T) {
	onEach(t, 4, func(s *stage) {
		s.play([]step{{open("clearing", 0, `"shards":2`), ok}, {open("a", 10), ok}})
		ops := []op{transfer("t1", "a", 1).on("clearing"), hold("h1", 1).on("clearing"), debit("d1", 1).on("clearing")}
		for _, o := range ops {
			_, err := o.do(s)
			text := fmt.Sprint(err)
			if strings.Count(text, "clearing") != 1 || !strings.Contains(text, `account "clearing" has`) {
				s.t.Errorf("a %s got %v", o.Type, err)
			}
		}
	}, embedded)
}

func TestARefundOnASplitAccountIsKnownAfterItIsRetired(t *testing.T) {
	onEach(t, 4, func(s *stage) {
		s.play([]step{
			{open("a", 100, `"shards":4`), ok},
			// The refund runs on the debit's shard, and leaves a pointer on an earlier one.
			{debit("d1", 10), ok},
			{refund("d2", "d1", 10), ok},
			{at("2030-04-15T12:00:00Z"), ok},
			{credit("c1", 1), ok},
			{retireBefore("2030-02"), ok},
			{refund("d2", "d1", 10), refused("already_applied")},
			{refund("d2", "d1", 9), refused("key_reused")},
			{read("a"), balance(101)},
		})
	}, flushed)
}
