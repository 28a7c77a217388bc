package sheet

import (
	"context"
	"io"
	"os"
)

// WithSeekable gives use a source that it can go through more than once. A pipe is first copied
// to a temporary file.
func WithSeekable(ctx context.Context, source *os.File, use func(io.ReadSeeker) error) error {
	if info, err := source.Stat(); err == nil && info.Mode().IsRegular() {
		return use(source)
	}
	copied, err := os.CreateTemp("", "hotledger-input-")
	if err != nil {
		return err
	}
	defer os.Remove(copied.Name())
	defer copied.Close()

	// A read of standard input cannot be cancelled, so an interrupt leaves this goroutine behind.
	done := make(chan error, 1)
	go func() {
		_, err := io.Copy(copied, struct{ io.Reader }{source})
		done <- err
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-done:
		if err != nil {
			return err
		}
		return use(copied)
	}
}
