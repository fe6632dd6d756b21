package outline

import (
	"regexp"
	"strings"
)

// This file takes out what a static site's generator would: front matter and template tags.

var (
	frontMatter = regexp.MustCompile(`(?s)\A\s*(---\w*|\+\+\+)[ \t]*\n(|.*?\n)(?:---|\+\+\+|\.\.\.)[ \t]*(?:\n|\z)`)
	// prose matches a line that YAML wouldn't have. It tells front matter from a page that begins with a horizontal rule.
	prose    = regexp.MustCompile(`(?m)^\pL[^:\n]*$`)
	titleKey = regexp.MustCompile(`(?mi)^title[ \t]*[:=][ \t]*["']?([^|>\s].*?)["']?[ \t]*$`)

	// opener matches a tag, or the start of what reaches to one of the closers.
	opener = regexp.MustCompile("```|~~~|`[^`\n]+`|<(?:pre|code)\\b|<!--|" + `\{%-?\s*(?:comment|raw)\s*-?%\}|\{%[^{}]*%\}|\{\{[^{}]*\}\}`)
	// closers are by their opener, or by the name of its tag.
	closers = map[string]*regexp.Regexp{
		"```": regexp.MustCompile("```"), "~~~": regexp.MustCompile("~~~"), "<pre": regexp.MustCompile("</pre>"), "<code": regexp.MustCompile("</code>"),
		"<!--": regexp.MustCompile("-->"), "comment": regexp.MustCompile(`endcomment\s*-?%\}`), "raw": regexp.MustCompile(`endraw\s*-?%\}`),
	}
	rawMark = regexp.MustCompile(`\{%-?\s*(end)?raw\s*-?%\}`)
	// namingTag matches a tag whose first argument is a name and no path, as in {% channel "travel" %}.
	namingTag = regexp.MustCompile(`^\{[%{][-<%]?\s*\w+\s+["']([^"'/.]+)["']`)
)

// unwrap returns a page without its front matter and template tags, and takes the title from the former.
func (r *reader) unwrap(page string) string {
	if front := frontMatter.FindStringSubmatch(page); front != nil && (front[1] != "---" || !prose.MatchString(front[2])) {
		if title := titleKey.FindStringSubmatch(front[2]); title != nil {
			r.title = oneLine(title[1])
		}
		page = page[len(front[0]):]
	}
	if !strings.Contains(page, "{%") && !strings.Contains(page, "{{") && !strings.Contains(page, "<!--") {
		return page
	}
	var content strings.Builder
	unclosed := map[string]bool{} // which spares looking to the end again and again
	for found := opener.FindStringIndex(page); found != nil; found = opener.FindStringIndex(page) {
		start, end := found[0], found[1]
		kind := page[start:end]
		if strings.HasPrefix(kind, "{%") {
			kind = strings.Trim(kind, "{}%- \t\n")
		}
		if closer := closers[kind]; closer != nil && !unclosed[kind] {
			closed := closer.FindStringIndex(page[end:])
			if unclosed[kind] = closed == nil; closed != nil {
				end += closed[1]
			}
		}
		content.WriteString(page[:start])
		beginsLine, endsLine := content.Len() == 0 || strings.HasSuffix(content.String(), "\n"), end == len(page) || page[end] == '\n'
		content.WriteString(leftOf(page[start:end], kind, beginsLine && endsLine))
		page = page[end:]
	}
	return content.String() + page
}

// leftOf keeps code as it is. A tag within a sentence leaves the name that it stands for.
func leftOf(tag, kind string, alone bool) string {
	if isCode := tag[0] != '{' && kind != "<!--"; isCode || kind == "raw" {
		return rawMark.ReplaceAllString(tag, "")
	}
	if name := namingTag.FindStringSubmatch(tag); name != nil && !alone {
		return name[1]
	}
	return ""
}
