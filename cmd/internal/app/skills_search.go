package app

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math"

	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

// HitRow is a skill that a search found.
type HitRow struct {
	Name       string             `json:"name"`
	Score      float64            `json:"score"`
	Recalled   bool               `json:"recalled"`
	LinkedFrom string             `json:"linked_from,omitempty"`
	Words      map[string]float64 `json:"words,omitempty"`
}

// SearchResult has the hits for one request, best first.
type SearchResult struct {
	Hits []HitRow `json:"hits"`
	// Error stands for a line that couldn't be read, so that output and input stay in step.
	Error string `json:"error,omitempty"`
}

// RequestLine is a line of the input of search and teach.
type RequestLine struct {
	Skill string  `json:"skill"`
	Text  *string `json:"text"`
}

// SearchSkills ranks the team's skills for a request, as a turn does.
var SearchSkills = Operation[skills.Query, SearchResult]{"skills.search", func(a *app, ctx context.Context, query skills.Query) (SearchResult, error) {
	query, err := a.withMeaning(ctx, query)
	if err != nil {
		return SearchResult{}, err
	}
	return storage.Read(a.db, func(tx *storage.Tx) SearchResult {
		result := SearchResult{Hits: []HitRow{}}
		for _, hit := range a.library.Search(tx, access.Within(access.Team), query) {
			for word, share := range hit.Words {
				hit.Words[word] = round(share)
			}
			result.Hits = append(result.Hits, HitRow{Name: hit.Name, Score: round(hit.Score), Recalled: hit.Recalled, LinkedFrom: hit.LinkedFrom, Words: hit.Words})
		}
		return result
	})
}}

func round(score float64) float64 { return math.Round(score*1e4) / 1e4 }

// TeachSkill makes a request find a skill, as a 👍 does.
var TeachSkill = Operation[RequestLine, None]{"skills.teach", func(a *app, _ context.Context, line RequestLine) (None, error) {
	return None{}, a.db.Update(func(tx *storage.Tx) error {
		doc, err := a.library.Find(tx, operator.Audience, line.Skill)
		if err != nil {
			return err
		}
		key := fmt.Sprintf("taught %x", sha256.Sum256([]byte(*line.Text)))
		return a.library.Teach(tx, operator, doc.ID, skills.Example{Key: key, Request: *line.Text, Scope: doc.Scope})
	})
}}
