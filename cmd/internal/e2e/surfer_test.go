package e2e

import (
	"bytes"
	"errors"
	"html"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"azubi/adapters"
)

const residentConsole = "https://azubi.example.org"

var (
	loginLink = regexp.MustCompile(`(https?://[^/\s]+)/login/[a-z2-7]+`)
	formToken = regexp.MustCompile(`name="token" value="(\w+)"`)
	ownLink   = regexp.MustCompile(`<a [^>]*href="(/[^"#]*)`)
	rowBox    = regexp.MustCompile(`name="row" value="([^"]+)"`)
)

// A surfer uses the console without a browser.
type surfer struct {
	t      testing.TB
	client *http.Client
	site   string
	token  string
	// headers go with each request.
	headers http.Header
}

// A page is a response, after any redirect.
type page struct {
	status int
	header http.Header
	body   string
}

// rows returns the values that name rows in the page's forms.
func (p page) rows() (values []string) {
	for _, match := range rowBox.FindAllStringSubmatch(p.body, -1) {
		values = append(values, match[1])
	}
	return values
}

// undoable returns the changes that the page's notice offers to take back.
func (p page) undoable() []string {
	_, form, _ := strings.Cut(p.body, `action="/changes/undo"`)
	form, _, _ = strings.Cut(form, "</form>")
	return page{body: form}.rows()
}

// newSurfer takes nil for real HTTP.
func newSurfer(t testing.TB, site string, transport http.RoundTripper) *surfer {
	jar, _ := cookiejar.New(nil)
	return &surfer{t: t, client: &http.Client{Jar: jar, Transport: transport}, site: site, headers: http.Header{}}
}

// follow logs in with the link that a text holds.
func follow(t testing.TB, text string, transport http.RoundTripper) *surfer {
	t.Helper()
	link := loginLink.FindStringSubmatch(text)
	require.NotNil(t, link, text)
	s := newSurfer(t, link[1], transport)
	start := s.post(strings.TrimPrefix(link[0], s.site))
	require.Equal(t, http.StatusOK, start.status, start.body)
	s.token = formToken.FindStringSubmatch(start.body)[1]
	return s
}

// RoundTrip serves a request from the resident's console.
func (r *resident) RoundTrip(request *http.Request) (*http.Response, error) {
	response := httptest.NewRecorder()
	r.bot.ConsoleHandler().ServeHTTP(response, request.Clone(request.Context()))
	return response.Result(), nil
}

// tell returns the last thing that the bot says after a message in a direct chat.
func (r *resident) tell(person, text string) string {
	r.setChannel(chatWith(person))
	id := r.receive(person, chatWith(person).ID, adapters.Event{Type: adapters.Message, Text: text})
	r.settle()
	for _, said := range slices.Backward(r.sayings()) {
		if said.Event == id {
			return said.Text
		}
	}
	return ""
}

func (r *resident) logIn(person string) *surfer {
	r.t.Helper()
	return follow(r.t, r.tell(person, "!console"), r)
}

func (s *surfer) do(method, path, contentType string, body io.Reader) page {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.site+path, body)
	require.NoError(s.t, err)
	request.Header = s.headers.Clone()
	request.Header.Set("Content-Type", contentType)
	response, err := s.client.Do(request)
	require.NoError(s.t, err)
	content, err := io.ReadAll(response.Body)
	require.NoError(s.t, errors.Join(err, response.Body.Close()))
	return page{response.StatusCode, response.Header, string(content)}
}

func (s *surfer) get(path string) page { s.t.Helper(); return s.do(http.MethodGet, path, "", nil) }

// read returns a page that has to be there.
func (s *surfer) read(path string) string {
	s.t.Helper()
	p := s.get(path)
	require.Equal(s.t, http.StatusOK, p.status, "%s: %s", path, p.body)
	return p.body
}

// post sends a form. The fields are names and values by turns.
func (s *surfer) post(path string, fields ...string) page {
	s.t.Helper()
	form := url.Values{"token": {s.token}}
	for pair := range slices.Chunk(fields, 2) {
		form.Add(pair[0], pair[1])
	}
	return s.do(http.MethodPost, path, "application/x-www-form-urlencoded", strings.NewReader(form.Encode()))
}

// postRows sends a form with ticked rows, which has to work.
func (s *surfer) postRows(path string, rows []string, fields ...string) page {
	s.t.Helper()
	for _, row := range rows {
		fields = append(fields, "row", row)
	}
	p := s.post(path, fields...)
	require.Equal(s.t, http.StatusOK, p.status, p.body)
	return p
}

func (s *surfer) upload(scope, name, content string) page {
	s.t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, err := form.CreateFormFile("files", name)
	require.NoError(s.t, err)
	_, err = io.WriteString(file, content)
	require.NoError(s.t, errors.Join(err, form.WriteField("token", s.token), form.WriteField("scope", scope), form.Close()))
	return s.do(http.MethodPost, "/sources", form.FormDataContentType(), &body)
}

// crawl returns every page that links lead to, by its address. None may be missing.
func (s *surfer) crawl(next ...string) map[string]string {
	s.t.Helper()
	pages := map[string]string{}
	for ; len(next) > 0; next = next[1:] {
		if _, seen := pages[next[0]]; seen {
			continue
		}
		pages[next[0]] = s.read(next[0])
		for _, link := range ownLink.FindAllStringSubmatch(pages[next[0]], -1) {
			next = append(next, html.UnescapeString(link[1]))
		}
	}
	return pages
}
