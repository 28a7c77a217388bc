package files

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
	// pileItems is about how many items of a pile are in memory at once.
	pileItems = 25_000
	// maxBuckets stays within a small limit on open files.
	maxBuckets = 900
)

// pile is a list that moves to a temporary file when it grows long.
type pile[T any] struct {
	count int64
	// recent follows what is in the file, and moves there when it has room items.
	recent  []T
	room    int
	file    *os.File
	encoder *gob.Encoder
}

func newPile[T any]() *pile[T] { return &pile[T]{room: pileItems} }

func (p *pile[T]) add(item T) (err error) {
	p.count++
	if p.recent = append(p.recent, item); len(p.recent) < p.room {
		return nil
	}
	if p.file == nil {
		if p.file, err = os.CreateTemp("", "hotledger-pile-"); err != nil {
			return err
		}
		p.encoder = gob.NewEncoder(p.file)
	}
	err = p.encoder.Encode(p.recent)
	p.recent = p.recent[:0]
	return err
}

// each visits the items in the order in which they were added.
func (p *pile[T]) each(ctx context.Context, visit func(T) error) error {
	visitAll := func(items []T) error {
		for _, item := range items {
			if err := visit(item); err != nil {
				return err
			}
		}
		return ctx.Err()
	}
	if p.file != nil {
		// Reading by offset leaves the file's own position for later writes.
		decoder := gob.NewDecoder(bufio.NewReader(io.NewSectionReader(p.file, 0, 1<<62)))
		for {
			var items []T
			if err := decoder.Decode(&items); errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return err
			}
			if err := visitAll(items); err != nil {
				return err
			}
		}
	}
	return visitAll(p.recent)
}

// eachGroup visits the items of each key together. An item whose key is empty
// is a group of its own.
func (p *pile[T]) eachGroup(ctx context.Context, key func(T) string, visit func([]T) error) error {
	count := min(p.count/pileItems+1, maxBuckets)
	if count == 1 {
		return p.groupInMemory(ctx, key, visit)
	}
	buckets := make([]pile[T], count)
	for i := range buckets {
		buckets[i].room = pileItems / int(count)
		defer buckets[i].close()
	}
	err := p.each(ctx, func(item T) error {
		if k := key(item); k != "" {
			return buckets[crc32.ChecksumIEEE([]byte(k))%uint32(count)].add(item)
		}
		return visit([]T{item})
	})
	for i := 0; i < len(buckets) && err == nil; i++ {
		err = buckets[i].groupInMemory(ctx, key, visit)
	}
	return err
}

func (p *pile[T]) groupInMemory(ctx context.Context, key func(T) string, visit func([]T) error) error {
	var groups [][]T
	places := map[string]int{}
	err := p.each(ctx, func(item T) error {
		k := key(item)
		place, met := places[k]
		if !met || k == "" {
			place, groups = len(groups), append(groups, nil)
			places[k] = place
		}
		groups[place] = append(groups[place], item)
		return nil
	})
	for i := 0; i < len(groups) && err == nil; i++ {
		err = visit(groups[i])
	}
	return err
}

func (p *pile[T]) close() {
	if p.file != nil {
		_ = p.file.Close()
		_ = os.Remove(p.file.Name())
	}
}
