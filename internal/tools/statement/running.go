package statement

import "slices"

// step is a row between the balance before it and the balance after it.
type step struct {
	line          int
	date          string
	before, after int64
}

// chain checks running balances in any order of rows. In a whole statement each row starts from a
// balance that another ends on, so the starts and ends cancel out but for the opening and the closing.
type chain struct {
	// loose has the balances that have not cancelled out. In a sorted file they are few.
	loose map[int64]looseEnd
	// oldest, newest and last are by date, by date, and in the file.
	oldest, newest, last step
}

// looseEnd counts the rows that end on a balance, less those that start from it.
type looseEnd struct {
	count int
	step
}

func (c *chain) add(s step, newestFirst bool) {
	if c.loose == nil {
		*c = chain{loose: map[int64]looseEnd{}, oldest: s, newest: s}
	}
	for i, balance := range []int64{s.before, s.after} {
		count := c.loose[balance].count + 2*i - 1
		c.loose[balance] = looseEnd{count, s}
		if count == 0 {
			delete(c.loose, balance)
		}
	}
	// Within one day, the order of the file tells which row is the later.
	if s.date < c.oldest.date || s.date == c.oldest.date && newestFirst {
		c.oldest = s
	}
	if s.date > c.newest.date || s.date == c.newest.date && !newestFirst {
		c.newest = s
	}
	c.last = s
}

// ends gives the first and the last step, and the lines of the rows that follow from no balance.
func (c *chain) ends() (first, last step, breaks []int) {
	var starts, stops []step
	for _, end := range c.loose {
		starts = append(starts, slices.Repeat([]step{end.step}, max(-end.count, 0))...)
		stops = append(stops, slices.Repeat([]step{end.step}, max(end.count, 0))...)
	}
	// A line that only states the opening or the closing balance cancels out, but must still fit.
	if len(starts) == 1 && c.oldest.before == c.oldest.after && c.oldest.after != starts[0].before ||
		len(stops) == 1 && c.newest.before == c.newest.after && c.newest.after != stops[0].after {
		return c.oldest, c.newest, []int{starts[0].line}
	}
	if len(starts) == 1 && starts[0].date <= stops[0].date {
		return starts[0], stops[0], nil
	}
	if len(starts) == 0 {
		return step{before: c.newest.after}, c.newest, nil
	}
	// One start is the opening, and is no break, unless the chain runs against the dates.
	if i := slices.IndexFunc(
		starts,
		func(s step) bool { return s.before == c.oldest.before },
	); i >= 0 &&
		len(starts) > 1 {
		starts = slices.Delete(starts, i, i+1)
	}
	for _, s := range starts {
		breaks = append(breaks, s.line)
	}
	slices.Sort(breaks)
	return c.oldest, c.newest, slices.Compact(breaks)
}

// runningBalances follows the balances beside a table's rows. A row with none takes its balance from
// the row above, which needs the order of the file, so both orders are followed.
type runningBalances struct {
	oldestFirst, newestFirst chain
	// topDate is that of the first row with a balance. unchecked is the sum of the rows above it.
	topDate   string
	unchecked int64
}

func (b *runningBalances) add(r Row, balance int64, stated bool) {
	down, up := balance, balance
	switch started := b.oldestFirst.loose != nil; {
	case !stated && !started:
		b.unchecked += r.Amount
		return
	case !stated:
		down, up = b.oldestFirst.last.after+r.Amount, b.newestFirst.last.before
	case !started:
		b.topDate = r.Date
	}
	b.oldestFirst.add(step{r.Line, r.Date, down - r.Amount, down}, false)
	b.newestFirst.add(step{r.Line, r.Date, up - r.Amount, up}, true)
}

// close gives a book the balances of the order that fits its rows best.
func (b *runningBalances) close(book *book) {
	if b.oldestFirst.loose == nil {
		return
	}
	first, last, breaks := b.oldestFirst.ends()
	upFirst, upLast, upBreaks := b.newestFirst.ends()
	if len(upBreaks) < len(breaks) || len(upBreaks) == len(breaks) && b.topDate > b.newestFirst.last.date {
		first, last, breaks = upFirst, upLast, upBreaks
	}
	book.opening = &statedBalance{first.before - b.unchecked, first.date}
	book.closing = &statedBalance{last.after, last.date}
	book.breaks = breaks
}
