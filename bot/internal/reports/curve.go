package reports

import (
	"fmt"
	"math"
	"slices"
	"strings"

	chart "github.com/wcharczuk/go-chart/v2"

	"azubi/skills"
	"azubi/skills/access"
	"azubi/storage"
)

// Curve is a report that has only its weeks and ratings.
func Curve(tx *storage.Tx, library *skills.Library, audience access.Audience) (r Report) {
	r.countFeedback(tx, library, audience, library.Local(tx.Now()))
	return r
}

// SVG draws the curve, or nothing for fewer than two weeks. It holds only dates and numbers.
// A style sheet gives the colours, by the classes blank, axis, corrected and disliked.
func (r Report) SVG() (string, error) {
	if len(r.Weeks) < 2 {
		return "", nil
	}
	const mostLabels = 6
	corrected, disliked := r.Rates()
	step := math.Ceil(max(slices.Max(corrected), slices.Max(disliked), 1) / 4)
	// The library would give grid lines a style attribute, which the console's policy forbids.
	axis, none := chart.Style{ClassName: "axis", FontSize: 11}, chart.Hidden()
	graph := chart.Chart{
		Width: 600, Height: 230, Canvas: chart.Style{ClassName: "blank"},
		Background: chart.Style{ClassName: "blank", Padding: chart.Box{Top: 14, Left: 24, Right: 14, Bottom: 6}},
		XAxis:      chart.XAxis{Style: axis, GridMajorStyle: none, GridMinorStyle: none},
		YAxis:      chart.YAxis{Style: axis, Zero: chart.GridLine{Style: none}, GridMajorStyle: none, GridMinorStyle: none}, YAxisSecondary: chart.HideYAxis(),
	}
	var weeks []float64
	for i, week := range r.Weeks {
		tick := chart.Tick{Value: float64(i)}
		if len(r.Weeks) <= mostLabels || (len(r.Weeks)-i)%2 == 1 {
			tick.Label = week.Monday[5:]
		}
		weeks, graph.XAxis.Ticks = append(weeks, tick.Value), append(graph.XAxis.Ticks, tick)
	}
	for i := range 5 {
		graph.YAxis.Ticks = append(graph.YAxis.Ticks, chart.Tick{Value: float64(i) * step, Label: fmt.Sprint(float64(i) * step)})
	}
	line := func(class string, rates []float64) chart.Series {
		return chart.ContinuousSeries{XValues: weeks, YValues: rates, Style: chart.Style{ClassName: class, DotWidth: 3}}
	}
	graph.Series = []chart.Series{line("disliked", disliked), line("corrected", corrected)}
	var drawn strings.Builder
	err := graph.Render(chart.SVG, &drawn)
	return drawn.String(), err
}
