package storage

import (
	"cmp"
	"os"
	"reflect"
	"slices"
)

// A stretch is a part of the memory map, by its addresses.
type stretch struct{ start, end uintptr }

// Retain spares a part of a blob from [Tx.ReleasePages], since the next reader will need it too.
func (tx *Tx) Retain(part []byte) {
	start := reflect.ValueOf(part).Pointer()
	tx.retained = append(tx.retained, stretch{start, start + uintptr(len(part))})
}

// ReleasePages is for work that reads far and wide. Each page that was read
// counts towards the process's memory until then. It does nothing in a write.
func (tx *Tx) ReleasePages() {
	if tx.bolt.Writable() { // a snapshot keeps the map from moving
		return
	}
	page, next := uintptr(os.Getpagesize()), tx.bolt.DB().Info().Data
	end := next + uintptr(tx.bolt.Size())
	slices.SortFunc(tx.retained, func(a, b stretch) int { return cmp.Compare(a.start, b.start) })
	for _, kept := range append(tx.retained, stretch{end, end}) {
		if kept.start > end { // bbolt has copied it out of the map
			continue
		}
		if gapEnd := kept.start / page * page; gapEnd > next {
			release(next, int64(gapEnd-next))
		}
		next = max(next, (kept.end+page-1)/page*page)
	}
}
