package llm

import (
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"azubi/adapters/llm/internal/schemas"
)

// Schema is the JSON Schema of a struct. Fields without omitempty are required,
// and a jsonschema tag describes a field to the model.
type Schema struct {
	resolved *jsonschema.Resolved // nil for one that can't be checked here
	encoded  json.RawMessage
	// unfit says why no model can be given it.
	unfit error
}

// SchemaOf panics if T can't be described, which is a fault in the program.
func SchemaOf[T any]() Schema { return schemaOf[T](nil, false) }

// schemaOf can be lenient: it then asks for all that is required, but accepts an answer without the texts that may be empty.
func schemaOf[T any](choices map[string][]string, lenient bool) Schema {
	schema, err := jsonschema.For[T](nil)
	if err != nil {
		panic(err)
	}
	simplify(schema, choices)
	encoded := encode(schema)
	if lenient {
		relax(schema)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		panic(err)
	}
	return Schema{resolved: resolved, encoded: encoded}
}

// relax makes free texts optional, and choices that have a "none".
func relax(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	relax(schema.Items)
	schema.Required = slices.DeleteFunc(schema.Required, func(name string) bool {
		property := schema.Properties[name]
		return property.Type == "string" && (property.Enum == nil || slices.Contains(property.Enum, any("none")))
	})
	for _, property := range schema.Properties {
		relax(property)
	}
}

// recentSchemas has each type's last [recentSchema]. Making one costs as much as the rest of a call.
var recentSchemas sync.Map

type recentSchema struct {
	Schema
	choices map[string][]string
	lenient bool
}

func recentSchemaOf[T any](choices map[string][]string, lenient bool) Schema {
	stored, _ := recentSchemas.Load(reflect.TypeFor[T]())
	if recent, ok := stored.(recentSchema); ok && recent.lenient == lenient && maps.EqualFunc(recent.choices, choices, slices.Equal) {
		return recent.Schema
	}
	recent := recentSchema{Schema: schemaOf[T](choices, lenient), choices: map[string][]string{}, lenient: lenient}
	for field, values := range choices {
		recent.choices[field] = slices.Clone(values)
	}
	recentSchemas.Store(reflect.TypeFor[T](), recent)
	return recent.Schema
}

// ForeignSchema takes a tool server's schema, in any draft. The model gets a plainer one, and arguments are
// checked against the original. A tool whose schema can't be made fit is left out of every request.
func ForeignSchema(encoded []byte) Schema {
	standard, err := schemas.Standard(encoded)
	var portable schemas.Object
	if err == nil {
		portable, err = schemas.Portable(standard)
	}
	if err != nil {
		return Schema{encoded: []byte(`{"type":"object","properties":{}}`), unfit: err}
	}
	foreign := Schema{encoded: encode(portable)}
	if original := new(jsonschema.Schema); json.Unmarshal(encode(standard), original) == nil {
		foreign.resolved, _ = original.Resolve(nil)
	}
	return foreign
}

// simplify makes a slice a plain array, since not every service takes a list of types, and fills in the choices.
func simplify(schema *jsonschema.Schema, choices map[string][]string) {
	if schema == nil {
		return
	}
	if slices.Contains(schema.Types, "array") {
		schema.Type, schema.Types = "array", nil
	}
	simplify(schema.Items, choices)
	for name, property := range schema.Properties {
		for _, choice := range choices[name] {
			property.Enum = append(property.Enum, choice)
		}
		simplify(property, choices)
	}
}

// MarshalJSON implements [json.Marshaler].
func (s Schema) MarshalJSON() ([]byte, error) { return s.encoded, nil }

// Decode fills in value from a JSON object that fits the schema. A field that is
// null counts as left out, unless the schema wants it so.
func (s Schema) Decode(text string, value any) error {
	var fields map[string]any
	if err := json.Unmarshal([]byte(text), &fields); err != nil || fields == nil {
		return errors.Join(errors.New("that isn't a JSON object"), err)
	}
	written := maps.Clone(fields)
	maps.DeleteFunc(fields, func(_ string, field any) bool { return field == nil })
	if s.resolved != nil {
		if err := s.resolved.Validate(fields); err != nil && s.resolved.Validate(written) != nil {
			return err
		}
	}
	return json.Unmarshal([]byte(text), value)
}
