package llm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
)

// Schema is the JSON Schema of a struct. Fields without omitempty are required,
// and a jsonschema tag describes a field to the model.
type Schema struct {
	resolved *jsonschema.Resolved // nil for one that can't be checked here
	encoded  json.RawMessage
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
	return Schema{resolved, encoded}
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

// ForeignSchema takes a tool server's schema. If that is in a dialect that
// can't be checked here, any JSON object fits it.
func ForeignSchema(encoded []byte) Schema {
	var schema jsonschema.Schema
	if json.Unmarshal(encoded, &schema) != nil || schema.Type != "object" {
		return Schema{encoded: []byte(`{"type":"object","properties":{}}`)}
	}
	if schema.Properties == nil { // OpenAI refuses an object without
		schema.Properties = map[string]*jsonschema.Schema{}
	}
	schema.Schema = "" // and Gemini this field
	resolved, _ := schema.Resolve(nil)
	return Schema{resolved, encode(&schema)}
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
// null counts as left out.
func (s Schema) Decode(text string, value any) error {
	var fields map[string]any
	if err := json.Unmarshal([]byte(text), &fields); err != nil || fields == nil {
		return errors.Join(errors.New("that isn't a JSON object"), err)
	}
	maps.DeleteFunc(fields, func(_ string, field any) bool { return field == nil })
	if s.resolved != nil {
		if err := s.resolved.Validate(fields); err != nil {
			return err
		}
	}
	return json.Unmarshal([]byte(text), value)
}

// Structured asks for an answer of type T that check, unless it is nil, accepts. The schema also
// goes into the first message, for services that ignore schemas. A model that
// gets it wrong is told why, and has one more try.
func Structured[T any](ctx context.Context, c *Client, request Request, check func(T) error) (T, error) {
	var none T
	schema := recentSchemaOf[T](request.Choices, request.Explained)
	request.format = &schema
	request.Messages = slices.Clone(request.Messages)
	if !request.Explained {
		request.Messages[0].Text += "\nAnswer with one JSON object and nothing else. Its schema:\n" + string(schema.encoded)
	}

	var fault error
	for range 2 {
		response, err := c.Chat(ctx, request)
		if err != nil {
			return none, err
		}
		var answer T
		if fault = schema.Decode(outermostObject(response.Message.Text), &answer); fault == nil {
			if check != nil {
				fault = check(answer)
			}
			if fault == nil {
				return answer, nil
			}
		}
		if request.Once {
			break
		}
		request.Messages = append(request.Messages,
			Message{Role: Assistant, Text: response.Message.Text},
			Message{Role: User, Text: fmt.Sprintf("That can't be used: %v. Send the corrected JSON object.", fault)})
	}
	return none, Failure{Cause: Malformed, Detail: fault}
}

// thinkingRoom is in tokens. Services count a model's thinking towards its limit.
const thinkingRoom = 3000

// Ask is a request of instructions, and the material that they are about.
// The answer may take maxTokens, and the model gets room to think on top of that.
func Ask(account Account, maxTokens int, instructions, material string) Request {
	request := Request{Account: account, Messages: []Message{{Role: System, Text: instructions}, {Role: User, Text: material}}}
	if maxTokens > 0 {
		request.MaxTokens = maxTokens + thinkingRoom
	}
	return request
}

// outermostObject drops a code fence or chatter around the JSON.
func outermostObject(text string) string {
	if start, end := strings.Index(text, "{"), strings.LastIndex(text, "}"); 0 <= start && start < end {
		return text[start : end+1]
	}
	return text
}
