package vectors

import (
	_ "embed"
	"strings"

	"azubi/storage"
)

// Each model has its own idea of how close unrelated texts are. Decoys show it: they are embedded
// like everything else, and no team has documents like them. The file has small talk, a blank line,
// and then topics. They don't change within a storage format.
//
//go:embed decoys.txt
var decoyFile string

const smallTalk, topics = 0, 1 // the decoys' ids

func decoyTexts() (texts []Text) {
	for id, group := range strings.Split(strings.TrimSpace(decoyFile), "\n\n") {
		for line := range strings.SplitSeq(group, "\n") {
			texts = append(texts, Text{uint64(id), line})
		}
	}
	return texts
}

func (s Store) decoys(tx *storage.Tx, id uint64) []entry {
	return s.Shelf("decoys").One(id).entries(tx)
}

// centre is about where a model's vectors lie on average. A sketch says how a vector differs from that.
func (s Store) centre(tx *storage.Tx) []float32 {
	all := s.decoys(tx, topics)
	if len(all) == 0 {
		return nil
	}
	centre := make([]float32, len(all[0].code))
	for _, e := range all {
		for i, code := range e.code {
			centre[i] += e.scale * float32(int8(code)) / float32(len(all))
		}
	}
	return centre
}
