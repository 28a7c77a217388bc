package ledger

// AccountUpdate is one item of a batch of changes: an account's id, beside the body of a PATCH.
type AccountUpdate struct {
	ID string `json:"id" required:"true" is:"id"`
	AccountChange
	// Names are the settings to replace, out of AllSettingNames. In JSON they are those that are present.
	Names []string `json:"-"`
}

// Updated is one result of a batch of changes: the account as it is afterwards, or why it was not changed.
type Updated struct {
	*Account
	Error *Problem `json:"error,omitempty"`
}
