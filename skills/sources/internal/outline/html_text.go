package outline

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// This file reads the text of an element.

func textOf(node *html.Node) string {
	var text strings.Builder
	writeText(&text, node)
	return text.String()
}

func writeText(text *strings.Builder, node *html.Node) {
	if node.Type == html.TextNode {
		text.WriteString(strings.ReplaceAll(node.Data, "\n", " "))
	}
	if node.Type != html.ElementNode {
		return
	}
	before, after := marks[node.Data][0], marks[node.Data][1]
	if box := checkbox(node); box != "" {
		before = box
	} else if address := attribute(node, "href"); node.Data == "a" && leadsOut(address) {
		before, after = "[", "]("+address+")"
	} else if !slices.Contains(inline, node.Data) {
		before, after = "\n", "\n"
	}
	text.WriteString(before)
	for child := range node.ChildNodes() {
		writeText(text, child)
	}
	text.WriteString(after)
}

// checkbox is empty for any other element. Notion draws its own.
func checkbox(node *html.Node) string {
	class, isInput := attribute(node, "class"), attribute(node, "type") == "checkbox"
	switch {
	case strings.Contains(class, "checkbox-on"), isInput && has(node, "checked"):
		return "[x] "
	case strings.Contains(class, "checkbox-off"), isInput:
		return "[ ] "
	}
	return ""
}

func verbatim(pre *html.Node) string {
	var text strings.Builder
	for node := range pre.Descendants() {
		if node.Type == html.TextNode {
			text.WriteString(node.Data)
		}
	}
	return text.String()
}

func tidyLines(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		if line = oneLine(line); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

func attribute(node *html.Node, key string) string {
	for _, a := range node.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}

func has(node *html.Node, key string) bool {
	return slices.ContainsFunc(node.Attr, func(a html.Attribute) bool { return a.Key == key })
}
