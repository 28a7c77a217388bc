package history

import (
	"context"
	"errors"
	"testing"

	"github.com/hotledger/hotledger/internal/testbed"
)

func TestARunLargerThanThePoolIsLoadedAlone(t *testing.T) {
	loader := NewLoader(nil)
	ended, cancel := context.WithCancel(t.Context())
	nothing := func() error { return nil }
	testbed.Must(t, loader.WithMemory(t.Context(), 3*poolBytes, func() error {
		waited := make(chan error)
		go func() { waited <- loader.WithMemory(ended, 1, nothing) }()
		if loader.pool.TryAcquire(1) {
			t.Error("the pool has room beside it")
		}
		cancel()
		if err := <-waited; !errors.Is(err, errNoMemory) {
			t.Errorf("a read that gave up waiting got %v", err)
		}
		return nil
	}))
	testbed.Must(t, loader.WithMemory(t.Context(), poolBytes, nothing))
}
