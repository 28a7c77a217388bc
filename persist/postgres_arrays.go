package persist

import (
	"context"
	"encoding/binary"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

// encodeArraysDirectly is a connection's AfterConnect. pgx puts each element of an array in an
// interface of its own, which was a fifth of the service's time for a commit over many accounts.
func encodeArraysDirectly(_ context.Context, conn *pgx.Conn) error {
	const microsecondsTo2000 = 946_684_800_000_000
	types := conn.TypeMap()
	direct(types, pgtype.Int8ArrayOID, pgtype.Int8OID, appendInteger)
	direct(types, pgtype.TextArrayOID, pgtype.TextOID, func(b []byte, text string) []byte {
		return append(binary.BigEndian.AppendUint32(b, uint32(len(text))), text...)
	})
	direct(types, pgtype.TimestamptzArrayOID, pgtype.TimestamptzOID, func(b []byte, t *time.Time) []byte {
		if t == nil {
			return append(b, 0xff, 0xff, 0xff, 0xff)
		}
		return appendInteger(b, t.UnixMicro()-microsecondsTo2000)
	})
	return nil
}

func appendInteger(b []byte, n int64) []byte {
	return binary.BigEndian.AppendUint64(append(b, 0, 0, 0, 8), uint64(n))
}

func direct[T any](types *pgtype.Map, array, element uint32, write func([]byte, T) []byte) {
	usual, _ := types.TypeForOID(array)
	types.RegisterType(&pgtype.Type{Name: usual.Name, OID: array, Codec: &arrayCodec[T]{usual.Codec, element, write}})
}

// arrayCodec writes a []T in the binary format, and leaves all else to pgx.
type arrayCodec[T any] struct {
	pgtype.Codec
	element uint32
	// write adds an element's length and its bytes.
	write func([]byte, T) []byte
}

func (c *arrayCodec[T]) PlanEncode(types *pgtype.Map, oid uint32, format int16, value any) pgtype.EncodePlan {
	if _, ours := value.([]T); ours && format == pgtype.BinaryFormatCode {
		return c
	}
	return c.Codec.PlanEncode(types, oid, format, value)
}

func (c *arrayCodec[T]) Encode(value any, b []byte) ([]byte, error) {
	items := value.([]T)
	b = slices.Grow(b, 20+12*len(items))
	// One dimension, a flag for nulls that the server works out for itself, the type, the length and the first index.
	for _, n := range [...]uint32{1, 0, c.element, uint32(len(items)), 1} {
		b = binary.BigEndian.AppendUint32(b, n)
	}
	for _, item := range items {
		b = c.write(b, item)
	}
	return b, nil
}
