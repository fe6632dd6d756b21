// Package markdown parses what people and models wrote into a tree that is
// safe to show in a chat: HTML is text, an image is a link, and a link leads
// to the web or to a mail address.
package markdown

import (
	"bufio"
	"cmp"
	"html"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	htmlrenderer "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

func dialect() goldmark.Markdown {
	without := func(parsers []util.PrioritizedValue, unwanted any) []util.PrioritizedValue {
		return slices.DeleteFunc(parsers, func(p util.PrioritizedValue) bool { return reflect.TypeOf(p.Value) == reflect.TypeOf(unwanted) })
	}
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(without(parser.DefaultBlockParsers(), parser.NewHTMLBlockParser())...),
			parser.WithInlineParsers(without(parser.DefaultInlineParsers(), parser.NewRawHTMLParser())...),
			parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
		)),
		// Clients drop the style that would align each cell, and it makes a table several times as large.
		goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignNone)), extension.Strikethrough, extension.Linkify),
		goldmark.WithRendererOptions(htmlrenderer.WithHardWraps()),
	)
}

// Parse returns the tree, which points into source. Its only kind of link is [ast.Link].
func Parse(source []byte) ast.Node {
	tree := dialect().Parser().Parse(text.NewReader(source))
	var links []ast.Node
	_ = ast.Walk(tree, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering && slices.Contains([]ast.NodeKind{ast.KindLink, ast.KindImage, ast.KindAutoLink}, node.Kind()) {
			links = append(links, node)
		}
		return ast.WalkContinue, nil
	})
	for _, link := range links {
		tame(link, source)
	}
	return tree
}

// HTML renders Markdown.
func HTML(markdown string) string {
	var out strings.Builder
	_ = dialect().Renderer().Render(&out, []byte(markdown), Parse([]byte(markdown))) // a Builder doesn't fail
	return strings.TrimSpace(out.String())
}

// Literal resolves the escapes and entities in a piece of text.
func Literal(source []byte) string {
	var escaped strings.Builder
	writer := bufio.NewWriter(&escaped)
	htmlrenderer.DefaultWriter.Write(writer, source)
	_ = writer.Flush()
	return html.UnescapeString(escaped.String())
}

// tame replaces a link or image by a plain link, or by text that shows where it would have led.
func tame(node ast.Node, source []byte) {
	var address, label string
	switch node := node.(type) {
	case *ast.Link:
		address = Literal(node.Destination)
	case *ast.Image:
		address = Literal(node.Destination)
	case *ast.AutoLink:
		address, label = string(node.URL(source)), string(node.Label(source))
		if node.AutoLinkType == ast.AutoLinkEmail && !strings.HasPrefix(address, "mailto:") {
			address = "mailto:" + address
		}
	}
	parent := node.Parent()
	add := func(child ast.Node) { parent.InsertBefore(parent, node, child) }
	if harmless(address) {
		link := ast.NewLink()
		link.Destination = []byte(address)
		add(link)
		add = func(child ast.Node) { link.AppendChild(link, child) }
	}
	labelled := node.HasChildren()
	for node.HasChildren() {
		add(node.FirstChild())
	}
	switch {
	case !labelled:
		add(verbatim(cmp.Or(label, address)))
	case !harmless(address) && address != "":
		add(verbatim(" (" + address + ")"))
	}
	parent.RemoveChild(parent, node)
}

func verbatim(words string) ast.Node {
	node := ast.NewString([]byte(words))
	node.SetRaw(true)
	return node
}

// toMessage matches what follows the # in a matrix.to link to a message.
var toMessage = regexp.MustCompile(`^/[!#][^/?]+/\$[^?]`)

// harmless leaves out matrix.to's links to users and rooms, which clients show as mentions.
func harmless(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	if parsed.Scheme != "http" && parsed.Scheme != "https" {
		return parsed.Scheme == "mailto"
	}
	if strings.TrimPrefix(strings.ToLower(parsed.Hostname()), "www.") == "matrix.to" {
		return toMessage.MatchString(parsed.Fragment)
	}
	return parsed.Host != ""
}
