package persist

import (
	"context"
	"encoding/binary"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

// A commit sends about thirty array elements for each account that it changes. pgx boxes each element,
// and grows its buffer a little at a time. This file writes each array in one pass, which makes batches over
// many accounts about a tenth faster.

// useArrayWriters is a connection's AfterConnect.
func useArrayWriters(_ context.Context, conn *pgx.Conn) error {
	types := conn.TypeMap()
	register(types, pgtype.Int8ArrayOID, arrayWriter[int64]{
		elementOID: pgtype.Int8OID,
		size:       func(int64) int { return integerSize },
		write:      appendInteger,
	})
	register(types, pgtype.TextArrayOID, arrayWriter[string]{
		elementOID: pgtype.TextOID,
		size:       func(text string) int { return len(text) },
		write:      func(b []byte, text string) []byte { return append(b, text...) },
	})
	register(types, pgtype.TimestamptzArrayOID, arrayWriter[*time.Time]{
		elementOID: pgtype.TimestamptzOID,
		size:       sizeOfTime,
		write:      appendTime,
	})
	return nil
}

const (
	integerSize = 8
	// nullSize stands in place of the size of an element that is NULL.
	nullSize = -1
)

func appendInteger(b []byte, n int64) []byte { return binary.BigEndian.AppendUint64(b, uint64(n)) }

func sizeOfTime(t *time.Time) int {
	if t == nil {
		return nullSize
	}
	return integerSize
}

// postgresEpoch is the time from which Postgres counts microseconds.
var postgresEpoch = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC).UnixMicro()

func appendTime(b []byte, t *time.Time) []byte { return appendInteger(b, t.UnixMicro()-postgresEpoch) }

// arrayWriter is a codec that writes a []T in Postgres's binary format. It leaves all else to pgx's own.
type arrayWriter[T any] struct {
	pgtype.Codec
	elementOID uint32
	size       func(T) int
	write      func([]byte, T) []byte
}

func register[T any](types *pgtype.Map, arrayOID uint32, writer arrayWriter[T]) {
	builtIn, _ := types.TypeForOID(arrayOID)
	writer.Codec = builtIn.Codec
	types.RegisterType(&pgtype.Type{Name: builtIn.Name, OID: arrayOID, Codec: &writer})
}

func (w *arrayWriter[T]) PlanEncode(types *pgtype.Map, oid uint32, format int16, value any) pgtype.EncodePlan {
	if _, isOurs := value.([]T); isOurs && format == pgtype.BinaryFormatCode {
		return w
	}
	return w.Codec.PlanEncode(types, oid, format, value)
}

func (w *arrayWriter[T]) Encode(value any, b []byte) ([]byte, error) {
	const dimensions, mayHaveNulls, firstIndex, wordSize = 1, 1, 1, 4
	elements := value.([]T)
	header := [...]uint32{dimensions, mayHaveNulls, w.elementOID, uint32(len(elements)), firstIndex}

	total := wordSize * len(header)
	for _, element := range elements {
		total += wordSize + max(0, w.size(element))
	}
	if total > cap(b)-len(b) {
		// More columns follow in the same buffer, so it is at least doubled.
		b = slices.Grow(b, max(total, len(b)))
	}

	for _, word := range header {
		b = binary.BigEndian.AppendUint32(b, word)
	}
	for _, element := range elements {
		size := w.size(element)
		b = binary.BigEndian.AppendUint32(b, uint32(size))
		if size != nullSize {
			b = w.write(b, element)
		}
	}
	return b, nil
}
