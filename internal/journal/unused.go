package journal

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
	tick := tickOf(id.Key)
	return tick != 0 && tick*tickMilliseconds >= u.From && (tick+1)*tickMilliseconds <= u.To
}
