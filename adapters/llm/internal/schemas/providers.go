package schemas

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
)

var claudesName = regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)

// Claude takes a [Portable] schema, and leaves out the arguments whose names Anthropic refuses.
func Claude(portable Object) (Object, error) {
	schema, properties := maps.Clone(portable), Object{}
	for name, property := range object(portable["properties"]) {
		if claudesName.MatchString(name) {
			properties[name] = property
		} else if slices.Contains(list(portable["required"]), any(name)) {
			return nil, fmt.Errorf("it needs the argument %q, and Anthropic takes no such name", name)
		}
	}
	schema["properties"] = properties
	return schema, nil
}

// Gemini takes a [Portable] schema, and keeps to Google's part of OpenAPI. It returns nil for a tool without arguments.
func Gemini(portable Object) (Object, error) {
	if len(object(portable["properties"])) == 0 {
		return nil, nil
	}
	return gemini(portable), nil
}

// anything stands in for a schema without a type.
var anything = []any{"string", "number", "boolean", "object"}

func gemini(node any) Object {
	schema := maps.Clone(object(node))
	delete(schema, "additionalProperties")
	if fixed, ok := schema["const"]; ok {
		schema["enum"] = []any{fixed}
		delete(schema, "const")
	}
	choices, types := list(schema["anyOf"]), typesOf(schema)
	if schema["properties"] != nil {
		choices = nil // they only say which of those go together
	}
	delete(schema, "anyOf")
	switch {
	case len(choices) > 0:
	case len(types) == 1 && types[0] != "null":
		return geminiOfOneType(schema)
	case len(types) == 0 && schema["enum"] != nil:
		choices = ofTypes(typesOfValues(list(schema["enum"])))
	case len(types) == 0:
		choices = ofTypes(anything)
	default:
		choices = ofTypes(types)
	}
	// A choice may have nothing beside it, so each branch gets the rest.
	delete(schema, "type")
	var branches []any
	for _, choice := range choices {
		branch := maps.Clone(object(choice))
		merge(branch, schema)
		delete(schema, "description")
		if branch["type"] == "null" {
			schema["description"] = branch["description"]
		} else if fitted := gemini(branch); fitted["anyOf"] != nil {
			branches = append(branches, list(fitted["anyOf"])...)
		} else {
			branches = append(branches, fitted)
		}
	}
	switch len(branches) {
	case 0:
		return Object{"type": "string", "nullable": true}
	case 1:
		return object(branches[0])
	}
	return Object{"anyOf": branches}
}

func geminiOfOneType(schema Object) Object {
	for keyword, of := range map[string]string{"properties": "object", "required": "object", "items": "array"} {
		if schema["type"] != of {
			delete(schema, keyword)
		}
	}
	if schema["description"] == nil {
		delete(schema, "description")
	}
	if len(object(schema["properties"])) == 0 {
		delete(schema, "properties")
	}
	if schema["type"] == "string" {
		setList(schema, "enum", slices.DeleteFunc(slices.Clone(list(schema["enum"])), func(value any) bool { text, _ := value.(string); return text == "" }))
	} else {
		describe(schema, "enum")
	}
	if schema["format"] != "date-time" {
		describe(schema, "format")
	}
	describe(schema, "exclusiveMinimum")
	describe(schema, "exclusiveMaximum")
	return eachChild(schema, gemini)
}

func ofTypes(types []any) (choices []any) {
	for _, name := range types {
		choices = append(choices, Object{"type": name})
	}
	return choices
}

func typesOfValues(values []any) (types []any) {
	for _, value := range values {
		name := "string"
		switch value.(type) {
		case float64:
			name = "number"
		case bool:
			name = "boolean"
		}
		if !slices.Contains(types, any(name)) {
			types = append(types, name)
		}
	}
	return types
}
