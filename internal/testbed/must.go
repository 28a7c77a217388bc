package testbed

import "testing"

// Must ends the test if err is not nil.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// MustGet returns the value of a call that must succeed, and panics if it failed. It is for use
// inside an expression, where Go allows no argument beside a call's two results.
func MustGet[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
