package reports

import (
	_ "embed"
	"html/template"
	"strings"

	"azubi/adapters"
	"azubi/bot/internal/wording"
)

//go:embed page.html
var page string

// HTML is the report as one page that loads and runs nothing.
func (r Report) HTML(l wording.Language) (string, error) {
	curve, err := r.SVG()
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = template.Must(template.New("").Parse(page)).Execute(&out, map[string]any{
		"Language": l, "Title": strings.Trim(l.Say(wording.ReportTitle, r.Date), "*"), "Details": template.HTML(adapters.HTML(r.details(l))),
		"Curve": template.HTML(curve), "Corrected": l.Say(wording.ReportCorrected), "Disliked": l.Say(wording.ReportDisliked),
	})
	return out.String(), err
}
