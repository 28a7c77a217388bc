package ledger

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"
)

// Ack says how durable an operation is when its reply is sent.
type Ack string

const (
	// AckDatabase replies once the operation is committed in SQL.
	AckDatabase Ack = "database"
	// AckJournal replies once the operation is in the Redis journal.
	AckJournal Ack = "journal"
)

// Duration is a time.Duration that is written in JSON as "90s" or "24h".
type Duration time.Duration

// MarshalText writes the duration without zero units at its end.
func (d Duration) MarshalText() ([]byte, error) {
	text := time.Duration(d).String()
	if strings.HasSuffix(text, "m0s") {
		text = text[:len(text)-2]
	}
	if strings.HasSuffix(text, "h0m") {
		text = text[:len(text)-2]
	}
	return []byte(text), nil
}

// UnmarshalText reads a positive duration.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil || parsed <= 0 {
		return fmt.Errorf(`%.40q is not a positive duration such as "90s" or "24h"`, text)
	}
	*d = Duration(parsed)
	return nil
}

// Metadata is the caller's own labels on an account or an operation.
type Metadata map[string]string

// Check refuses metadata that is too large, or that SQL could not store.
func (m Metadata) Check() *Problem {
	if len(m) > MaxMetadataPairs {
		return Invalid("metadata has %d pairs; the limit is %d", len(m), MaxMetadataPairs)
	}
	size := 0
	for name, value := range m {
		size += len(name) + len(value)
		if !Storable(name) || !Storable(value) {
			return Invalid("metadata %.40q contains NUL or invalid UTF-8", name)
		}
	}
	if size > MaxMetadataBytes {
		return Invalid("metadata is %d bytes; the limit is %d", size, MaxMetadataBytes)
	}
	return nil
}

// Storable reports whether SQL can hold the text.
func Storable(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsRune(text, 0)
}

// CheckID refuses a malformed account id. The message calls it field.
func CheckID(field, id string) *Problem {
	if id == "" {
		return Invalid("%s is required", field)
	}
	if len(id) > MaxIDLength {
		return Invalid("%s is %d characters; the limit is %d", field, len(id), MaxIDLength)
	}
	for i := range len(id) {
		c := id[i]
		alphanumeric := c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9'
		if !alphanumeric && (i == 0 || strings.IndexByte("._:@~-", c) < 0) {
			return Invalid("%s %q must start with a letter or digit "+
				"and use only A-Z a-z 0-9 . _ : @ ~ -", field, id)
		}
	}
	return nil
}

// CheckKey refuses a malformed key, ref or code. The message calls it field.
func CheckKey(field, key string) *Problem {
	if key == "" {
		return Invalid("%s is required", field)
	}
	if len(key) > MaxKeyLength {
		return Invalid("%s is %d characters; the limit is %d", field, len(key), MaxKeyLength)
	}
	for i := range len(key) {
		if key[i] < ' ' || key[i] > '~' {
			return Invalid("%s %q must be printable ASCII", field, key)
		}
	}
	if key[0] == ' ' || key[len(key)-1] == ' ' {
		return Invalid("%s %q must not start or end with a space", field, key)
	}
	return nil
}

// Unquote drops the double quotes that the Idempotency-Key header may carry.
func Unquote(key string) string {
	if len(key) >= 2 && key[0] == '"' && key[len(key)-1] == '"' {
		return key[1 : len(key)-1]
	}
	return key
}

// CheckRange refuses a number outside least to MaxAmount.
func CheckRange(field string, value, least int64) *Problem {
	if value < least || value > MaxAmount {
		return Invalid("%s must be an integer from %d to %d, not %d", field, least, MaxAmount, value)
	}
	return nil
}
