package bench

import (
	"errors"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const withConsole = "[console]\nlisten = 0\n"

// A visitor is the admin in the console.
type visitor struct {
	*testing.B
	client      http.Client
	site, token string
}

func (in *installation) visit() *visitor {
	link, err := in.command("console").Output()
	require.NoError(in, err)
	v := &visitor{B: in.B}
	v.client.Jar, _ = cookiejar.New(nil)
	var secret string
	v.site, secret, _ = strings.Cut(strings.TrimSpace(string(link)), "/login/")
	start, _ := v.load("/login/"+secret, url.Values{})
	v.token = regexp.MustCompile(`name="token" value="(\w+)"`).FindStringSubmatch(start)[1]
	return v
}

// load posts a form, unless that is nil.
func (v *visitor) load(path string, form url.Values) (page string, took time.Duration) {
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
		form.Set("token", v.token)
	}
	request, err := http.NewRequestWithContext(v.Context(), method, v.site+path, strings.NewReader(form.Encode()))
	require.NoError(v, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	start := time.Now()
	response, err := v.client.Do(request)
	require.NoError(v, err)
	body, err := io.ReadAll(response.Body)
	require.NoError(v, errors.Join(err, response.Body.Close()))
	require.Equal(v, http.StatusOK, response.StatusCode, path)
	return string(body), time.Since(start)
}

func rowsOf(page string) (rows []string) {
	for _, match := range regexp.MustCompile(`name="row" value="([^"]+)"`).FindAllStringSubmatch(page, -1) {
		rows = append(rows, match[1])
	}
	return rows
}

// pages has each kind of page, with searches that find much and nothing, and with the last page of long lists.
func (v *visitor) pages() []string {
	rules, _ := v.load("/rules", nil)
	past := time.Now().AddDate(0, 0, -days/2).Format(time.DateOnly)
	return []string{
		"/", "/rules", "/rules?q=ticket+first", "/rules?sort=broken&page=30", "/rules/" + rowsOf(rules)[0],
		"/skills", "/skills?page=199", "/skills?q=test+the+code", "/skills?skill=nothing", "/skills/100", "/skills/100/edit", "/skills/100/history",
		"/notes", "/notes?page=1999", "/notes?q=item+code+file", "/notes?q=zzzz", "/notes?subject=Customer7", "/notes?author=nobody", "/notes/50000",
		"/sources", "/review", "/review?state=decided", "/review?state=decided&q=zzzz", "/review/p1",
		"/runs", "/runs?q=zzzz", "/runs?q=help&state=broken", "/runs?state=broken", "/runs?until=" + past, "/runs/500000", "/runs/try?q=write+tests+for+the+code+of+Customer7",
		"/changes", "/changes?q=zzzz", "/changes?until=" + past, "/changes/300",
	}
}

// BenchmarkConsole loads each page twenty times, among 10,000 skills, 100,000 notes and a million runs. The log has each one's times.
func BenchmarkConsole(b *testing.B) {
	in := install(b, large)
	_, stop := in.serve(withConsole)
	defer stop()
	start, v := time.Now(), in.visit()
	b.ReportMetric(time.Since(start).Seconds(), "first-page-s")
	pages, times, all := v.pages(), map[string][]time.Duration{}, []time.Duration{}
	for round := range 21 {
		for _, page := range pages {
			if _, took := v.load(page, nil); round > 0 { // the first round reads from the disk
				times[page], all = append(times[page], took), append(all, took)
			}
		}
	}
	slowest := 0.0
	for _, page := range pages {
		b.Logf("median %3.0f ms, at most %3.0f ms: %s", percentile(times[page], 50), milliseconds(slices.Max(times[page])), page)
		slowest = max(slowest, percentile(times[page], 50))
	}
	b.ReportMetric(slowest, "slowest-page-p50-ms")
	b.ReportMetric(percentile(all, 50), "p50-ms")
	b.ReportMetric(percentile(all, 99), "p99-ms")
	b.ReportMetric(0, "ns/op")
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// disturb measures turns with and without some work in the console.
func disturb(b *testing.B, work func(*visitor)) {
	const turns = 50
	s := &side{installation: install(b, large)}
	settle([]*side{s})
	_, stop := s.serve(withConsole)
	defer stop()
	s.session = s.chat()
	defer s.session.end()
	v := s.visit()
	for range 8 {
		s.warmUp(100)
		s.usual = append(s.usual, s.session.paced(upTo(turns))...)
		s.turnsDuring(func() { work(v) })
	}
	reportDisturbance(b, []*side{s})
	b.ReportMetric(0, "ns/op")
}

// BenchmarkConsoleBesideTurns has someone load one page after the other, without a pause.
func BenchmarkConsoleBesideTurns(b *testing.B) {
	disturb(b, func(v *visitor) {
		for _, page := range slices.Repeat(v.pages(), 3) {
			v.load(page, nil)
		}
	})
}

// BenchmarkBulkBesideTurns has someone take out as many notes, skills and rules as one change takes, and undo that.
func BenchmarkBulkBesideTurns(b *testing.B) {
	disturb(b, func(v *visitor) {
		for list, action := range map[string]string{"/notes": "forget", "/skills": "archive", "/rules": "unlearn"} {
			preview, _ := v.load(list+"/preview", url.Values{"action": {action}, "all": {"yes"}})
			done, applying := v.load(list+"/apply", url.Values{"action": {action}, "row": rowsOf(preview)})
			_, undoing := v.load("/changes/undo", url.Values{"row": rowsOf(done)[:1]})
			b.Logf("%s: %d rows in %.0f ms, undone in %.0f ms", action, len(rowsOf(preview)), milliseconds(applying), milliseconds(undoing))
		}
	})
}
