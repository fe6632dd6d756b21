// Package schemas makes a tool's JSON Schema fit for a model's provider, in three steps. [Standard]
// translates older dialects, [Portable] keeps what most providers take, and [Gemini] and [Claude] go on from there.
package schemas

import (
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Object is a schema. Each step returns a new one.
type Object = map[string]any

// Standard returns a schema in draft 2020-12, which says what the original says, as far as Go can check that.
func Standard(encoded []byte) (Object, error) {
	var parsed any
	if err := json.Unmarshal(encoded, &parsed); err != nil && len(encoded) > 0 {
		return nil, errors.New("its schema isn't JSON")
	}
	if _, isObject := parsed.(Object); !isObject && parsed != nil && parsed != true {
		return nil, errors.New("its schema isn't a JSON object")
	}
	return standard(parsed), nil
}

// The keywords that hold further schemas: one, a list of them, or some by name.
var (
	holdOne   = []string{"items", "additionalProperties", "not", "if", "then", "else", "contains", "propertyNames"}
	holdList  = []string{"anyOf", "oneOf", "allOf", "prefixItems"}
	holdNamed = []string{"properties", "patternProperties", "$defs", "definitions"}
)

func standard(node any) Object {
	if node == false {
		return Object{"not": Object{}}
	}
	original, _ := node.(Object)
	schema := Object{}
	for keyword, value := range original {
		if value != nil || keyword == "const" {
			schema[keyword] = value
		}
	}
	for _, keyword := range []string{"$schema", "$id", "id", "additionalItems"} {
		delete(schema, keyword)
	}
	if tuple, ok := schema["items"].([]any); ok {
		schema["prefixItems"] = tuple
		delete(schema, "items")
	}
	standardRequired(schema)
	standardType(schema)
	standardBound(schema, "exclusiveMinimum", "minimum")
	standardBound(schema, "exclusiveMaximum", "maximum")
	if pattern, ok := schema["pattern"].(string); ok {
		if _, err := regexp.Compile(pattern); err != nil {
			describe(schema, "pattern")
		}
	}
	return eachChild(schema, standard)
}

// eachChild replaces the schemas within one, and returns that. Whether there may be further properties stays a boolean.
func eachChild(schema Object, change func(any) Object) Object {
	for keyword, value := range schema {
		_, isBoolean := value.(bool)
		switch {
		case keyword == "additionalProperties" && isBoolean:
		case slices.Contains(holdOne, keyword):
			schema[keyword] = change(value)
		case slices.Contains(holdList, keyword):
			changed := []any{}
			for _, child := range list(value) {
				changed = append(changed, change(child))
			}
			schema[keyword] = changed
		case slices.Contains(holdNamed, keyword):
			changed := Object{}
			for name, child := range object(value) {
				changed[name] = change(child)
			}
			schema[keyword] = changed
		}
	}
	return schema
}

// standardRequired moves a property's own "required": true, from draft 3, into its object's list.
func standardRequired(schema Object) {
	required := slices.DeleteFunc(slices.Clone(list(schema["required"])), func(name any) bool { _, isText := name.(string); return !isText })
	properties := object(schema["properties"])
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if object(properties[name])["required"] == true {
			required = append(required, name)
		}
	}
	setList(schema, "required", required)
}

var typeNames = map[string]string{
	"string": "string", "integer": "integer", "number": "number", "boolean": "boolean", "array": "array", "object": "object", "null": "null",
	"int": "integer", "float": "number", "bool": "boolean",
}

// standardType reads OpenAPI's "nullable". A type that doesn't exist, like "any" or "file", allows all.
func standardType(schema Object) {
	var types []any
	for _, written := range typesOf(schema) {
		name, _ := written.(string)
		if name = typeNames[strings.ToLower(name)]; name == "" {
			types = nil
			break
		}
		types = append(types, name)
	}
	if schema["nullable"] == true && len(types) > 0 {
		types = append(types, "null")
	}
	delete(schema, "nullable")
	if setList(schema, "type", types); len(list(schema["type"])) == 1 {
		schema["type"] = types[0]
	}
}

// standardBound reads draft 4, in which a boolean makes the bound beside it an exclusive one.
func standardBound(schema Object, exclusive, inclusive string) {
	set, isBoolean := schema[exclusive].(bool)
	if !isBoolean {
		return
	}
	delete(schema, exclusive)
	if bound, ok := schema[inclusive]; ok && set {
		schema[exclusive] = bound
		delete(schema, inclusive)
	}
}

// describe moves a keyword into the description, where the model still reads it and no provider parses it.
func describe(schema Object, keyword string) {
	value, ok := schema[keyword]
	if !ok {
		return
	}
	delete(schema, keyword)
	text, isText := value.(string)
	if !isText {
		text = string(Encode(value))
	}
	addDescription(schema, "("+keyword+": "+text+")")
}

func addDescription(schema Object, text string) {
	if description, _ := schema["description"].(string); !strings.Contains(description, text) {
		schema["description"] = strings.TrimSpace(description + " " + text)
	}
}

func typesOf(schema Object) []any {
	if name, ok := schema["type"].(string); ok {
		return []any{name}
	}
	return list(schema["type"])
}

// setList sets a keyword to a list without repeats, or removes it if there is nothing in that.
func setList(schema Object, keyword string, items []any) {
	var unique []any
	seen := map[string]bool{}
	for _, item := range items {
		if key := string(Encode(item)); !seen[key] {
			seen[key], unique = true, append(unique, item)
		}
	}
	if schema[keyword] = unique; len(unique) == 0 {
		delete(schema, keyword)
	}
}

func object(value any) Object { found, _ := value.(Object); return found }

func list(value any) []any { found, _ := value.([]any); return found }

// Encode is for values that have come from JSON.
func Encode(value any) json.RawMessage {
	data, _ := json.Marshal(value)
	return data
}
