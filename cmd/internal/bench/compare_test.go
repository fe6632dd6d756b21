package bench

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
	"azubi/storage/jobs"
)

// The benchmarks in this file measure the binary in AZUBI_BENCH_BINARY and, if
// there is one, that in AZUBI_BENCH_BASE. The two take turns in short rounds,
// so that whatever else the machine does falls on both alike.

// A side is one of the binaries, with what was measured of it.
type side struct {
	*installation
	// prefix starts the names of its figures.
	prefix        string
	session       *chat
	usual, during []time.Duration
}

func compare(b *testing.B, stored size) []*side {
	path := database(b, stored)
	sides := []*side{{installation: installBinary(b, os.Getenv("AZUBI_BENCH_BINARY"), path)}}
	if base := os.Getenv("AZUBI_BENCH_BASE"); base != "" {
		sides = append(sides, &side{installation: installBinary(b, base, path), prefix: "base-"})
	}
	b.ReportMetric(0, "ns/op") // which hides it
	return sides
}

// inTurns yields each side once a round, and lets another one begin the next.
func inTurns(sides []*side, rounds int) iter.Seq2[int, *side] {
	return func(yield func(int, *side) bool) {
		for round := range rounds {
			for i := range sides {
				if !yield(round, sides[(round+i)%len(sides)]) {
					return
				}
			}
		}
	}
}

// report gives a figure for each side, and the binary's as a multiple of the base's.
func report(b *testing.B, sides []*side, name, unit string, figure func(*side) float64) {
	for _, s := range sides {
		b.ReportMetric(figure(s), s.prefix+name+"-"+unit)
	}
	if len(sides) == 2 {
		b.ReportMetric(figure(sides[0])/figure(sides[1]), name+"-x-base")
	}
}

// warmUp keeps the first turns, which fill the caches, out of the figures. At a million
// runs each round needs it, since a side can lose its page cache while the other works.
func (s *side) warmUp(turns int) {
	for i := range turns {
		s.session.turn(i, "")
	}
}

// BenchmarkLatency is Azubi's own share of a turn, since the model answers at once.
func BenchmarkLatency(b *testing.B) {
	sides := compare(b, size{skills: 1000})
	for _, s := range sides {
		s.session = s.chat()
		defer s.session.end()
		s.warmUp(50)
	}
	for _, s := range inTurns(sides, 25) {
		s.usual = append(s.usual, s.session.paced(upTo(40))...)
	}
	report(b, sides, "p50", "ms", func(s *side) float64 { return percentile(s.usual, 50) })
	report(b, sides, "p99", "ms", func(s *side) float64 { return percentile(s.usual, 99) })
}

// BenchmarkDream finds the candidates among 10,000 skills. The figures are medians of three.
func BenchmarkDream(b *testing.B) {
	const rounds = 3
	sides := compare(b, large)
	seconds, peaks := map[*side][]float64{}, map[*side][]float64{}
	for _, s := range inTurns(sides, rounds) {
		var candidates bytes.Buffer
		dream, start := s.command("dream", "--dry-run"), time.Now()
		dream.Stdout, dream.Stderr = &candidates, os.Stderr
		require.NoError(b, dream.Start())
		peak := make(chan float64)
		go func() { peak <- peakMegabytes(dream.Process.Pid) }()
		require.NoError(b, dream.Wait())
		require.Contains(b, candidates.String(), "merge")
		seconds[s], peaks[s] = append(seconds[s], time.Since(start).Seconds()), append(peaks[s], <-peak)
	}
	middle := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[rounds/2] }
	report(b, sides, "time", "s", func(s *side) float64 { return middle(seconds[s]) })
	if middle(peaks[sides[0]]) > 0 {
		report(b, sides, "peak", "MB", func(s *side) float64 { return middle(peaks[s]) })
	}
}

// BenchmarkPlanted plants 20 reworded copies among the real skills, and counts those that the dream pairs with
// their originals in its first 30 merges. The figures are the mean and the worst of five draws.
func BenchmarkPlanted(b *testing.B) {
	const draws, copies, nights = 5, 20, 3
	source := originals(b)
	source = grow(source, len(source)) // as the database names them
	stored := size{skills: len(source)}
	sides, unplanted, found := compare(b, stored), database(b, stored), map[*side][]float64{}
	for draw, s := range inTurns(sides, draws) {
		copyDatabase(b, unplanted, s.database())
		planted := s.plant(rand.New(rand.NewPCG(uint64(draw), 1)), source, copies)
		count := 0.0
		for range nights {
			for _, pair := range s.mergeCandidates() {
				if planted[pair] {
					count++
				}
			}
		}
		found[s] = append(found[s], count)
	}
	report(b, sides, "found", "mean", func(s *side) (mean float64) {
		for _, count := range found[s] {
			mean += count / draws
		}
		return mean
	})
	report(b, sides, "worst", "draw", func(s *side) float64 { return slices.Min(found[s]) })
}

// plant returns the names of each original and its copy.
func (s *side) plant(random *rand.Rand, all []skill, copies int) map[[2]string]bool {
	pairs := map[[2]string]bool{}
	s.change(func(*storage.Tx) (edits []skills.Edit) {
		for _, i := range random.Perm(len(all))[:copies] {
			description := reword(random, all[i].description)
			words := slices.DeleteFunc(strings.Fields(description), func(word string) bool { return len(word) < 5 })
			name := fmt.Sprint("planted/", skills.Slug(strings.Join(words[:min(len(words), 2)], " ")), i)
			pairs[[2]string{all[i].name, name}] = true
			edits = append(edits, skills.Edit{Op: skills.Create, Name: name, Content: skills.Content{Description: description, Body: reword(random, all[i].body)}})
		}
		return edits
	})
	return pairs
}

// reword stands in for a colleague who writes a skill again from memory: the
// sentences come in another order, and a third of the words are lost.
func reword(random *rand.Rand, text string) string {
	sentences := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(".,;\n#`", r) })
	random.Shuffle(len(sentences), func(i, j int) { sentences[i], sentences[j] = sentences[j], sentences[i] })
	return strings.Join(slices.DeleteFunc(strings.Fields(strings.Join(sentences, " . ")), func(string) bool { return random.IntN(3) == 0 }), " ")
}

var mergeCandidate = regexp.MustCompile(`(?m)^merge\s+(\S+) and (\S+)$`)

// mergeCandidates returns one night's, and archives the newer skill of each, so that the next night brings others.
func (s *side) mergeCandidates() (pairs [][2]string) {
	listed, err := s.command("dream", "--dry-run").Output()
	require.NoError(s, err)
	newer := map[string]bool{}
	for _, names := range mergeCandidate.FindAllStringSubmatch(string(listed), -1) {
		pairs, newer[names[2]] = append(pairs, [2]string{names[1], names[2]}), true
	}
	s.change(func(tx *storage.Tx) (edits []skills.Edit) {
		for name := range newer {
			doc, err := new(skills.Library).Find(tx, admin.Audience, name)
			require.NoError(s, err)
			edits = append(edits, doc.Edit(skills.Archive))
		}
		return edits
	})
	return pairs
}

// write changes the database while no binary has it open.
func (s *side) write(update func(*storage.Tx) error) {
	db, err := storage.Open(s.database(), storage.Options{})
	require.NoError(s, err)
	require.NoError(s, errors.Join(db.Update(update), db.Close()))
}

func (s *side) change(edits func(*storage.Tx) []skills.Edit) {
	s.write(func(tx *storage.Tx) error {
		_, err := new(skills.Library).Apply(tx, admin, skills.Change{Edits: edits(tx), Scope: access.Team, Author: admin.ID})
		return err
	})
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+)`)

// peakMegabytes follows a process to its end and returns the most that it had
// resident, the database's mapped pages included. That is 0 except on Linux.
// The usage that Wait returns won't do, since it starts at this process's own peak.
func peakMegabytes(pid int) (peak float64) {
	for range time.Tick(5 * time.Millisecond) {
		now := peakSoFar(pid)
		if now == 0 {
			break
		}
		peak = now
	}
	return peak
}

// peakSoFar is in megabytes, and 0 for a process that has ended.
func peakSoFar(pid int) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	found := highWaterMark.FindSubmatch(status)
	if found == nil {
		return 0
	}
	kibibytes, _ := strconv.ParseFloat(string(found[1]), 64)
	return kibibytes * 1024 / 1e6
}

// connect starts a server and a chat with it.
func (s *side) connect() (stop func()) {
	_, stopServer := s.serve("")
	s.session = s.chat()
	return func() {
		s.session.end()
		stopServer()
	}
}

// settle lets the disk get over the copying of large databases. Its stalls would fall on the side that begins.
func settle(sides []*side) {
	for _, s := range inTurns(sides, 4) {
		stop := s.connect()
		s.warmUp(200)
		s.session.paced(upTo(100))
		stop()
	}
}

// turnsDuring measures other people's turns that start while work goes on, and at least a few.
func (s *side) turnsDuring(work func()) {
	const atLeast = 5
	var ended atomic.Bool
	go func() {
		defer ended.Store(true)
		work()
	}()
	s.during = append(s.during, s.session.paced(func(started int) bool { return started < atLeast || !ended.Load() })...)
}

func reportDisturbance(b *testing.B, sides []*side) {
	for _, s := range sides {
		usual, during := percentile(s.usual, 99), percentile(s.during, 99)
		b.ReportMetric(usual, s.prefix+"usual-p99-ms")
		b.ReportMetric(during, s.prefix+"p99-ms")
		b.ReportMetric(during/usual, s.prefix+"x-usual")
		b.ReportMetric(float64(len(s.during)), s.prefix+"turns")
	}
}

// BenchmarkDuringReport has one person ask for one report after the other, at a million runs.
func BenchmarkDuringReport(b *testing.B) {
	const turns = 50
	sides := compare(b, large)
	settle(sides)
	for _, s := range sides {
		defer s.connect()()
	}
	for _, s := range inTurns(sides, 8) {
		s.warmUp(100)
		s.usual = append(s.usual, s.session.paced(upTo(turns))...)
		s.turnsDuring(func() {
			for start := time.Now(); time.Since(start) < turns*pace; {
				s.session.send(map[string]string{"user": "admin", "channel": "reports", "text": "!report"}, "What I have learned")
			}
		})
	}
	reportDisturbance(b, sides)
}

// BenchmarkDuringImport imports the real skills under new names, three times, at a million runs.
func BenchmarkDuringImport(b *testing.B) {
	const rounds = 3
	sides, folders := compare(b, large), make([]string, rounds)
	for round := range folders {
		folders[round] = b.TempDir()
		require.NoError(b, os.CopyFS(filepath.Join(folders[round], fmt.Sprint("import", round)), os.DirFS(os.Getenv("AZUBI_BENCH_SKILLS"))))
	}
	syscall.Sync() // or the bot's commits would wait for these files
	settle(sides)
	for _, s := range sides {
		defer s.connect()()
	}
	importing := map[*side]time.Duration{}
	for round, s := range inTurns(sides, rounds) {
		s.warmUp(100)
		s.usual = append(s.usual, s.session.paced(upTo(200))...)
		s.turnsDuring(func() {
			start := time.Now()
			if output, err := s.command("skills", "import", folders[round]).CombinedOutput(); err != nil {
				b.Errorf("%v: %s", err, output)
			}
			importing[s] += time.Since(start)
		})
	}
	reportDisturbance(b, sides)
	report(b, sides, "import", "s", func(s *side) float64 { return importing[s].Seconds() / rounds })
}

// BenchmarkDuringDigest has the review hour come, at a million runs. There is
// one digest a day, so each round starts the server on a day without one.
func BenchmarkDuringDigest(b *testing.B) {
	const lead = 8 * time.Second
	sides := compare(b, large)
	settle(sides)
	for _, s := range inTurns(sides, 30) {
		due := time.Now().Add(lead)
		s.scheduleDigest(due)
		stop := s.connect()
		s.warmUp(100)
		s.usual = append(s.usual, s.session.paced(func(int) bool { return time.Until(due) > 2*pace })...)
		time.Sleep(time.Until(due))
		s.turnsDuring(func() {
			select {
			case <-s.session.digests:
			case <-time.After(time.Minute):
				b.Error("no digest came")
			}
		})
		stop()
		require.False(b, b.Failed())
	}
	reportDisturbance(b, sides)
}

// scheduleDigest makes it look as if the last digest had come a day ago.
// The bot keeps these records to itself, but their form is part of the storage format.
func (s *side) scheduleDigest(due time.Time) {
	const (
		reviewJob                               = "review.hour"
		digests   storage.Table[map[string]any] = "cards.digest"
	)
	s.write(func(tx *storage.Tx) error {
		yesterday := new(skills.Library).LastChange(tx) - learningsPerDay - proposalsPerDay/2
		digests.Put(tx, "last", map[string]any{"date": tx.Now().AddDate(0, 0, -1).Format(time.DateOnly), "change": yesterday})
		jobs.EnqueueAt(tx, reviewJob, "", due)
		return nil
	})
}
