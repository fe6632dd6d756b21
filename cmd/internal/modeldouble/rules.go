package modeldouble

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A rule is about one schema, and not those within it.
type rule func(part gjson.Result) error

// rules has what each provider demands of a tool's whole schema, and of each part. The message gets the tool's number, its name and the fault.
var rules = map[Provider]struct {
	message     string
	root, parts []rule
}{
	OpenAI:    {"Invalid schema for function '%[2]s': %[3]w", []rule{plainObject, hasProperties}, []rule{draft2020, arrayHasItems, simplePattern}},
	Anthropic: {"tools.%[1]d.custom.input_schema: %[3]w", []rule{plainObject, plainKeys}, []rule{draft2020}},
	Gemini:    {"Invalid value at 'tools[0].function_declarations[%[1]d].parameters': %[3]w", []rule{someProperties}, []rule{openAPI, arrayHasItems, requiredAreKnown}},
	XAI:       {"tool parameter root must be an object type: %[3]w, in the schema", []rule{plainObject}, nil},
	Groq:      {"invalid JSON schema for tool %[2]s, tools[%[1]d].function.parameters: %[3]w", []rule{plainObject}, []rule{draft2020, requiredAreKnown}},
	Ollama:    {"json: cannot unmarshal into Go struct field .tools.function.parameters: %[3]w", []rule{plainObject}, []rule{noBoolean}},
	LlamaCpp:  {"JSON schema conversion failed: %[3]w", nil, []rule{noBoolean, simplePattern, fitsAGrammar}},
}

var toolName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

func (p Provider) checkTool(number int, name string, schema gjson.Result) (err error) {
	if !toolName.MatchString(name) {
		return fmt.Errorf("tools[%d].name: String should match pattern %s", number, toolName)
	}
	if !schema.Exists() && p != Anthropic {
		return nil
	}
	for _, check := range rules[p].root {
		err = cmp.Or(err, check(schema))
	}
	for _, check := range rules[p].parts {
		err = cmp.Or(err, eachPart(schema, check))
	}
	if err != nil {
		return fmt.Errorf(rules[p].message, number, name, err)
	}
	return nil
}

func eachPart(schema gjson.Result, check rule) error {
	if !schema.Exists() {
		return nil
	}
	err := check(schema)
	for keyword, value := range schema.Map() {
		if slices.Contains([]string{"properties", "$defs", "definitions", "anyOf", "oneOf", "allOf", "prefixItems"}, keyword) {
			for _, child := range value.ForEach {
				err = cmp.Or(err, eachPart(child, check))
			}
		} else if keyword == "items" || keyword == "additionalProperties" && value.IsObject() {
			err = cmp.Or(err, eachPart(value, check))
		}
	}
	return err
}

func firstOf(part gjson.Result, keywords ...string) string {
	present := part.Map()
	if i := slices.IndexFunc(keywords, func(keyword string) bool { return present[keyword].Exists() }); i >= 0 {
		return keywords[i]
	}
	return ""
}

func refuseIf(broken bool, message string) error {
	if broken {
		return errors.New(message)
	}
	return nil
}

func plainObject(root gjson.Result) error {
	return refuseIf(root.Get("type").Str != "object" || firstOf(root, "oneOf", "anyOf", "allOf", "enum", "const", "not") != "",
		"schema must have type 'object' and not have 'oneOf'/'anyOf'/'allOf'/'enum'/'not' at the top level")
}

func hasProperties(root gjson.Result) error {
	return refuseIf(!root.Get("properties").IsObject(), "object schema missing properties")
}

func someProperties(root gjson.Result) error {
	return refuseIf(len(root.Get("properties").Map()) == 0, "properties: should be non-empty for OBJECT type")
}

var plainKey = regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)

func plainKeys(root gjson.Result) error {
	odd := slices.ContainsFunc(root.Get("properties.@keys").Array(), func(key gjson.Result) bool { return !plainKey.MatchString(key.Str) })
	return refuseIf(odd && root.Get("properties").Exists(), "Property keys should match pattern "+plainKey.String())
}

func draft2020(part gjson.Result) error {
	older := part.Get("exclusiveMinimum").IsBool() || part.Get("exclusiveMaximum").IsBool() || part.Get("required").IsBool() || part.Get("items").IsArray()
	return refuseIf(older, "JSON schema is invalid. It must match JSON Schema draft 2020-12")
}

func arrayHasItems(part gjson.Result) error {
	return refuseIf(strings.Contains(part.Get("type").Raw, `"array"`) && !part.Get("items").Exists(), "array schema missing items")
}

func simplePattern(part gjson.Result) error {
	pattern := part.Get("pattern").Str
	return refuseIf(strings.Contains(pattern, "(?") || strings.Contains(pattern, `\p`), "regex lookaround is not supported")
}

func requiredAreKnown(part gjson.Result) error {
	properties, required := part.Get("properties").Map(), part.Get("required")
	unknown := slices.ContainsFunc(required.Array(), func(name gjson.Result) bool { return !properties[name.Str].Exists() })
	return refuseIf(unknown || required.Raw == "[]", "'required' present but its property is not defined")
}

func noBoolean(part gjson.Result) error {
	return refuseIf(!part.IsObject(), "Unrecognized schema: "+part.Raw)
}

func fitsAGrammar(part gjson.Result) error {
	pattern := part.Get("pattern").Str
	anchored := strings.HasPrefix(pattern, "^") && strings.HasSuffix(pattern, "$")
	return cmp.Or(
		refuseIf(pattern != "" && !anchored, "Pattern must start with '^' and end with '$'"),
		refuseIf(strings.Contains(pattern, `\d`) || max(part.Get("maxLength").Int(), part.Get("maxItems").Int()) >= 2000, "failed to parse grammar"),
		refuseIf(part.Get("not").Exists(), "Unrecognized schema: "+part.Raw))
}

var openAPIKeywords = strings.Fields(`type format title description nullable enum items minItems maxItems properties required minProperties maxProperties
	minLength maxLength pattern example anyOf propertyOrdering default minimum maximum`)

func openAPI(part gjson.Result) error {
	for keyword := range part.Map() {
		if !slices.Contains(openAPIKeywords, keyword) {
			return fmt.Errorf("unknown name %q: Cannot find field", keyword)
		}
	}
	if part.Get("anyOf").Exists() {
		return refuseIf(len(part.Map()) > 1, "schema specified other fields alongside any_of")
	}
	kind, format := part.Get("type").Str, part.Get("format").Str
	notText := func(value gjson.Result) bool { return value.Str == "" }
	return cmp.Or(
		refuseIf(kind == "" || kind == "null", "schema didn't specify one type"),
		refuseIf(part.Get("enum").Exists() && kind != "string" || slices.ContainsFunc(part.Get("enum").Array(), notText), "enum: only allowed for STRING type"),
		refuseIf(part.Get("properties").Exists() && kind != "object", "properties: only allowed for OBJECT type"),
		refuseIf(kind == "string" && !slices.Contains([]string{"", "enum", "date-time"}, format), "format: only 'enum' and 'date-time' are supported for STRING type"))
}
