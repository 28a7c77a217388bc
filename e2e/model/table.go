package model

import "hash/maphash"

var seed = maphash.MakeSeed()

// table is a map that is copied by assignment. Copies share their links, which
// never change: a new value goes in front of the old one.
type table[V any] [64]*link[row[V]]

type link[V any] struct {
	value V
	next  *link[V]
}

type name struct{ account, key string }

type row[V any] struct {
	name
	value V
}

func (t *table[V]) bucket(n name) **link[row[V]] {
	return &t[maphash.Comparable(seed, n)%uint64(len(t))]
}

func (t *table[V]) get(account, key string) (value V, found bool) {
	n := name{account, key}
	for l := *t.bucket(n); l != nil; l = l.next {
		if l.value.name == n {
			return l.value.value, true
		}
	}
	return value, false
}

func (t *table[V]) has(account, key string) bool {
	_, found := t.get(account, key)
	return found
}

func (t *table[V]) put(account, key string, value V) {
	n := name{account, key}
	head := t.bucket(n)
	*head = &link[row[V]]{value: row[V]{n, value}, next: *head}
}
