package hints

import (
	"maps"
	"slices"
	"strings"
)

// A part is the schemas that may describe one value.
type part []object

// all returns a keyword's values, from each choice too.
func (p part) all(keyword string) (values []any) {
	for _, schema := range p {
		if value, ok := schema[keyword]; ok {
			values = append(values, value)
		}
		choices, _ := schema["anyOf"].([]any)
		values = append(values, partOf(choices).all(keyword)...)
	}
	return values
}

func partOf(schemas []any) (p part) {
	for _, schema := range schemas {
		if fields, ok := schema.(object); ok {
			p = append(p, fields)
		}
	}
	return p
}

func (p part) property(name string) (found part) {
	for _, properties := range partOf(p.all("properties")) {
		found = append(found, partOf([]any{properties[name]})...)
	}
	return found
}

func (p part) names() (names []string) {
	for _, fields := range p {
		names = slices.AppendSeq(names, maps.Keys(fields))
	}
	return names
}

func (p part) items() part { return partOf(p.all("items")) }

func (p part) requires(name string) bool {
	return slices.Contains(flat(p.all("required")), encode(name))
}

// listed returns the values that the schema allows by name, as JSON.
func (p part) listed() []string { return flat(append(p.all("enum"), p.all("const"))) }

// suggests reports whether a value is the schema's default, or stands in quotes in its description.
func (p part) suggests(value any) bool {
	text, isText := value.(string)
	quotes := func(description any) bool {
		return slices.ContainsFunc([]string{`"`, "'", "`"}, func(mark string) bool { return strings.Contains(written(description), mark+text+mark) })
	}
	isQuoted := isText && text != "" && len(text) <= longestWord && slices.ContainsFunc(p.all("description"), quotes)
	return isQuoted || slices.Contains(flat([]any{p.all("default")}), encode(value))
}

// flat returns the short items of lists, as JSON.
func flat(lists []any) (items []string) {
	for _, list := range lists {
		values, _ := list.([]any)
		for _, value := range values {
			if item := encode(value); len(item) <= longestWord && value != nil {
				items = append(items, item)
			}
		}
	}
	return items
}
