package api

import "github.com/hotledger/hotledger/ledger"

var resendRequest = strictly[ledger.EventFilter]()

func (s *Server) eventRoutes() []*route {
	return tagged("Service", []*route{
		{
			Method: get, Path: "/v1/events", Role: read, Handle: s.listEvents,
			ID:      "listEvents",
			Summary: "List the events that have not been delivered",
			Description: "Oldest first, with a row for each receiver that has not taken the event. " +
				"It is kept for 30 days.",
			Parameters: parameters{
				{Name: "id", Tags: `is:"key"`, Description: "Only the event with this id."},
				{Name: "type", Tags: `enum:"available.low,grant.lapsed,incident"`, Description: "Only this type."},
				{Name: "account", Tags: `is:"id"`, Description: "Only this account's."},
				{Name: "receiver", Tags: `is:"key"`, Description: "Only this receiver's."},
				{Name: "state", Tags: `enum:"pending,failed"`, Description: "Only those in this state."},
				limitParameter,
				afterParameter,
			},
			Replies: ok("A page.", ledger.Page[ledger.UndeliveredEvent]{}),
		},
		{
			Method: post, Path: "/v1/events/resend", Role: admin, Handle: s.resendEvents,
			ID:          "resendEvents",
			Summary:     "Send undelivered events again",
			Description: "Each is tried at once, and then for another 72 hours. The body `{}` chooses all.",
			Body:        ledger.EventFilter{},
			Replies:     ok("How many are now due.", ledger.Resent{}),
		},
	})
}

func (s *Server) listEvents(c *call) error {
	filter := ledger.EventFilter{
		ID:       c.query.Get("id"),
		Type:     c.query.Get("type"),
		Account:  c.query.Get("account"),
		Receiver: c.query.Get("receiver"),
		State:    c.query.Get("state"),
	}
	if problem := filter.Check(); problem != nil {
		return problem
	}
	paging, problem := c.paging()
	if problem != nil {
		return problem
	}
	page, err := s.ledger.UndeliveredEvents(c.ctx, filter, paging)
	return replyPage(c, page, err)
}

func (s *Server) resendEvents(c *call) error {
	var filter ledger.EventFilter
	if problem := c.readObject(&filter, resendRequest); problem != nil {
		return problem
	}
	count, err := s.ledger.ResendEvents(c.ctx, filter)
	return c.found(ledger.Resent{Count: count}, err)
}
