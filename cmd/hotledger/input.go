package main

import (
	"context"
	"io"
	"os"
	"strings"

	"github.com/hotledger/hotledger/internal/tools/sheet"
)

// inputFlags name a file and say how to read it.
type inputFlags struct {
	File      string `arg:"" help:"The file, or - for standard input."`
	Decimal   string `enum:"auto,point,comma" default:"auto" help:"The decimal mark, where the file leaves it unclear: point or comma."`
	DateOrder string `enum:"auto,dmy,mdy,ymd" default:"auto" help:"How to read 03/04/2026, where the file leaves it unclear: dmy, mdy or ymd."`
	Encoding  string `default:"utf-8" help:"Encoding of a file with no byte-order mark, such as windows-1252 or gb18030."`
}

func (f *inputFlags) options(minorUnits bool, bar *progressBar) sheet.Options {
	return sheet.Options{
		MinorUnits: minorUnits,
		Decimal:    map[string]byte{"point": '.', "comma": ','}[f.Decimal],
		DateOrder:  strings.TrimPrefix(f.DateOrder, "auto"),
		Encoding:   f.Encoding,
		Progress:   bar.show,
		Note: func(note string) {
			bar.clear()
			warn(note)
		},
	}
}

// read gives use a file that it can go through more than once.
func (f *inputFlags) read(ctx context.Context, use func(io.ReadSeeker) error) error {
	if f.File == "-" {
		return sheet.WithSeekable(ctx, os.Stdin, use)
	}
	source, err := os.Open(f.File)
	if err != nil {
		return err
	}
	defer source.Close()
	return sheet.WithSeekable(ctx, source, use)
}
