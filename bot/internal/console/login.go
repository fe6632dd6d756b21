package console

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"net/http"
	"time"

	"azubi/bot/internal/logins"
	"azubi/bot/internal/origin"
	"azubi/skills/access"
	"azubi/skills/sources"
	"azubi/storage"
)

const (
	// platformPatience is how long a request waits to hear who its person is.
	platformPatience = 10 * time.Second
	// largestForm has room for the largest skill, of which each byte can take three in a form.
	largestForm   = 4 << 20
	largestUpload = sources.LargestFile + 1<<20
)

var (
	errLoggedOut = refuse(http.StatusUnauthorized, "you aren't logged in")
	errSpentLink = refuse(http.StatusUnauthorized, "this link has been used, or is more than ten minutes old")
	errLeft      = refuse(http.StatusForbidden, "the console is for members of the team")
	errOffline   = refuse(http.StatusServiceUnavailable, "the chat platform can't confirm who you are just now; try again in a minute")
	errForeign   = refuse(http.StatusForbidden, "this form belongs to another login; load its page again")
	errTooLarge  = refuse(http.StatusRequestEntityTooLarge, "that is too much at once: a text can have 1 MiB, and an upload 50 MiB")
	errBadForm   = refuse(http.StatusBadRequest, "the form didn't arrive whole; try again")
)

// cookieName has a prefix over HTTPS, so that no other host can set the cookie.
func (v *visit) cookieName() string {
	if v.secure() {
		return "__Host-azubi"
	}
	return "azubi"
}

func (v *visit) setCookie(name, value string, lifetime time.Duration) {
	http.SetCookie(v.w, &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: int(lifetime.Seconds()), HttpOnly: true, Secure: v.secure(), SameSite: http.SameSiteStrictMode,
	})
}

// invite only shows a button, since a chat's preview opens links too.
func (v *visit) invite() error {
	return v.show("login", func() (any, error) {
		direct, ok := logins.Invited(v.tx, v.r.PathValue("link"))
		if !ok {
			return nil, errSpentLink
		}
		return direct.Person, nil
	})
}

func (v *visit) logIn() error {
	link := v.r.PathValue("link")
	direct, err := v.holder(logins.Invited, link, errSpentLink)
	if err != nil {
		return err
	}
	if direct, err = v.identify(direct); err != nil {
		return err
	}
	err = v.within(v.DB.Update, func() error {
		var ok bool
		if v.login, ok = logins.Redeem(v.tx, link, direct); !ok {
			return errSpentLink
		}
		access.Meet(v.tx, direct.Person, "")
		return nil
	})
	if err != nil {
		v.login = ""
		return err
	}
	v.setCookie(v.cookieName(), v.login, logins.Lifetime)
	http.Redirect(v.w, v.r, "/", http.StatusSeeOther)
	return nil
}

func (v *visit) logOut() error {
	return v.write(func() (notice, error) {
		logins.End(v.tx, v.login)
		v.setCookie(v.cookieName(), "", -time.Second)
		return notice{next: "/"}, nil
	})
}

// loggedIn lets only a member's own requests through.
func loggedIn(handle handler) handler {
	return func(v *visit) error {
		denied := v.authenticate()
		if v.r.Method == http.MethodPost { // also without a login, so that the page can hand back what was typed
			denied = cmp.Or(denied, v.readForm(denied == nil && v.r.URL.Path == "/sources"))
		}
		if denied != nil {
			return denied
		}
		if err := v.Index.Refresh(); err != nil {
			return err
		}
		return handle(v)
	}
}

func (v *visit) authenticate() error {
	cookie, err := v.r.Cookie(v.cookieName())
	if err != nil {
		return errLoggedOut
	}
	direct, err := v.holder(logins.Find, cookie.Value, errLoggedOut)
	if err != nil {
		return err
	}
	if _, err = v.identify(direct); err == nil {
		v.login = cookie.Value
	}
	return err
}

// holder returns the direct chat of the person who has a link or login, and takes on their language.
func (v *visit) holder(find func(*storage.Tx, string) (origin.Place, bool), secret string, otherwise error) (direct origin.Place, _ error) {
	err := v.read(func() error {
		var ok bool
		if direct, ok = find(v.tx, secret); !ok {
			return otherwise
		}
		v.language = cmp.Or(wantedLanguage(v.r), origin.LanguageOf(v.tx, direct.Person, v.Language))
		return nil
	})
	return direct, err
}

// identify asks the platform what a person may see and do now. It returns their direct chat with its channel.
func (v *visit) identify(direct origin.Place) (origin.Place, error) {
	ctx, cancel := context.WithTimeout(v.r.Context(), platformPatience)
	defer cancel()
	direct, err := v.Directory.Open(ctx, direct)
	if err == nil {
		v.reader, err = v.Directory.Reader(ctx, direct)
	}
	switch {
	case errors.Is(err, origin.ErrLeft):
		return direct, cmp.Or(v.DB.Update(func(tx *storage.Tx) error {
			logins.EndAll(tx, direct.Person)
			return nil
		}), error(errLeft))
	case err != nil:
		v.Log.Warn("the console couldn't look a person up", "error", err)
		return direct, errOffline
	}
	v.reader.Language, v.audience = v.language, v.reader.Actor.Audience
	return direct, nil
}

// formToken shows that a form came from one of this login's pages.
func (v *visit) formToken() string {
	sum := sha256.Sum256([]byte("form " + v.login))
	return hex.EncodeToString(sum[:16])
}

// readForm keeps an upload in memory, so that no document is left in a temporary file.
func (v *visit) readForm(upload bool) error {
	limit := int64(largestForm)
	if upload {
		limit = largestUpload
	}
	if v.r.ContentLength > limit {
		return errTooLarge
	}
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, limit)
	err := cmp.Or(v.r.ParseForm(), v.r.ParseMultipartForm(limit))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return errTooLarge
	}
	if err != nil && !errors.Is(err, http.ErrNotMultipart) {
		return errBadForm
	}
	if subtle.ConstantTimeCompare([]byte(v.field("token")), []byte(v.formToken())) != 1 {
		return errForeign
	}
	return nil
}
