package config

import (
	"maps"
	"reflect"
	"slices"
	"strings"
)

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
		case isTable && takesTable(wanted):
			f.checkShape(key, inner, wanted)
		case !fits(values[name], wanted):
			f.fault(key, "has to be %s", describe(key, wanted))
		}
	}
}

func takesTable(wanted reflect.Type) bool {
	return wanted.Kind() == reflect.Struct || wanted.Kind() == reflect.Map
}

func fits(value any, wanted reflect.Type) bool {
	switch value := value.(type) {
	case string:
		return wanted.Kind() == reflect.String
	case int64:
		return wanted.Kind() == reflect.Int || wanted.Kind() == reflect.Float64 || wanted == reflect.TypeFor[Listen]()
	case float64:
		return wanted.Kind() == reflect.Float64
	case bool:
		return wanted.Kind() == reflect.Bool || wanted == reflect.TypeFor[*bool]()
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
		reflect.Pointer: "true or false, without quotes",
		reflect.Slice:   `a list of texts, like ["one", "two"]`,
		reflect.Struct:  "a table, which starts with the line [" + key + "]",
	}[wanted.Kind()]
}
