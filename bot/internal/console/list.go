package console

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"azubi/bot/internal/origin"
	"azubi/bot/internal/tending"
	"azubi/skills"
	"azubi/skills/access"
)

const (
	pageSize      = 50
	longestSearch = 500 // bytes
)

// A list is one page of rows.
type list[Row any] struct {
	Rows []Row
	// Total is zero where it isn't known.
	Total, First, Last int
	// Previous and Next are addresses, or empty.
	Previous, Next string
	// Filtered says that the address narrows the list.
	Filtered bool
}

// withField is this page's address with one field changed, from the start of its list.
func (v *visit) withField(name string, value any) string {
	query := v.r.URL.Query()
	query.Del("page")
	query.Del("before")
	query.Set(name, fmt.Sprint(value))
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" })
	return (&url.URL{Path: v.r.URL.Path, RawQuery: query.Encode()}).String()
}

// hasFieldsBeside reports whether the address has a value in any field but these.
func (v *visit) hasFieldsBeside(names ...string) bool {
	for name, values := range v.r.URL.Query() {
		isTab := name == "state" && v.section() == "review"
		if values[0] != "" && !isTab && !slices.Contains(names, name) {
			return true
		}
	}
	return false
}

func (v *visit) filtered() bool { return v.hasFieldsBeside("page", "sort") }

// narrowed reports whether a filter beside the search is set, so that those have to be in view.
func (v *visit) narrowed() bool { return v.hasFieldsBeside("page", "before", "q") }

// paged loads the page of candidates that the address asks for.
func paged[Candidate, Row any](v *visit, all []Candidate, load func(Candidate) (Row, bool)) list[Row] {
	page := max(1, min(v.number("page"), (len(all)+pageSize-1)/pageSize))
	l := list[Row]{Total: len(all), First: (page-1)*pageSize + 1, Last: min(page*pageSize, len(all)), Filtered: v.filtered()}
	for _, candidate := range all[l.First-1 : l.Last] {
		if row, ok := load(candidate); ok {
			l.Rows = append(l.Rows, row)
		}
	}
	if page > 1 {
		l.Previous = v.withField("page", page-1)
	}
	if l.Last < len(all) {
		l.Next = v.withField("page", page+1)
	}
	return l
}

// scanned pages backwards through a log that is too long to count, from its entry last down to first.
// Each entry says what reading it has cost. Once the budget is spent, the next page looks further.
func scanned[Row any](v *visit, first, last, budget int, load func(number int) (_ Row, cost int, wanted bool)) list[Row] {
	l := list[Row]{Filtered: v.filtered()}
	if before := v.number("before"); before > 0 {
		last, l.Previous = min(last, before-1), v.withField("before", "")
	}
	for ; last >= first; last-- {
		if len(l.Rows) == pageSize || budget <= 0 {
			l.Next = v.withField("before", strconv.Itoa(last+1))
			break
		}
		row, cost, wanted := load(last)
		if budget -= cost; wanted {
			l.Rows = append(l.Rows, row)
		}
	}
	return l
}

// filter reads a list's filter from an address.
func (v *visit) filter(query url.Values) (f tending.Filter, err error) {
	field := func(name string) string { return strings.TrimSpace(query.Get(name)) }
	f = tending.Filter{
		Words: field("q"), Author: access.UserID(field("author")), Skill: field("skill"), Subject: field("subject"),
		Scope: access.Scope(field("scope")), State: skills.State(field("state")),
	}
	if len(f.Words+f.Skill+f.Subject) > longestSearch {
		return f, refuse(http.StatusBadRequest, "a search can have 500 characters")
	}
	if f.Since, f.Until, err = tending.Days(v.Library, field("since"), field("until")); err != nil {
		return f, &refusal{http.StatusBadRequest, err}
	}
	return f, nil
}

// hasWords reports whether each word of a search is in one of the texts.
func hasWords(search string, texts ...string) bool {
	if search == "" {
		return true
	}
	text := strings.ToLower(strings.Join(texts, "\n"))
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(search)), func(word string) bool { return !strings.Contains(text, word) })
}

// choices are what a list's filter offers.
type choices struct {
	Authors []access.UserID
	Scopes  []access.Scope
}

func (v *visit) choicesOf(authors map[access.UserID]bool) choices {
	return choices{Authors: v.byName(slices.Collect(maps.Keys(authors))), Scopes: v.scopes()}
}

func (v *visit) byName(users []access.UserID) []access.UserID {
	names := map[access.UserID]string{}
	for _, user := range users {
		names[user] = strings.ToLower(v.nameOf(user))
	}
	slices.SortFunc(users, func(a, b access.UserID) int { return cmp.Or(strings.Compare(names[a], names[b]), cmp.Compare(a, b)) })
	return users
}

// scopes are the reader's, from the widest to their own.
func (v *visit) scopes() []access.Scope {
	channels := slices.SortedFunc(maps.Keys(v.reader.Channels), func(a, b access.Scope) int {
		return cmp.Or(strings.Compare(v.scopeName(a), v.scopeName(b)), cmp.Compare(a, b))
	})
	return slices.Concat([]access.Scope{access.Team}, channels, []access.Scope{access.PersonScope(v.reader.Actor.ID)})
}

// selection returns the rows of a kind that the address asks for, and what its filter offers.
func (v *visit) selection(kind tending.Kind) ([]*tending.Row, choices, error) {
	filter, err := v.filter(v.r.URL.Query())
	if err != nil {
		return nil, choices{}, err
	}
	authors := map[access.UserID]bool{}
	for _, row := range v.Index.Rows(v.audience, kind) {
		authors[row.Author] = true
	}
	return v.Index.Select(v.tx, v.audience, kind, filter), v.choicesOf(authors), nil
}

func (v *visit) load(kind tending.Kind, ref tending.Ref) (tending.Item, bool) {
	return tending.Load(v.tx, v.Library, v.audience, kind, ref)
}

// searchByTime returns the first of a log's entries from 1 to last that isn't before a time.
func searchByTime(last int, at time.Time, timeOf func(number int) time.Time) int {
	return 1 + sort.Search(last, func(i int) bool { return !timeOf(i + 1).Before(at) })
}

// span returns the entries of a log that are from a filter's days.
func span(f tending.Filter, length int, timeOf func(number int) time.Time) (first, last int) {
	first, last = 1, length
	if !f.Since.IsZero() {
		first = searchByTime(length, f.Since, timeOf)
	}
	if !f.Until.IsZero() {
		last = searchByTime(length, f.Until.AddDate(0, 0, 1), timeOf) - 1
	}
	return first, last
}

// everyone lists the people whom the bot has met.
func (v *visit) everyone() (users []access.UserID) {
	for user := range access.Everyone(v.tx) {
		if _, chats := origin.Direct(user); chats {
			users = append(users, user)
		}
	}
	return v.byName(users)
}
