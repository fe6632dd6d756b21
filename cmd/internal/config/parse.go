package config

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/adrg/xdg"
	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

func readText(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	return text, err
}

// A file collects faults, each with the line of its key.
type file struct {
	path   string
	lines  map[string]int // by dotted key
	faults []error
}

func parse(path, text string) (Config, error) {
	var tree map[string]any
	if err := toml.Unmarshal([]byte(text), &tree); err != nil {
		return Config{}, syntaxFault(path, text, err)
	}
	f := &file{path: path, lines: keyLines(text)}
	config := defaults()
	if f.checkShape("", tree, reflect.TypeFor[Config]()); len(f.faults) == 0 {
		if err := toml.Unmarshal([]byte(text), &config); err != nil {
			return Config{}, fmt.Errorf("%s: %w", path, err)
		}
		f.checkValues(&config)
	}
	return config, errors.Join(f.faults...)
}

func syntaxFault(path, text string, err error) error {
	line, cause := 1, strings.TrimPrefix(err.Error(), "toml: ")
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = syntax.Position()
	}
	if lines := strings.Split(text, "\n"); strings.ContainsAny(lines[min(line, len(lines))-1], "\u00a0“”„‘’") {
		cause = "this line has curly quotes or a no-break space, as copied text often does"
	}
	return fmt.Errorf(`%s:%d: %s; a line reads like key = "text", key = 12 or [table]`, path, line, cause)
}

// fault reports a key at its line or, if the file lacks it, at its table's.
func (f *file) fault(key, format string, args ...any) {
	at := key
	for f.lines[at] == 0 && strings.Contains(at, ".") {
		at = at[:strings.LastIndexByte(at, '.')]
	}
	f.faults = append(f.faults, fmt.Errorf("%s:%d: %s %s", f.path, max(1, f.lines[at]), key, fmt.Sprintf(format, args...)))
}

// resolve makes a path relative to the config file, not to wherever Azubi was started.
func (f *file) resolve(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(xdg.Home, rest)
	}
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(f.path), path)
}

func keyLines(text string) map[string]int {
	lines := map[string]int{}
	var parser unstable.Parser
	parser.Reset([]byte(text))
	table := ""
	for parser.NextExpression() {
		expression := parser.Expression()
		key := table
		if expression.Kind != unstable.KeyValue {
			key = ""
		}
		for parts := expression.Key(); parts.Next(); {
			key = join(key, string(parts.Node().Data))
			if lines[key] == 0 {
				lines[key] = parser.Shape(parts.Node().Raw).Start.Line
			}
		}
		if expression.Kind != unstable.KeyValue {
			table = key
		}
	}
	return lines
}

func join(table, key string) string { return strings.TrimPrefix(table+"."+key, ".") }

// checkShape compares keys and types with the struct's. The decoder would do so
// too, but it stops at the first fault and speaks of Go types.
func (f *file) checkShape(table string, values map[string]any, shape reflect.Type) {
	var known []string
	types := map[string]reflect.Type{}
	if shape.Kind() == reflect.Map {
		for name := range values {
			types[name] = shape.Elem()
		}
	} else {
		for _, field := range reflect.VisibleFields(shape) {
			if name := field.Tag.Get("toml"); name != "-" && !field.Anonymous {
				known, types[name] = append(known, name), field.Type
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		key, wanted := join(table, name), types[name]
		inner, isTable := values[name].(map[string]any)
		switch {
		case wanted == nil:
			f.fault(key, "is unknown; the keys here are %s", strings.Join(known, ", "))
		case (wanted.Kind() == reflect.Struct || wanted.Kind() == reflect.Map) && isTable:
			f.checkShape(key, inner, wanted)
		case !fits(values[name], wanted):
			f.fault(key, "has to be %s", describe(key, wanted))
		}
	}
}

func fits(value any, wanted reflect.Type) bool {
	switch value := value.(type) {
	case string:
		return wanted.Kind() == reflect.String
	case int64:
		return wanted.Kind() == reflect.Int || wanted.Kind() == reflect.Float64
	case float64:
		return wanted.Kind() == reflect.Float64
	case bool:
		return wanted.Kind() == reflect.Bool
	case []any:
		return wanted.Kind() == reflect.Slice && !slices.ContainsFunc(value, func(item any) bool { return !fits(item, wanted.Elem()) })
	}
	return false
}

func describe(key string, wanted reflect.Type) string {
	if wanted == reflect.TypeFor[Secret]() {
		return wantSecret
	}
	return map[reflect.Kind]string{
		reflect.String:  "text in quotes",
		reflect.Int:     "a whole number, without quotes",
		reflect.Float64: "a number like 2.5, without quotes",
		reflect.Map:     "a table of names and their values",
		reflect.Bool:    "true or false, without quotes",
		reflect.Slice:   `a list of texts, like ["one", "two"]`,
		reflect.Struct:  "a table, which starts with the line [" + key + "]",
	}[wanted.Kind()]
}
