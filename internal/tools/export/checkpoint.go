package export

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// tailBytes is enough of the last line to hold its version and its time, or its key.
const tailBytes = 256

// checkpoint is the contents of a cursor file: how far an export of the feed has come.
type checkpoint struct {
	Next   string `json:"next"`
	Prefix string `json:"prefix"`
	JSON   bool   `json:"json"`
	// Size is that of the output at this point, if the output is a file.
	Size int64 `json:"size"`
	// Tail is how that file ends, by which a later run knows it again.
	Tail []byte `json:"tail"`
}

// loadCheckpoint reads the cursor file. Without one it gives the start that the options name.
func loadCheckpoint(options FeedOptions) (at checkpoint, resumed bool, err error) {
	file := options.CursorFile
	text, err := os.ReadFile(file)
	if file == "" || errors.Is(err, fs.ErrNotExist) {
		return checkpoint{Next: options.After, Prefix: options.Prefix, JSON: options.JSON}, false, nil
	}
	if err != nil {
		return at, false, err
	}
	if err := json.Unmarshal(text, &at); err != nil || at.Next == "" {
		return at, false, fmt.Errorf("%s is not a file that --cursor wrote", file)
	}
	if at.Prefix != options.Prefix || at.JSON != options.JSON {
		return at, false, fmt.Errorf("%s is of an export with --prefix=%q and --json=%t; "+
			"give the same, or another file", file, at.Prefix, at.JSON)
	}
	return at, true, nil
}

// save replaces the cursor file, if there is one, after the given lines have been written. It
// makes the output durable first, so that a crash can repeat a page but never lose one.
func (at *checkpoint) save(file string, lines []byte, outputIsFile bool) error {
	if file == "" {
		return nil
	}
	if outputIsFile && len(lines) > 0 {
		size, err := os.Stdout.Seek(0, io.SeekCurrent)
		if err != nil {
			return err
		}
		if err := os.Stdout.Sync(); err != nil {
			return err
		}
		at.Size = size
		at.Tail = bytes.Clone(lines[max(0, len(lines)-tailBytes):])
	}

	draft, err := os.Create(file + ".new")
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(draft).Encode(at), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), file)
}

// dropUnfinished cuts from the output what a killed export wrote after its last checkpoint. It
// leaves alone a file that is not the one which that export wrote.
func (at *checkpoint) dropUnfinished(outputSize int64) error {
	if outputSize <= at.Size || len(at.Tail) == 0 {
		return nil
	}
	// Standard output is open only for writing.
	output, err := os.Open("/dev/stdout")
	if err != nil {
		return fmt.Errorf("the output is longer than the cursor's file says, and cannot be read to see why: %w", err)
	}
	defer output.Close()
	tail := make([]byte, len(at.Tail))
	if _, err := output.ReadAt(tail, at.Size-int64(len(tail))); err != nil {
		return err
	}
	if !bytes.Equal(tail, at.Tail) {
		return nil
	}
	return os.Stdout.Truncate(at.Size)
}
