package slackdouble

import (
	"encoding/json"
	"slices"
	"strings"
)

// Block is a block or any element inside one.
type Block struct {
	Type           string
	Text           json.RawMessage // a string, or a text object
	URL            string
	Value          string
	ID             string `json:"block_id"`
	ActionID       string `json:"action_id"`
	Elements       []Block
	Rows           [][]Block
	Label, Element *Block
	Positive       *Block `json:"positive_button"`
	Negative       *Block `json:"negative_button"`
}

// Parts returns what a block contains.
func (b Block) Parts() []Block {
	var inner Block
	if json.Unmarshal(b.Text, &inner) == nil && inner.Type != "" {
		return []Block{inner}
	}
	if b.Label != nil {
		return []Block{*b.Label}
	}
	return append(slices.Concat(b.Rows...), b.Elements...)
}

// Words is the text that a block shows.
func (b Block) Words() (words string) {
	_ = json.Unmarshal(b.Text, &words)
	for _, part := range b.Parts() {
		if words += part.Words(); strings.HasPrefix(part.Type, "rich_text") {
			words = strings.TrimSuffix(words, "\n") + "\n"
		}
	}
	return words
}
