package adapters

import "azubi/adapters/internal/markdown"

// HTML renders Markdown that people and models have written. HTML in it stays
// text, an image becomes a link, and a link leads to the web or to a mail address.
func HTML(text string) string { return markdown.HTML(text) }
