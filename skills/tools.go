package skills

import (
	"regexp"
	"strings"

	"github.com/cespare/xxhash/v2"

	"azubi/skills/internal/bm25"
	"azubi/storage"
)

type indexedTool struct {
	Name string `json:"name"`
	Hash string `json:"hash"`
}

const (
	toolIndex bm25.Partition             = "tools"
	tools     storage.Table[indexedTool] = "index.tools" // by the hash of the name
)

// ServerSkill is the name of the skill that says how to use a tool server. It comes with that server's tools.
func ServerSkill(server string) string { return "tools/" + strings.ToLower(server) }

// IndexTools lets recall find exactly these tools, which are descriptions by name.
func (*Library) IndexTools(tx *storage.Tx, described map[string]string) {
	for key, known := range tools.Scan(tx, "") {
		if _, kept := described[known.Name]; !kept {
			tools.Delete(tx, key)
			toolIndex.Remove(tx, xxhash.Sum64String(known.Name))
		}
	}
	for name, description := range described {
		id, entry := xxhash.Sum64String(name), indexedTool{Name: name, Hash: hash([]byte(description))}
		if known, _ := tools.Get(tx, storage.Ordinal(id)); known != entry {
			tools.Put(tx, storage.Ordinal(id), entry)
			toolIndex.Put(tx, id, bm25.Text{bm25.Name: wordBreak.ReplaceAllString(name, "$1 $2"), bm25.Description: description})
		}
	}
}

var wordBreak = regexp.MustCompile(`([a-z])([A-Z])`)

// SearchTools returns the names of the tools that match best.
func (*Library) SearchTools(tx *storage.Tx, query Query) (names []string) {
	for _, hit := range bm25.Search(tx, bm25.Query{Text: query.Text, Context: query.Context, Partitions: []bm25.Partition{toolIndex}, Limit: query.Limit}) {
		tool, _ := tools.Get(tx, storage.Ordinal(hit.ID))
		names = append(names, tool.Name)
	}
	return names
}
