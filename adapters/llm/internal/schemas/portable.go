package schemas

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	// References that lead deeper than deepest are left open, and shallower ones too if there are more than mostParts.
	deepest   = 6
	mostParts = 3000
	// largestCount is the largest bound on a length. llama.cpp writes a rule for each repetition.
	largestCount = 200
)

// Portable takes a [Standard] schema. The result has an object at its root, and no references, boolean schemas or rare
// keywords. It may allow more than the original, since arguments are checked against that.
func Portable(standard Object) (Object, error) {
	for depth := deepest; depth >= 0; depth-- {
		walk := porter{root: standard, depth: depth}
		if schema := walk.port(standard); walk.parts <= mostParts {
			return asArguments(schema)
		}
	}
	return nil, fmt.Errorf("its schema has more than %d parts", mostParts)
}

// A porter goes through a schema once.
type porter struct {
	root         Object
	depth, parts int
	// following has the references that lead to the present part.
	following []string
}

var kept = []string{
	"type", "description", "enum", "const", "default", "examples", "format", "pattern", "properties", "required", "additionalProperties", "items", "anyOf", "oneOf", "allOf", "prefixItems",
	"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength", "maxLength", "minItems", "maxItems",
}

func (p *porter) port(node any) Object {
	original, schema := object(node), Object{}
	if p.parts++; p.parts > mostParts {
		return schema
	}
	for _, keyword := range kept {
		if value, ok := original[keyword]; ok {
			schema[keyword] = value
		}
	}
	if original["patternProperties"] != nil {
		schema["additionalProperties"] = true
	}
	eachChild(schema, p.port)
	for name, property := range object(original["properties"]) {
		if allowsNothing(property) {
			delete(object(schema["properties"]), name)
		}
	}
	choices := list(original["anyOf"])
	var open []any
	for i, choice := range list(schema["anyOf"]) {
		if !allowsNothing(choices[i]) { // which is how Zod writes "optional"
			open = append(open, choice)
		}
	}
	setList(schema, "anyOf", append(open, list(schema["oneOf"])...))
	if reference, ok := original["$ref"].(string); ok {
		merge(schema, p.follow(reference))
	}
	for _, part := range list(schema["allOf"]) {
		merge(schema, object(part))
	}
	if tuple := list(schema["prefixItems"]); len(tuple) > 0 {
		items := Object{}
		setList(items, "anyOf", tuple)
		schema["items"] = tidy(items)
	}
	for _, keyword := range []string{"oneOf", "allOf", "prefixItems"} {
		delete(schema, keyword)
	}
	return tidy(schema)
}

func allowsNothing(schema any) bool {
	refused, ok := object(schema)["not"].(Object)
	return ok && len(refused) == 0
}

// follow returns what a reference points to. Of one that leads in a circle or too deep, it keeps only the type.
func (p *porter) follow(reference string) Object {
	target := p.lookUp(reference)
	if len(p.following) >= p.depth || slices.Contains(p.following, reference) {
		if target["type"] == nil {
			return Object{}
		}
		return Object{"type": target["type"]}
	}
	p.following = append(p.following, reference)
	defer func() { p.following = p.following[:len(p.following)-1] }()
	return p.port(target)
}

// lookUp returns nil for a reference that points to nothing within the schema.
func (p *porter) lookUp(reference string) Object {
	pointer, local := strings.CutPrefix(reference, "#")
	pointer, err := url.PathUnescape(pointer)
	if !local || err != nil {
		return nil
	}
	var target any = p.root
	for _, step := range strings.Split(pointer, "/")[1:] {
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(list(target)) {
			target = list(target)[i]
		} else {
			target = object(target)[strings.NewReplacer("~1", "/", "~0", "~").Replace(step)]
		}
	}
	return object(target)
}

// merge adds to a schema what another demands as well. Where they differ, the first holds.
func merge(into, other Object) {
	for keyword, value := range other {
		switch _, has := into[keyword]; {
		case !has:
			into[keyword] = value
		case keyword == "required":
			setList(into, keyword, slices.Concat(list(into[keyword]), list(value)))
		case keyword == "properties":
			properties := maps.Clone(object(value))
			for name, own := range object(into[keyword]) {
				merge(object(own), object(properties[name]))
				properties[name] = own
			}
			into[keyword] = properties
		}
	}
}

var (
	// plainPattern is one that llama.cpp can make a grammar of: anchored, without escapes, special groups or large counts.
	plainPattern = regexp.MustCompile(`^\^(?:[\w .,:@/+*|\[\]-]|\{\d{1,2}(?:,\d{1,2})?\})+\$$`)
	// knownFormats are those that providers check the name of.
	knownFormats = []any{"date", "time", "date-time", "duration", "email", "hostname", "uri", "uuid", "ipv4", "ipv6"}
)

// tidy mends what is left of one part.
func tidy(schema Object) Object {
	if choices := list(schema["anyOf"]); len(choices) == 1 {
		delete(schema, "anyOf")
		merge(schema, object(choices[0]))
	}
	if schema["type"] == nil && schema["properties"] != nil {
		schema["type"] = "object"
	}
	if slices.Contains(typesOf(schema), "array") && schema["items"] == nil {
		schema["items"] = Object{}
	}
	if pattern, ok := schema["pattern"].(string); ok && !plainPattern.MatchString(pattern) {
		describe(schema, "pattern")
	}
	if !slices.Contains(knownFormats, schema["format"]) {
		describe(schema, "format")
	}
	for _, keyword := range []string{"minLength", "maxLength", "minItems", "maxItems"} {
		if count, _ := schema[keyword].(float64); count > largestCount {
			describe(schema, keyword)
		}
	}
	for _, keyword := range []string{"minimum", "maximum"} {
		if bound, _ := schema[keyword].(float64); math.Abs(bound) >= 1<<53-1 { // which only says that it is a number
			delete(schema, keyword)
		}
	}
	describe(schema, "examples")
	describe(schema, "multipleOf")
	return schema
}

// asArguments makes one object of a root that is a choice among several, and says in words which arguments go together.
func asArguments(schema Object) (Object, error) {
	if types := typesOf(schema); len(types) > 0 && !slices.Contains(types, "object") {
		return nil, errors.New("its arguments aren't an object")
	}
	root := Object{"type": "object", "properties": Object{}}
	for _, keyword := range []string{"description", "properties", "required", "additionalProperties"} {
		if value, ok := schema[keyword]; ok {
			root[keyword] = value
		}
	}
	if choices := objectChoices(schema); len(choices) > 0 {
		unite(root, choices)
	}
	return requireOnlyKnown(root), nil
}

func objectChoices(schema Object) (choices []Object) {
	for _, node := range list(schema["anyOf"]) {
		choice := object(node)
		if nested := objectChoices(choice); len(nested) > 0 {
			choices = append(choices, nested...)
		} else if types := typesOf(choice); len(types) == 0 || slices.Contains(types, "object") {
			choices = append(choices, choice)
		}
	}
	return choices
}

func unite(root Object, choices []Object) {
	forms, common := map[string][]any{}, slices.Clone(list(choices[0]["required"]))
	var sets []string
	for _, choice := range choices {
		var set []string
		for name, property := range object(choice["properties"]) {
			forms[name] = append(forms[name], property)
		}
		for _, name := range list(choice["required"]) {
			if fixed, ok := object(object(choice["properties"])[fmt.Sprint(name)])["const"]; ok {
				name = fmt.Sprintf("%v = %s", name, Encode(fixed))
			}
			set = append(set, fmt.Sprint(name))
		}
		common = slices.DeleteFunc(common, func(name any) bool { return !slices.Contains(list(choice["required"]), name) })
		sets = append(sets, cmp.Or(strings.Join(set, " and "), "none"))
	}
	properties := object(root["properties"])
	for name, all := range forms {
		if properties[name] == nil {
			property := Object{}
			setList(property, "anyOf", all)
			properties[name] = tidy(property)
		}
	}
	setList(root, "required", slices.Concat(list(root["required"]), common))
	if sets = slices.Compact(sets); len(sets) > 1 {
		addDescription(root, "Give one of these sets of arguments: "+strings.Join(sets, "; or ")+".")
	}
}

// requireOnlyKnown describes each required property that isn't, since some providers refuse such a name.
func requireOnlyKnown(node any) Object {
	schema := eachChild(maps.Clone(object(node)), requireOnlyKnown)
	for _, name := range list(schema["required"]) {
		if schema["properties"] == nil {
			schema["properties"], schema["type"] = Object{}, "object"
		}
		if properties := object(schema["properties"]); properties[fmt.Sprint(name)] == nil {
			properties[fmt.Sprint(name)] = Object{}
		}
	}
	return schema
}
