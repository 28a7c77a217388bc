package ledger

import "time"

const (
	// FeedNow, as a FeedQuery's After, starts the feed at its present end.
	FeedNow = "now"
	// MaxFeedWait bounds how long one request for the feed waits.
	MaxFeedWait = time.Minute
)

// FeedQuery asks for a page of the feed, which has every committed entry once.
type FeedQuery struct {
	// Prefix keeps the accounts whose ids start with it.
	Prefix string
	// Wait is how long to wait for an entry if there is none yet.
	Wait time.Duration
	Paging
}

// FeedPage is a page of the feed.
type FeedPage struct {
	Data []Entry `json:"data"`
	// Next is passed as "after" to go on, at once or much later.
	Next string `json:"next"`
	// More says that the end of the feed has not been reached. The page may be short or empty all the same.
	More bool `json:"more"`
}
