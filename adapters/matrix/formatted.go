package matrix

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"maunium.net/go/mautrix/format"
	"maunium.net/go/mautrix/id"
)

// A pill is a link to a user, which clients show as a mention.
type pill struct {
	user  id.UserID
	label string
}

// fullerOf returns a message's text and pills. Clients show the HTML, but the plain body is
// mostly what was typed, to the letter. So the body counts, unless it lacks something of the HTML.
func fullerOf(body, formatted string) (string, []pill) {
	if formatted == "" {
		return body, nil
	}
	root, err := html.Parse(strings.NewReader(formatted))
	if err != nil { // it is nested too deeply for clients too
		return body, nil
	}
	var shown page
	shown.visit(root, false)
	if shown.isIn(body) {
		return body, shown.pills
	}
	var tidied strings.Builder
	_ = html.Render(&tidied, root) // a Builder doesn't fail
	return format.HTMLToMarkdown(tidied.String()), shown.pills
}

// A page is what a message's HTML shows.
type page struct {
	words, links []string
	pills        []pill
}

func (p *page) isIn(body string) bool {
	has := map[string]bool{}
	for _, word := range wordsOf(body) {
		has[word] = true
	}
	lacksWord := slices.ContainsFunc(p.words, func(word string) bool { return !has[word] })
	return !lacksWord && !slices.ContainsFunc(p.links, func(link string) bool { return !strings.Contains(body, link) })
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
}

// visit notes what a node shows, and rewrites what the library's converter would lose or run together.
func (p *page) visit(node *html.Node, preformatted bool) {
	if node.Type == html.TextNode {
		if p.words = append(p.words, wordsOf(node.Data)...); !preformatted {
			node.Data = strings.ReplaceAll(node.Data, "\n", " ")
		}
		return
	}
	if node.Data == "mx-reply" { // the quote of a reply, which clients hide
		node.Parent.RemoveChild(node)
		return
	}
	switch node.DataAtom {
	case atom.A:
		address := attribute(node, "href")
		if user := userOf(address); user != "" {
			p.pills = append(p.pills, pill{user, textIn(node)})
			replace(node, "[pill]("+user.URI().MatrixToURL()+")")
			return
		}
		// Clients add the scheme to an address that was typed without.
		_, rest, _ := strings.Cut(address, ":")
		p.links = append(p.links, strings.Trim(rest, "/"))
	case atom.Img:
		description := cmp.Or(attribute(node, "alt"), attribute(node, "title"))
		p.words = append(p.words, wordsOf(cmp.Or(description, "Image"))...)
		replace(node, bracketed("Image", description))
		return
	case atom.Td, atom.Th:
		node.AppendChild(&html.Node{Type: html.TextNode, Data: " |"})
		node.Parent.InsertBefore(&html.Node{Type: html.TextNode, Data: " "}, node)
		node.Data = "span"
	case atom.Table, atom.Caption, atom.Thead, atom.Tbody, atom.Tfoot, atom.Tr, atom.Details, atom.Summary:
		node.Data = "div"
	default:
	}
	for _, child := range slices.Collect(node.ChildNodes()) {
		p.visit(child, preformatted || node.DataAtom == atom.Pre)
	}
}

func replace(node *html.Node, text string) {
	node.Parent.InsertBefore(&html.Node{Type: html.TextNode, Data: text}, node)
	node.Parent.RemoveChild(node)
}

func attribute(node *html.Node, key string) string {
	for _, attr := range node.Attr {
		if attr.Key == key {
			return attr.Val
		}
	}
	return ""
}

func textIn(node *html.Node) string {
	var text strings.Builder
	for inner := range node.Descendants() {
		if inner.Type == html.TextNode {
			text.WriteString(inner.Data)
		}
	}
	return strings.TrimSpace(text.String())
}

// userOf returns the user that an address leads to, if any.
func userOf(address string) id.UserID {
	uri, _ := id.ParseMatrixURIOrMatrixToURL(address)
	return uri.UserID()
}
