package dream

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

// reword stands in for a colleague who writes a skill again from memory: the
// sentences come in another order, and a third of the words are lost.
func reword(random *rand.Rand, text string) string {
	sentences := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(".,;\n#`", r) })
	random.Shuffle(len(sentences), func(i, j int) { sentences[i], sentences[j] = sentences[j], sentences[i] })
	return strings.Join(slices.DeleteFunc(strings.Fields(strings.Join(sentences, " . ")), func(string) bool { return random.IntN(3) == 0 }), " ")
}

// BenchmarkPlantedCopies counts how many of 20 reworded copies of the skills in
// AZUBI_BENCH_SKILLS are among the top 30 pairs, as the mean and the worst of five draws.
func BenchmarkPlantedCopies(b *testing.B) {
	const draws = 5
	var counts []int
	sum := 0
	for seed := range uint64(draws) {
		found := plantedFound(b, rand.New(rand.NewPCG(seed, 1)))
		counts, sum = append(counts, found), sum+found
	}
	b.ReportMetric(float64(sum)/draws, "found")
	b.ReportMetric(float64(slices.Min(counts)), "worst")
}

func plantedFound(b *testing.B, random *rand.Rand) (found int) {
	folder, library := os.Getenv("AZUBI_BENCH_SKILLS"), &skills.Library{}
	require.NotEmpty(b, folder, "set AZUBI_BENCH_SKILLS to a folder of real skills")
	admin := access.Actor{ID: "bench:admin", Role: access.Admin, Scope: access.Team, Audience: access.Within(access.Team)}
	db, err := storage.Open(filepath.Join(b.TempDir(), "db"), storage.Options{})
	require.NoError(b, err)
	defer func() { require.NoError(b, db.Close()) }()

	copyOf := map[string]skills.ID{}
	require.NoError(b, db.Update(func(tx *storage.Tx) error {
		require.NoError(b, fs.WalkDir(os.DirFS(folder), ".", func(file string, _ fs.DirEntry, err error) error {
			if err != nil || path.Base(file) != skills.FileName {
				return err
			}
			data, err := os.ReadFile(filepath.Join(folder, file))
			require.NoError(b, err)
			_, err = library.Import(tx, admin, skills.Bundle{Name: path.Dir(file), Markdown: data}, "")
			return err
		}))
		all := slices.Collect(library.Skills(tx, admin.Audience))
		change := skills.Change{Scope: access.Team, Author: admin.ID}
		for _, i := range random.Perm(len(all))[:20] {
			original, _ := library.Get(tx, admin.Audience, all[i].ID)
			description := reword(random, original.Description)
			words := slices.DeleteFunc(strings.Fields(description), func(word string) bool { return len(word) < 5 })
			name := fmt.Sprint("planted/", skills.Slug(strings.Join(words[:min(len(words), 2)], " ")), i)
			copyOf[name] = original.ID
			change.Edits = append(change.Edits, skills.Edit{Op: skills.Create, Name: name, Content: skills.Content{Description: description, Body: reword(random, original.Body)}})
		}
		_, err := library.Apply(tx, admin, change)
		return err
	}))
	surveys, err := storage.Read(db, (&night{Config: Config{DB: db, Library: library}}).survey)
	require.NoError(b, err)
	pairs, err := surveys[0].overlapping(b.Context())
	require.NoError(b, err)
	for _, p := range pairs[:30] {
		if copyOf[p.b.Name] == p.a.ID {
			found++
		}
	}
	return found
}
