package markdown

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestNothingBecomesMarkupButFormattingAndPlainLinks(t *testing.T) {
	for source, want := range map[string]string{
		"<mx-reply>**a**</mx-reply>":           "<p>&lt;mx-reply&gt;<strong>a</strong>&lt;/mx-reply&gt;</p>",
		"<script>\nx":                          "<p>&lt;script&gt;<br>\nx</p>",
		"[you](https://Matrix.to/#/@a:b)":      "<p>you (https://Matrix.to/#/@a:b)</p>",
		"[you](https://matrix&#46;to/#/@a:b)":  "<p>you (https://matrix.to/#/@a:b)</p>",
		"<matrix:u/a:b>":                       "<p>matrix:u/a:b</p>",
		"[*x*](javascript:alert('<b>'))":       "<p><em>x</em> (javascript:alert('&lt;b&gt;'))</p>",
		"![chart](https://example.org/c.png)":  `<p><a href="https://example.org/c.png">chart</a></p>`,
		"See https://example.org/?a=1&b=2 too": `<p>See <a href="https://example.org/?a=1&amp;b=2">https://example.org/?a=1&amp;b=2</a> too</p>`,
	} {
		require.Equal(t, want, HTML(source))
	}
}

func TestOfMatrixLinksOnlyThoseToMessagesStayLinks(t *testing.T) {
	for address, stays := range map[string]bool{
		"https://matrix.to/#/!room:x.org/$event?via=x.org": true,
		"https://matrix.to/#/%21room%3Ax.org/%24event":     true,
		"https://matrix.to/#/%23alias:x.org/$event":        true,
		"https://matrix.to/#/!room:x.org?via=x.org":        false,
		"https://matrix.to/#/!room:x.org?via=/$event":      false,
		"https://matrix.to/#/!room:x.org/":                 false,
		"https://matrix.to/#/%23alias:x.org":               false,
		"https://matrix.to/#/@user:x.org/$event":           false,
		"https://www.matrix.to/#/@user:x.org":              false,
	} {
		want := "<p>it (" + address + ")</p>"
		if stays {
			want = `<p><a href="` + address + `">it</a></p>`
		}
		require.Equal(t, want, HTML("[it](<"+address+">)"))
	}
}
