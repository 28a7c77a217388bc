// Package disk makes the files of the operator's commands survive a loss of power.
package disk

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
)

// Publish gives a finished file its name. After a crash it is there whole, or not at all.
func Publish(unfinished, path string) error {
	if err := flush(unfinished, os.O_RDWR); err != nil {
		return err
	}
	if err := os.Rename(unfinished, path); err != nil {
		return err
	}
	return flushName(path)
}

// Keep flushes a file that is there already, and its name.
func Keep(path string) error {
	if err := flush(path, os.O_RDONLY); err != nil {
		return err
	}
	return flushName(path)
}

func flushName(path string) error {
	if runtime.GOOS == "windows" {
		// Windows cannot flush a folder.
		return nil
	}
	return flush(filepath.Dir(path), os.O_RDONLY)
}

func flush(path string, mode int) error {
	file, err := os.OpenFile(path, mode, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
