package ledger

import "slices"

const (
	// MaxAppliesTo bounds the values of an AppliesTo.
	MaxAppliesTo = 16
	// MaxAppliesToBytes bounds the UTF-8 bytes of its name and values, which its account's row holds.
	MaxAppliesToBytes = 1 << 10
)

// AppliesTo restricts a grant to the operations whose metadata has one name, with any of up to 16 values.
type AppliesTo map[string][]string

// Check refuses a restriction that is not one name with its values, or that no metadata could meet.
func (a AppliesTo) Check() *Problem {
	if len(a) != 1 {
		return Invalid(`applies_to must have one name, as in {"model": ["large"]}, not %d`, len(a))
	}
	for name, values := range a {
		size := len(name)
		for _, value := range values {
			size += len(value)
			if !Storable(name) || !Storable(value) {
				return Invalid("applies_to %.40q contains NUL or invalid UTF-8", name)
			}
		}
		switch {
		case len(values) == 0 || len(values) > MaxAppliesTo:
			return Invalid("applies_to %.40q must have 1 to %d values, not %d", name, MaxAppliesTo, len(values))
		case name == "" || slices.Contains(values, ""):
			return Invalid("applies_to must have no empty name or value")
		case size > MaxAppliesToBytes:
			return Invalid("applies_to is %d bytes; the limit is %d", size, MaxAppliesToBytes)
		}
	}
	return nil
}
