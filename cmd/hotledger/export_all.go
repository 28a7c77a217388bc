package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/hotledger/hotledger/client"
	"github.com/hotledger/hotledger/internal/files"
	"github.com/hotledger/hotledger/ledger"
)

// feedFlags are those of an export of the whole ledger.
type feedFlags struct {
	All    bool   `env:"-" help:"Write every entry of the ledger once, with amounts in minor units."`
	Prefix string `env:"-" help:"With --all: only accounts whose ids start with this."`
	JSON   bool   `env:"-" help:"With --all: write a line of JSON for each entry, and not CSV."`
	Follow bool   `env:"-" help:"With --all: wait for new entries, until interrupted."`
	After  string `env:"-" placeholder:"CURSOR" help:"With --all: start after this cursor of the feed, or at its end with now."`
	Cursor string `env:"-" placeholder:"FILE" help:"With --all: keep the place in this file, and resume from it. Append the output with >>."`
}

// place is the contents of a --cursor file.
type place struct {
	Next   string `json:"next"`
	Prefix string `json:"prefix"`
	JSON   bool   `json:"json"`
	// Size is that of the output at this place, if it is a file. Tail is how it ends, by which it is known again.
	Size int64  `json:"size"`
	Tail []byte `json:"tail"`
}

func (f *feedFlags) export(ctx context.Context, service *client.Client) error {
	at, resumed, err := f.readPlace()
	if err != nil {
		return err
	}
	info, err := os.Stdout.Stat()
	if err != nil {
		return err
	}
	toFile := info.Mode().IsRegular()
	if resumed && toFile {
		if err := at.dropUnfinished(info.Size()); err != nil {
			return err
		}
	}
	continues := resumed || toFile && f.After != ""
	options := files.FeedOptions{JSON: f.JSON, Titles: toFile && info.Size() == 0 || !continues}
	if options.Prefix, options.After = f.Prefix, at.Next; f.Follow {
		options.Wait = ledger.MaxFeedWait
	}
	err = files.ExportAll(ctx, service, options, func(lines []byte, next string) error {
		if _, err := os.Stdout.Write(lines); err != nil || len(lines) == 0 && next == at.Next {
			return err
		}
		at.Next = next
		return f.writePlace(&at, lines, toFile)
	})
	if f.Follow && ctx.Err() != nil && errors.Is(err, context.Canceled) {
		err = nil
	}
	if f.Cursor == "" && at.Next != f.After {
		warn("to go on from here, add --after " + at.Next)
	}
	return err
}

func (f *feedFlags) readPlace() (at place, resumed bool, err error) {
	text, err := os.ReadFile(f.Cursor)
	switch {
	case f.Cursor == "" || errors.Is(err, fs.ErrNotExist):
		return place{Next: f.After, Prefix: f.Prefix, JSON: f.JSON}, false, nil
	case err != nil:
		return at, false, err
	case json.Unmarshal(text, &at) != nil || at.Next == "":
		return at, false, fmt.Errorf("%s is not a file that --cursor wrote", f.Cursor)
	case at.Prefix != f.Prefix || at.JSON != f.JSON:
		return at, false, fmt.Errorf("%s is of an export with --prefix=%q and --json=%t; give the same, or another file", f.Cursor, at.Prefix, at.JSON)
	default:
		return at, true, nil
	}
}

// tailBytes of the last line have its version and its time, or its key.
const tailBytes = 256

// writePlace makes the output durable first, so that a crash can repeat a page but never lose one.
func (f *feedFlags) writePlace(at *place, lines []byte, toFile bool) error {
	if f.Cursor == "" {
		return nil
	}
	if toFile && len(lines) > 0 {
		size, err := os.Stdout.Seek(0, io.SeekCurrent)
		if err = errors.Join(err, os.Stdout.Sync()); err != nil {
			return err
		}
		at.Size, at.Tail = size, append(at.Tail[:0], lines[max(0, len(lines)-tailBytes):]...)
	}
	// Text, numbers and bytes always encode.
	text, _ := json.Marshal(at)
	draft, err := os.Create(f.Cursor + ".new")
	if err != nil {
		return err
	}
	_, err = draft.Write(append(text, '\n'))
	if err = errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), f.Cursor)
}

// dropUnfinished cuts from the output what a killed export wrote after its last place.
// It leaves alone a file that is not the one which that export wrote.
func (at *place) dropUnfinished(size int64) error {
	if size <= at.Size || len(at.Tail) == 0 {
		return nil
	}
	// Standard output is open only for writing.
	output, err := os.Open("/dev/stdout")
	if err != nil {
		return fmt.Errorf("the output is longer than the cursor's file says, and cannot be read to see why: %w", err)
	}
	defer output.Close()
	tail := make([]byte, len(at.Tail))
	if _, err := output.ReadAt(tail, at.Size-int64(len(tail))); err != nil || string(tail) != string(at.Tail) {
		return err
	}
	return os.Stdout.Truncate(at.Size)
}
