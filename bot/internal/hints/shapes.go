package hints

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A shape is a usual way to write a value. Its name stands for it in a hint, so that no value has to.
type shape struct {
	name    string
	pattern *regexp.Regexp
}

func newShape(name, pattern string) shape {
	return shape{name, regexp.MustCompile(`^(?:` + pattern + `)$`)}
}

// shapes are in the order in which they are tried, the more particular ones first. Their names are stored.
var shapes = []shape{
	newShape("YYYY-MM-DDThh:mm:ss.sssZ", `\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z`),
	newShape("YYYY-MM-DDThh:mm:ssZ", `\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ`),
	newShape("YYYY-MM-DDThh:mm:ss+hh:mm", `\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?[+-]\d\d:\d\d`),
	newShape("YYYY-MM-DDThh:mm:ss", `\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d`),
	newShape("YYYY-MM-DDThh:mm", `\d{4}-\d\d-\d\dT\d\d:\d\d`),
	newShape("YYYY-MM-DD hh:mm:ss", `\d{4}-\d\d-\d\d \d\d:\d\d:\d\d`),
	newShape("YYYY-MM-DD hh:mm", `\d{4}-\d\d-\d\d \d\d:\d\d`),
	newShape("YYYY-MM-DD", `\d{4}-\d\d-\d\d`),
	newShape("YYYY/MM/DD", `\d{4}/\d\d/\d\d`),
	newShape("YYYYMMDD", `20\d\d[01]\d[0-3]\d`),
	newShape("YYYY-MM", `\d{4}-[01]\d`),
	newShape("DD.MM.YYYY", `\d\d?\.\d\d?\.\d{4}`),
	newShape("MM/DD/YYYY", `(0?\d|1[0-2])/\d\d?/\d{4}`),
	newShape("DD/MM/YYYY", `\d\d?/(0?\d|1[0-2])/\d{4}`),
	newShape("DD-MM-YYYY", `\d\d-\d\d-\d{4}`),
	newShape("hh:mm:ss", `\d\d:\d\d:\d\d`),
	newShape("hh:mm", `\d\d:\d\d`),
	newShape("PT1H30M", `P(\d+[YMWD])+(T(\d+[HMS])+)?|PT(\d+[HMS])+`),
	newShape("1h30m", `(\d+[wdhms])+`),
	newShape("Unix time in ms", `[12]\d{12}`),
	newShape("Unix time in s", `[12]\d{9}`),
	newShape("UUID", `(?i)[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}`),
	newShape("+<digits only>", `\+\d{7,15}`),
	newShape("v1.2.3", `v\d+(\.\d+)+`),
	newShape("#rrggbb", `(?i)#[\da-f]{6}`),
	newShape("ABC-123", `[A-Z][A-Z\d]*-\d+`),
	newShape("name@domain", `[\w.+-]+@[\w.-]+\.\w+`),
	newShape("https://…", `https?://\S+`),
	newShape("/absolute/path", `/.*`),
	newShape("Area/City", `(Africa|America|Asia|Atlantic|Australia|Europe|Indian|Pacific)/[\w/-]+`),
	newShape("JSON", `(?s)\{.*\}|\[.*\]`),
	newShape("language-REGION", `[a-z]{2}-[A-Z]{2}`),
	newShape("language_REGION", `[a-z]{2}_[A-Z]{2}`),
}

// shapeOf returns the name of a value's shape, or nothing.
func shapeOf(value any) string {
	for _, s := range shapes {
		if s.pattern.MatchString(written(value)) {
			return s.name
		}
	}
	return ""
}

// shapeBeside is shapeOf for a value that has taken another's place. Only that can tell the day from the month in 05/03/2027.
func shapeBeside(value, earlier any) string {
	dayFirst, err := time.Parse("2/1/2006", written(value))
	if err == nil && dayFirst.Day() != int(dayFirst.Month()) && strings.HasPrefix(written(earlier), dayFirst.Format(time.DateOnly)) {
		return "DD/MM/YYYY"
	}
	return shapeOf(value)
}

func hasShape(value any, name string) bool {
	return slices.ContainsFunc(shapes, func(s shape) bool { return s.name == name && s.pattern.MatchString(written(value)) })
}

func written(value any) string {
	if number, ok := value.(float64); ok {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	text, _ := value.(string)
	return text
}

// usualLimits are the sizes that a hint can name.
var usualLimits = []int{1, 2, 3, 5, 8, 10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100, 140, 200, 250, 500, 1000, 2000, 5000, 10_000}

// limitWithin returns the largest usual limit that a size reaches, or nothing.
func limitWithin(size float64) string {
	for _, limit := range slices.Backward(usualLimits) {
		if float64(limit) <= size {
			return strconv.Itoa(limit)
		}
	}
	return ""
}
