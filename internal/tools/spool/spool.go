// Package spool holds lists that may be too long for memory, and groups their items by key.
package spool

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"hash/crc32"
	"io"
	"os"
)

const (
	// inMemory is about how many items of a list are in memory at once.
	inMemory = 25_000
	// maxBuckets stays within a small limit on open files.
	maxBuckets = 900
)

// List is a list that moves to a temporary file when it grows long. Only the exported fields of
// its items are kept.
type List[T any] struct {
	count int64
	// recent holds the items that follow those in the file. They move there when room is reached.
	recent  []T
	room    int
	file    *os.File
	encoder *gob.Encoder
}

// New returns an empty list, which the caller must close.
func New[T any]() *List[T] { return &List[T]{room: inMemory} }

// Add appends an item.
func (l *List[T]) Add(item T) error {
	l.count++
	l.recent = append(l.recent, item)
	if len(l.recent) < l.room {
		return nil
	}
	if l.file == nil {
		file, err := os.CreateTemp("", "hotledger-spool-")
		if err != nil {
			return err
		}
		l.file = file
		l.encoder = gob.NewEncoder(file)
	}
	err := l.encoder.Encode(l.recent)
	l.recent = l.recent[:0]
	return err
}

// Each visits the items in the order in which they were added.
func (l *List[T]) Each(ctx context.Context, visit func(T) error) error {
	if l.file != nil {
		// Reading by offset leaves the file's own position for later writes.
		decoder := gob.NewDecoder(bufio.NewReader(io.NewSectionReader(l.file, 0, 1<<62)))
		for {
			var items []T
			err := decoder.Decode(&items)
			if errors.Is(err, io.EOF) {
				break
			}
			if err != nil {
				return err
			}
			if err := visitAll(ctx, items, visit); err != nil {
				return err
			}
		}
	}
	return visitAll(ctx, l.recent, visit)
}

func visitAll[T any](ctx context.Context, items []T, visit func(T) error) error {
	for _, item := range items {
		if err := visit(item); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// EachGroup visits the items of each key together, in their order. An item whose key is empty is
// a group of its own.
func (l *List[T]) EachGroup(ctx context.Context, key func(T) string, visit func([]T) error) error {
	count := min(l.count/inMemory+1, maxBuckets)
	if count == 1 {
		return l.groupInMemory(ctx, key, visit)
	}

	// A hash of the key deals the items into buckets, each of which fits in memory.
	buckets := make([]List[T], count)
	for i := range buckets {
		buckets[i].room = inMemory / int(count)
		defer buckets[i].Close()
	}
	err := l.Each(ctx, func(item T) error {
		k := key(item)
		if k == "" {
			return visit([]T{item})
		}
		return buckets[crc32.ChecksumIEEE([]byte(k))%uint32(count)].Add(item)
	})
	if err != nil {
		return err
	}
	for i := range buckets {
		if err := buckets[i].groupInMemory(ctx, key, visit); err != nil {
			return err
		}
	}
	return nil
}

func (l *List[T]) groupInMemory(ctx context.Context, key func(T) string, visit func([]T) error) error {
	var groups [][]T
	indexOf := map[string]int{}
	err := l.Each(ctx, func(item T) error {
		k := key(item)
		i, seen := indexOf[k]
		if !seen || k == "" {
			i = len(groups)
			indexOf[k] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], item)
		return nil
	})
	if err != nil {
		return err
	}
	return visitAll(ctx, groups, visit)
}

// Close removes the list's file.
func (l *List[T]) Close() {
	if l.file != nil {
		_ = l.file.Close()
		_ = os.Remove(l.file.Name())
	}
}
