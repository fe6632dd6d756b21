package outline

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// This file takes out of a page what isn't its content.

var (
	// furniture stands around a page's content. The ids are those of Confluence's export.
	furniture    = strings.Fields("head script style noscript template svg iframe nav footer select")
	furnitureIDs = strings.Fields("breadcrumb-section footer")
)

func prune(parent *html.Node) {
	for node := parent.FirstChild; node != nil; {
		next := node.NextSibling
		switch {
		case node.Type != html.ElementNode:
		case isFurniture(node), isHidden(node):
			parent.RemoveChild(node)
		default:
			prune(node)
		}
		node = next
	}
}

func isFurniture(element *html.Node) bool {
	return slices.Contains(furniture, element.Data) || slices.Contains(furnitureIDs, attribute(element, "id"))
}

func isHidden(element *html.Node) bool {
	if element.Data == "html" || element.Data == "body" { // a whole page is hidden only until its script has run
		return false
	}
	display := ""
	for declaration := range strings.SplitSeq(strings.ToLower(attribute(element, "style")), ";") {
		if property, value, _ := strings.Cut(declaration, ":"); strings.TrimSpace(property) == "display" {
			display, _, _ = strings.Cut(value, "!") // as in !important
		}
	}
	return has(element, "hidden") || strings.TrimSpace(display) == "none"
}
