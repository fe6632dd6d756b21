package console

import (
	"net/http"
	"time"

	"golang.org/x/text/language"

	"azubi/bot/internal/wording"
)

const languageCookie = "azubi-language"

// wantedLanguage is the one that the person has chosen, or else their browser's. It is empty if that has none of ours.
func wantedLanguage(r *http.Request) wording.Language {
	if chosen, err := r.Cookie(languageCookie); err == nil {
		return wording.Named(chosen.Value)
	}
	accepted, _, _ := language.ParseAcceptLanguage(r.Header.Get("Accept-Language"))
	for _, tag := range accepted {
		if base, _ := tag.Base(); base.String() == string(wording.Named(base.String())) {
			return wording.Named(base.String())
		}
	}
	return ""
}

func (v *visit) setLanguage() error {
	v.setCookie(languageCookie, string(wording.Named(v.field("language"))), 365*24*time.Hour)
	http.Redirect(v.w, v.r, v.back(), http.StatusSeeOther)
	return nil
}
