package console

import (
	"bytes"
	"cmp"
	"fmt"
	"html/template"
	"mime"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"azubi/adapters"
	"azubi/bot/internal/wording"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/runs"
)

// parsed has each page's templates by its name. They are never run, only copies with a visit's functions are.
var parsed sync.Map

func pageTemplate(name string) *template.Template {
	page, ok := parsed.Load(name)
	if !ok {
		blank := template.New("layout.html").Funcs(new(visit).functions())
		page, _ = parsed.LoadOrStore(name, template.Must(blank.ParseFS(files, "templates/layout.html", "templates/parts.html", "templates/"+name+".html")))
	}
	return template.Must(page.(*template.Template).Clone())
}

// show builds and renders a page in one snapshot, and sends it once that has ended.
func (v *visit) show(name string, build func() (data any, _ error)) error {
	var page bytes.Buffer
	var fault error
	err := v.read(func() error {
		data, err := build()
		if err == nil {
			fault = pageTemplate(name).Funcs(v.functions()).Execute(&page, data)
		}
		return err
	})
	if err := cmp.Or(err, fault); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if v.refused != nil {
		v.w.WriteHeader(v.refused.status)
	}
	_, _ = page.WriteTo(v.w) // the browser may have gone
	return nil
}

// download sends a file that no browser shows or runs, whatever it holds.
func (v *visit) download(name string, content []byte) {
	v.w.Header().Set("Content-Type", "application/octet-stream")
	v.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": path.Base(name)}))
	_, _ = v.w.Write(content)
}

// functions are what the templates know of a visit.
func (v *visit) functions() template.FuncMap {
	return template.FuncMap{
		"t": v.say, "count": v.count, "label": v.label, "sentence": sentence, "clip": wording.Clip, "shorten": wording.WithoutMiddle,
		"word":   func(english string) string { return v.language.Word(english) },
		"number": v.figure, "money": v.money, "date": v.timeAs(time.DateOnly), "time": v.timeAs("2006-01-02 15:04"),
		"name": v.nameOf, "scope": v.scopeName, "said": func(source skills.Source) string { return v.Outbox.Link(source) },
		"markdown": v.markdown, "inline": inline, "diff": v.diff, "redact": skills.Redact, "excerpt": excerpt, "check": v.describeCheck, "address": addressOf,
		"may": v.may, "field": v.field, "typed": v.typed, "with_field": v.withField, "token": v.formToken, "here": v.here, "back": v.back,
		"language": func() wording.Language { return v.language }, "section": v.section, "sections": func() []string { return sections },
		"frame": v.frame, "list": func(items ...any) []any { return items }, "trim": strings.TrimSpace, "narrowed": v.narrowed,
		"escape": escapePath, "passage": passageAddress,
	}
}

// A frame is what surrounds each page.
type frame struct {
	// Actor is zero without a login.
	Actor      access.Actor
	Incomplete bool
	Notice     *notice
	Refusal    string
}

func (v *visit) frame() (f frame) {
	if v.refused != nil {
		f.Refusal = sentence(v.language.Cause(v.refused.cause))
	}
	if v.login != "" {
		f.Actor, f.Incomplete, f.Notice = v.reader.Actor, v.reader.Incomplete, v.notices.take(v.login)
	}
	return f
}

// sentence makes one of an error's words.
func sentence(words string) string { return strings.TrimSuffix(capitalised(words), ".") + "." }

// capitalised leaves a first word alone that looks like a name.
func capitalised(words string) string {
	firstWord, _, _ := strings.Cut(words, " ")
	if words == "" || strings.ContainsAny(firstWord, "/-:.0123456789") {
		return words
	}
	first, size := utf8.DecodeRuneInString(words)
	return string(unicode.ToUpper(first)) + words[size:]
}

// here is the page's own address. A page that a form has brought up has none, so that form's page stands in.
func (v *visit) here() string {
	if v.r.Method != http.MethodGet {
		return v.back()
	}
	return "/" + strings.TrimLeft(v.r.URL.RequestURI(), "/")
}

// typed returns what a form has brought back in a field, or else what is stored.
func (v *visit) typed(name, stored string) string {
	if v.r.PostForm.Has(name) {
		return v.text(name)
	}
	return stored
}

func (v *visit) figure(number any) string {
	return message.NewPrinter(language.Make(string(v.language))).Sprintf("%d", number)
}

// money has more digits for the small amount that one run costs.
func (v *visit) money(amount runs.Money) string {
	format := "%.2f"
	if amount != 0 && amount.Float() < 0.1 {
		format = "%.4f"
	}
	return message.NewPrinter(language.Make(string(v.language))).Sprintf(format, amount.Float())
}

// count words a number of things. Both formats take the number as %s.
func (v *visit) count(number int, one, many string) string {
	if number == 1 {
		return v.say(one, "1")
	}
	return v.say(many, v.figure(number))
}

func (v *visit) timeAs(layout string) func(time.Time) string {
	return func(at time.Time) string { return v.Library.Local(at).Format(layout) }
}

func (v *visit) nameOf(user access.UserID) string {
	switch {
	case user.IsAzubi():
		return "Azubi"
	case user == access.Erased:
		return v.say("a former colleague")
	}
	return access.Name(v.tx, user)
}

func (v *visit) scopeName(scope access.Scope) string {
	if _, personal := scope.Person(); personal {
		return v.say("Only you")
	}
	if scope == access.Team {
		return v.say("The team")
	}
	return cmp.Or(v.reader.Channels[scope], v.say("A private channel"))
}

var heading = regexp.MustCompile(`(</?h)([1-6])>`)

// markdown puts a text's headings below the page's own.
func (v *visit) markdown(text string) template.HTML {
	return template.HTML(heading.ReplaceAllStringFunc(adapters.HTML(access.WithNames(v.tx, text)), func(tag string) string {
		parts := heading.FindStringSubmatch(tag)
		return fmt.Sprintf("%s%d>", parts[1], min(naturalNumber(parts[2])+2, 6))
	}))
}

// inline renders one line of the bot's own Markdown.
func inline(line string) template.HTML {
	return template.HTML(strings.TrimSuffix(strings.TrimPrefix(adapters.HTML(line), "<p>"), "</p>"))
}

// excerpt is a line of a message's first characters, without any secret. It reads little more than that, since redacting is slow.
func excerpt(text string, length int) string {
	const longestSecret = 100
	return wording.Clip(skills.Redact(fmt.Sprintf("%.*s", length+longestSecret, text)), length)
}

// addressOf is a document's page. Policies stand among the rules.
func addressOf(h skills.Header) string {
	return map[skills.Kind]string{skills.Skill: "/skills/", skills.Note: "/notes/", skills.Policy: "/rules#policy-"}[h.Kind] + h.ID.String()
}

func escapePath(name string) string { return (&url.URL{Path: "/" + name}).EscapedPath() }
