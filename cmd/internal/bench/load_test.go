package bench

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const repeats = 5

func median(measure func() float64) float64 {
	var values []float64
	for range repeats {
		values = append(values, measure())
	}
	slices.Sort(values)
	return values[repeats/2]
}

func BenchmarkThroughput(b *testing.B) {
	sides, rates := compare(b, size{skills: 1000}), map[*side][]float64{}
	for _, s := range sides {
		s.session = s.chat()
		defer s.session.end()
	}
	for _, s := range inTurns(sides, repeats) {
		start := time.Now()
		rates[s] = append(rates[s], float64(s.session.crowd())/time.Since(start).Seconds())
	}
	report(b, sides, "turns", "a-second", func(s *side) float64 { return slices.Sorted(slices.Values(rates[s]))[repeats/2] })
}

const pace = time.Second / 20

// paced starts twenty steps a second for as long as more says, whether or not the one before has ended.
func paced(more func(started int) bool, step func(i int) time.Duration) (times []time.Duration) {
	var mu sync.Mutex
	var steps sync.WaitGroup
	for i, tick := 0, time.Tick(pace); more(i); i++ {
		steps.Go(func() {
			took := step(i)
			mu.Lock()
			defer mu.Unlock()
			times = append(times, took)
		})
		<-tick
	}
	steps.Wait()
	return times
}

func upTo(count int) func(started int) bool { return func(started int) bool { return started < count } }

// BenchmarkFsync is the disk's share of any write, at the pace of [BenchmarkLatency].
func BenchmarkFsync(b *testing.B) {
	file, err := os.Create(filepath.Join(b.TempDir(), "baseline"))
	require.NoError(b, err)
	defer func() { require.NoError(b, file.Close()) }()
	bare := paced(upTo(400), func(int) time.Duration {
		start := time.Now()
		if _, err := file.WriteAt(make([]byte, 4096), 0); err != nil || file.Sync() != nil {
			b.Error("the baseline couldn't write")
		}
		return time.Since(start)
	})
	b.ReportMetric(percentile(bare, 50), "p50-ms")
	b.ReportMetric(percentile(bare, 99), "p99-ms")
}

func BenchmarkGrowth(b *testing.B) {
	for _, stored := range []size{{1000, 10_000, 100_000}, large} {
		b.Run(fmt.Sprint(stored.skills), func(b *testing.B) {
			in := install(b, stored)
			b.ReportMetric(median(func() float64 {
				start := time.Now()
				c := in.chat()
				defer c.end()
				c.turn(0, "")
				return time.Since(start).Seconds()
			}), "start-s")

			c, times := in.chat(), make([]time.Duration, 1000)
			for i := range times {
				_, times[i] = c.turn(i%50, "")
			}
			c.end()
			b.ReportMetric(percentile(times, 50), "turn-p50-ms")
		})
	}
}

// BenchmarkHeap reports the garbage collector's goal, which rises once the live heap passes 32 MiB, after each fifth of 100,000 turns.
func BenchmarkHeap(b *testing.B) {
	in := install(b, size{skills: 1000})
	announcement, stop := in.serve("[monitoring]\nlisten = '0'\n")
	defer stop()
	address := regexp.MustCompile(`monitoring=(\S+)`).FindStringSubmatch(announcement)
	require.NotNil(b, address)

	c, turns := in.chat(), 0
	defer c.end()
	for fifth := 1; fifth <= 5; fifth++ {
		for turns < fifth*20_000 {
			turns += c.crowd()
		}
		for range 200 { // so that the crowd's own memory is collected
			c.turn(0, "")
		}
		b.ReportMetric(metric(b, address[1], "go_memstats_next_gc_bytes")/(1<<20), fmt.Sprintf("MiB-at-%03dk", turns/1000))
	}
}

func metric(b *testing.B, address, name string) float64 {
	request, err := http.NewRequestWithContext(b.Context(), http.MethodGet, "http://"+address+"/metrics", nil)
	require.NoError(b, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(b, err)
	defer func() { _ = response.Body.Close() }()
	page, err := io.ReadAll(response.Body)
	require.NoError(b, err)
	value, err := strconv.ParseFloat(string(regexp.MustCompile(`(?m)^` + name + ` (.*)`).FindSubmatch(page)[1]), 64)
	require.NoError(b, err)
	return value
}
