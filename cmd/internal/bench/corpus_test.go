// Package bench measures speed and memory with real skills: recall beside bleve, and the built binary under load.
package bench

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

var admin = access.Actor{ID: "bench:admin", Role: access.Admin, Scope: access.Team, Audience: access.Within(access.Team)}

type skill struct{ name, description, body string }

func openDB(b *testing.B) *storage.DB {
	db, err := storage.Open(filepath.Join(b.TempDir(), "azubi.db"), storage.Options{})
	require.NoError(b, err)
	b.Cleanup(func() { require.NoError(b, db.Close()) })
	return db
}

// originals reads the skills below the folder in AZUBI_BENCH_SKILLS, in a fixed random order.
func originals(b *testing.B) (all []skill) {
	dir := os.Getenv("AZUBI_BENCH_SKILLS")
	require.NotEmpty(b, dir, "set AZUBI_BENCH_SKILLS to a folder of real skills")
	var library skills.Library
	require.NoError(b, openDB(b).View(func(tx *storage.Tx) error {
		return fs.WalkDir(os.DirFS(dir), ".", func(file string, _ fs.DirEntry, err error) error {
			if err != nil || path.Base(file) != skills.FileName {
				return err
			}
			data, err := os.ReadFile(filepath.Join(dir, file))
			if edit, refusal := library.DraftOf(tx, admin, skills.FileName, data); refusal == nil {
				all = append(all, skill{path.Base(path.Dir(file)), edit.Content.Description, edit.Content.Body})
			}
			return err
		})
	}))
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all
}

// grow repeats the originals until there are enough. In a copy, one word in
// twenty is changed, so that the vocabulary grows as well.
func grow(originals []skill, count int) (all []skill) {
	random := rand.New(rand.NewPCG(2, 2))
	for i := range count {
		s, round := originals[i%len(originals)], i/len(originals)
		words := strings.Split(s.body, " ")
		for j := range words {
			if round > 0 && random.IntN(20) == 0 {
				words[j] += string(rune('a' + round%26))
			}
		}
		all = append(all, skill{fmt.Sprintf("c%d/%s", i/500, s.name), s.description, strings.Join(words, " ")})
	}
	return all
}

func fill(b *testing.B, all []skill) *storage.DB { return addSkills(b, openDB(b), all) }

func addSkills(b *testing.B, db *storage.DB, all []skill) *storage.DB {
	for batch := range slices.Chunk(all, 100) {
		change := skills.Change{Scope: access.Team, Author: admin.ID}
		for _, s := range batch {
			change.Edits = append(change.Edits, skills.Edit{Op: skills.Create, Name: s.name, Content: skills.Content{Description: s.description, Body: s.body}})
		}
		apply(b, db, change)
	}
	return db
}

func apply(b *testing.B, db *storage.DB, change skills.Change) {
	require.NoError(b, db.Update(func(tx *storage.Tx) error {
		_, err := new(skills.Library).Apply(tx, admin, change)
		return err
	}))
}

// requests are 1,000 passages of the skills: nine in ten have 5 to 30 words, the rest 300.
func requests(originals []skill) (all []string) {
	random := rand.New(rand.NewPCG(3, 3))
	for i := range 1000 {
		s, length := originals[i%len(originals)], 5+random.IntN(26)
		if i%10 == 0 {
			length = 300
		}
		words := strings.Fields(s.description + " " + s.body)
		all = append(all, strings.Join(words[:min(len(words), length)], " "))
	}
	return all
}
