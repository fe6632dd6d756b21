package reports

import (
	"cmp"
	_ "embed"
	"fmt"
	"html"
	"io"
	"math"
	"slices"
	"strings"

	"azubi/bot/internal/wording"

	chart "github.com/wcharczuk/go-chart/v2"
	"github.com/wcharczuk/go-chart/v2/drawing"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
)

//go:embed page.html
var page string

const key = `<p class="key"><span style="color: #0b62c4">● %s</span> <span style="color: #c2410c">● %s</span></p>`

// HTML is the report as one page that loads and runs nothing.
func (r Report) HTML(l wording.Language) (string, error) {
	// People's words are escaped in the Markdown, and goldmark passes on no HTML.
	var details, drawn strings.Builder
	markdown := goldmark.New(goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignNone))))
	if err := cmp.Or(markdown.Convert([]byte(r.details(l)), &details), r.draw(&drawn)); err != nil {
		return "", err
	}
	// A template package would have the linker keep every method of every library, which costs megabytes of memory.
	text, figure := html.EscapeString, ""
	if drawn.Len() > 0 {
		figure = drawn.String() + fmt.Sprintf(key, text(l.Say(wording.ReportCorrected)), text(l.Say(wording.ReportDisliked)))
	}
	title := text(strings.Trim(l.Say(wording.ReportTitle, r.Date), "*"))
	return strings.NewReplacer("{language}", text(string(l)), "{title}", title, "{chart}", figure, "{details}", details.String()).Replace(page), nil
}

// draw writes an SVG with only dates and numbers in it.
func (r Report) draw(to io.Writer) error {
	if len(r.Weeks) < 2 {
		return nil
	}
	corrected, disliked := r.Rates()
	step := math.Ceil(max(slices.Max(corrected), slices.Max(disliked), 1) / 4)
	graph := chart.Chart{Width: 760, Height: 280, Background: chart.Style{Padding: chart.Box{Top: 16, Left: 16, Right: 16}}}
	var weeks []float64
	for i, week := range r.Weeks {
		weeks = append(weeks, float64(i))
		graph.XAxis.Ticks = append(graph.XAxis.Ticks, chart.Tick{Value: float64(i), Label: week.Monday[5:]})
	}
	for i := range 5 {
		graph.YAxis.Ticks = append(graph.YAxis.Ticks, chart.Tick{Value: float64(i) * step, Label: fmt.Sprint(float64(i) * step)})
	}
	for i, rates := range [][]float64{corrected, disliked} {
		colour := drawing.ColorFromHex([]string{"0b62c4", "c2410c"}[i])
		graph.Series = append(graph.Series, chart.ContinuousSeries{XValues: weeks, YValues: rates, Style: chart.Style{StrokeColor: colour, StrokeWidth: 2, DotColor: colour, DotWidth: 3}})
	}
	return graph.Render(chart.SVG, to)
}
