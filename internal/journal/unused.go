package journal

import "math"

// UnusedTimes proves keys to be new with no database. It says that, as of a cursor, SQL had no key that
// carries a time from From to just before To. Redis has every key that was used after that cursor, for as
// long as it has evicted nothing later, and the script checks this. So a key of such a time that Redis
// lacks has never been used, not even by a caller whose clock was ahead, or before a rebuild.
type UnusedTimes struct {
	AsOf     Cursor
	From, To int64
}

// HoldsFor reports whether Redis, if it is in step with a cursor, has every key since AsOf that it has not evicted.
func (u *UnusedTimes) HoldsFor(cursor *Cursor) bool {
	return u.AsOf.Epoch == cursor.Epoch && u.AsOf.Generation == cursor.Generation
}

// Covers reports whether a key carries a time that no committed key had.
func (u *UnusedTimes) Covers(id KeyID) bool {
	tick := timeOf(id.Key) / tickMilliseconds
	if tick <= 0 || tick > maxTick {
		return false
	}
	return tick*tickMilliseconds >= u.From && (tick+1)*tickMilliseconds <= u.To
}

// StemRange is the stems of one kind that stand for keys which carry a time. They are in the order of that time.
type StemRange struct {
	// First and Last are the least and the greatest that there can be.
	First, Last int64
	// timeShift is the bits below those of the time, and unit the milliseconds that one step of the time stands for.
	timeShift int
	unit      int64
}

// TimedStems has the range of the shared stems, and that of the stems which timed keys have to themselves.
var TimedStems = [...]StemRange{
	{First: 0, Last: math.MaxInt64, timeShift: accountBits, unit: tickMilliseconds},
	{First: -1 << 62, Last: -1, timeShift: 35, unit: tickMilliseconds << 12},
}

// After is the least stem of the keys that are all later than a time.
func (r StemRange) After(time int64) int64 { return r.First + (time/r.unit+1)<<r.timeShift }

// Times returns the times that the keys under a stem may carry: from the first to just before the second.
func (r StemRange) Times(stem int64) (from, to int64) {
	from = (stem - r.First) >> r.timeShift * r.unit
	return from, from + r.unit
}

// KeyTime is the Unix milliseconds of the UUIDv7 or ULID in which a key ends. It is not positive if there is none.
func KeyTime(key string) int64 { return timeOf(key) }
