package skills

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// errSecret means that a text holds what looks like a password or key.
var errSecret = errors.New("that looks like a password or key, and I store none; say where it is kept instead")

var secrets = sync.OnceValue(func() *regexp.Regexp {
	const (
		called = `(?i:pass(?:word|wort|phrase)|kennwort|secret|token|api.?key|schlüssel)`
		// A few words may say what it is for.
		equals = `(?:[ \t][^\s:=]+){0,4}?(?:["']?[ \t]*[:=][ \t]*|[ \t](?i:is|ist|lautet)[ \t]+(?i:now |jetzt )?)`
		value  = `(?:["'„“\x60][^\s"'“”\x60]{6,}["'“”\x60]|\S*\pL\S{2,}[\d!#$%*+@]\S*|\S*[\d!#$%*+@]\S{3,}\pL\S*|\d{6,})`
	)
	return regexp.MustCompile(strings.Join([]string{
		`\b(?:sk|pk|rk)[-_][\w-]{20,}`, `\b(?:gh[pousr]_|github_pat_|glpat-|hf_|npm_|syt_|xox[a-z]-|xapp-|AIza)[\w-]{16,}`,
		`\b(?:AKIA|ASIA)[0-9A-Z]{16}\b`, `\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`, `(?i:bearer) [\w.~+/-]{20,}`,
		`-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*`, `://[^\s/:@]+:[^\s/@]{3,}@`, `hooks\.slack\.com/services/\S+`,
		// A plain word counts if it ends the sentence, and is too long or too capital to be "wrong" or "required".
		`(?i:pass(?:word|wort)|kennwort)\b` + equals + `(?:\p{Lu}\pL{5,}|\pL{15,})\.?[ \t]*(?:\n|$)`, `(?i:login|zugangsdaten)\b` + equals + `\S+ / ` + value,
		called + `\b` + equals + value, `\bPIN\b` + equals + `\d{4,}`, `(?i:pass(?:word|wort))[ \t]*[:=][ \t]*\S{6,}[ \t]*(?:\n|$)`,
	}, "|"))
})

// Redact takes out of a text what looks like a password or key.
func Redact(text string) string { return secrets().ReplaceAllString(text, "[secret]") }

// checkSecrets refuses any that a text has gained.
func checkSecrets(before, after string) error {
	if slices.ContainsFunc(secrets().FindAllString(after, -1), func(found string) bool { return !strings.Contains(before, found) }) {
		return errSecret
	}
	return nil
}
