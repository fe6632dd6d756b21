package outline

import (
	"regexp"
	"strings"
)

// This file takes out what a static site's generator would: front matter and template tags.

var (
	// frontMatter needs a key or a brace, since a page can also begin with a horizontal rule.
	frontMatter = regexp.MustCompile(`(?s)\A\s*(?:---\w*|\+\+\+)[ \t]*\n((?:[ \t]*(?:#[^\n]*)?\n)*(?:(?:\{|[\w-]+[ \t]*[:=]).*?\n)??)(?:---|\+\+\+|\.\.\.)[ \t]*(?:\n|\z)`)
	titleKey    = regexp.MustCompile(`(?mi)^title[ \t]*[:=][ \t]*["']?([^|>\s].*?)["']?[ \t]*$`)

	// template matches code too, so that tags in it stay.
	template = regexp.MustCompile(`(?s)` + strings.Join([]string{
		`\{%-?\s*comment\s*-?%\}.*?\{%-?\s*endcomment\s*-?%\}`, `\{%-?\s*raw\s*-?%\}.*?\{%-?\s*endraw\s*-?%\}`,
		"```.*?```", "~~~.*?~~~", "`[^`\n]+`", `<!--.*?-->`, `\{%[^{}]*%\}`, `\{\{[^{}]*\}\}`,
	}, "|"))
	rawMark = regexp.MustCompile(`\{%-?\s*(end)?raw\s*-?%\}`)
	// namingTag matches a tag whose first argument is a name and no path, as in {% channel "travel" %}.
	namingTag = regexp.MustCompile(`^\{[%{][-<%]?\s*\w+\s+["']([^"'/.]+)["']`)
)

// unwrap returns a page without its front matter and template tags, and takes the title from the former.
func (r *reader) unwrap(page string) string {
	if front := frontMatter.FindStringSubmatch(page); front != nil {
		if title := titleKey.FindStringSubmatch(front[1]); title != nil {
			r.title = oneLine(title[1])
		}
		page = page[len(front[0]):]
	}
	if !strings.Contains(page, "{%") && !strings.Contains(page, "{{") && !strings.Contains(page, "<!--") {
		return page
	}
	var content strings.Builder
	end := 0
	for _, found := range template.FindAllStringIndex(page, -1) {
		content.WriteString(page[end:found[0]])
		end = found[1]
		beginsLine, endsLine := found[0] == 0 || page[found[0]-1] == '\n', end == len(page) || page[end] == '\n'
		content.WriteString(leftOf(page[found[0]:end], beginsLine && endsLine))
	}
	return content.String() + page[end:]
}

// leftOf keeps code as it is. A tag within a sentence leaves the name that it stands for.
func leftOf(tag string, alone bool) string {
	isCode := tag[0] == '`' || tag[0] == '~'
	if raw := rawMark.FindStringIndex(tag); isCode || raw != nil && raw[0] == 0 {
		return rawMark.ReplaceAllString(tag, "")
	}
	if name := namingTag.FindStringSubmatch(tag); name != nil && !alone {
		return name[1]
	}
	return ""
}
