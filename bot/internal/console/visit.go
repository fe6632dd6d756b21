package console

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"azubi/bot/internal/origin"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

// A visit is one request.
type visit struct {
	*Console
	w http.ResponseWriter
	r *http.Request

	// login and reader are zero on the pages that need no login.
	login    string
	reader   origin.Reader
	audience access.Audience
	language wording.Language

	// tx is set within [visit.read] and [visit.write].
	tx *storage.Tx
	// refused is why the form on this page has come back.
	refused *refusal
}

// A refusal is an error that is fit to show. Any other is a fault, and only the log has it.
type refusal struct {
	status int
	cause  error
}

func (r *refusal) Error() string { return r.cause.Error() }

func refuse(status int, english string) *refusal { return &refusal{status, errors.New(english)} }

// What a person may not see isn't told apart from what doesn't exist.
var errNotFound = refuse(http.StatusNotFound, "there is no such page, or it isn't yours to see")

// refusalOf gives a status to an error from the Library.
func refusalOf(err error) *refusal {
	if known, ok := errors.AsType[*refusal](err); ok {
		return known
	}
	for cause, status := range map[error]int{access.ErrDenied: http.StatusForbidden, skills.ErrNotFound: http.StatusNotFound, skills.ErrStale: http.StatusConflict} {
		if errors.Is(err, cause) {
			return &refusal{status, err}
		}
	}
	return &refusal{http.StatusUnprocessableEntity, err}
}

func (c *Console) serve(handle handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := &visit{Console: c, w: w, r: r}
		v.language = cmp.Or(wantedLanguage(r), c.Language)
		err := handle(v)
		if err == nil {
			return
		}
		refused, ok := errors.AsType[*refusal](err)
		if !ok {
			c.Log.Error("a page of the console failed", "route", r.Pattern, "error", err) // the address can hold a secret
			refused = refuse(http.StatusInternalServerError, "something went wrong, and the log says what")
		}
		v.showRefusal(refused)
	})
}

type refusedPage struct {
	Status    int
	Cause     string
	LoggedOut bool
	// Typed is the text of a form whose page has gone.
	Typed string
}

func (v *visit) showRefusal(refused *refusal) {
	page := refusedPage{refused.status, sentence(v.language.Cause(refused.cause)), refused == errLoggedOut, wording.Paragraphs(v.typed("description", ""), v.typed("text", ""), v.typed("body", ""))}
	v.refused = refused
	if err := v.show("refused", func() (any, error) { return page, nil }); err != nil {
		http.Error(v.w, page.Cause, page.Status)
	}
}

// within runs fn in a transaction. What fn returns is a refusal, unless the storage has failed.
func (v *visit) within(transaction func(func(*storage.Tx) error) error, fn func() error) error {
	defer func() { v.tx = nil }()
	return transaction(func(tx *storage.Tx) error {
		v.tx = tx
		if err := fn(); err != nil {
			return refusalOf(err)
		}
		return nil
	})
}

func (v *visit) read(fn func() error) error { return v.within(v.DB.View, fn) }

// write runs fn, and then sends the browser to the page that tells of it. A refusal writes nothing.
func (v *visit) write(fn func() (notice, error)) error {
	var told notice
	err := v.within(v.DB.Update, func() (err error) {
		told, err = fn()
		return err
	})
	if err == nil {
		v.tell(told)
	}
	return err
}

// tell sends the browser to the page that shows a notice.
func (v *visit) tell(told notice) {
	v.notices.put(v.login, told)
	http.Redirect(v.w, v.r, cmp.Or(told.next, v.back()), http.StatusSeeOther)
}

// orAgain shows a form's page again after a refusal, so that what was typed stays.
func (v *visit) orAgain(err error, page handler) error {
	if refused, ok := errors.AsType[*refusal](err); ok && refused != errNotFound {
		v.refused = refused
		return page(v)
	}
	return err
}

// back is the page that a form names as its own, if that is one of ours.
func (v *visit) back() string {
	address, err := url.Parse(v.field("back"))
	if err != nil || !strings.HasPrefix(address.Path, "/") || strings.HasPrefix(address.Path, "//") {
		return "/" + v.section()
	}
	return (&url.URL{Path: address.Path, RawQuery: address.Query().Encode()}).String()
}

// section is the first part of the address.
func (v *visit) section() string {
	first, _, _ := strings.Cut(strings.TrimPrefix(v.r.URL.Path, "/"), "/")
	if _, known := sectionTitles[first]; !known {
		return ""
	}
	return first
}

// text returns what was typed into a form or stands in the address, with plain line ends.
func (v *visit) text(name string) string {
	values := v.r.Form
	if values == nil {
		values = v.r.URL.Query()
	}
	return strings.ToValidUTF8(strings.ReplaceAll(values.Get(name), "\r\n", "\n"), "\uFFFD")
}

func (v *visit) field(name string) string { return strings.TrimSpace(v.text(name)) }

// number is zero for a field that holds none.
func (v *visit) number(name string) int { return naturalNumber(v.field(name)) }

func (v *visit) id() int { return naturalNumber(v.r.PathValue("id")) }

func naturalNumber(text string) int {
	number, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return 0
	}
	return int(number)
}

// typed marks a change as made here. With a source, the Library looks for secrets in a skill's new text.
var typed = skills.Source{Platform: "console"}

// change is one in words that were typed for a document, so it takes that document's scope.
func (v *visit) change(scope access.Scope, reason string, edits ...skills.Edit) skills.Change {
	return skills.Change{Edits: edits, Reason: skills.Redact(reason), Scope: scope, Author: v.reader.Actor.ID, Source: typed}
}

func (v *visit) may(action access.Action, scope access.Scope, owner access.UserID) bool {
	return access.Permit(v.reader.Actor, action, access.Target{Scope: scope, Owner: owner}) == nil
}

func (v *visit) say(english string, args ...any) string { return v.language.Say(english, args...) }
