package schemas

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func portable(t *testing.T, schema string) (Object, error) {
	t.Helper()
	standard, err := Standard([]byte(schema))
	require.NoError(t, err)
	return Portable(standard)
}

// with is a tool's schema whose one argument has the given one.
func with(argument string) string { return `{"type":"object","properties":{"a":` + argument + `}}` }

func TestAnArgumentIsMadePortable(t *testing.T) {
	for written, want := range map[string]string{
		`{}`:   `{}`,
		`true`: `{}`,
		`{"type":"number","minimum":0,"exclusiveMinimum":true,"maximum":9,"exclusiveMaximum":false}`: `{"type":"number","exclusiveMinimum":0,"maximum":9}`,
		`{"type":"String","nullable":true,"description":null,"title":"A"}`:                           `{"type":["string","null"]}`,
		`{"type":"array"}`: `{"type":"array","items":{}}`,
		`{"type":"array","items":[{"type":"number"},{"type":"number"}]}`:    `{"type":"array","items":{"type":"number"}}`,
		`{"anyOf":[{"not":{}},{"type":"string"}],"description":"A."}`:       `{"type":"string","description":"A."}`,
		`{"oneOf":[{"type":"string"},{"type":"number"}]}`:                   `{"anyOf":[{"type":"string"},{"type":"number"}]}`,
		`{"type":"string","pattern":"^[a-z]{2,8}$"}`:                        `{"type":"string","pattern":"^[a-z]{2,8}$"}`,
		`{"type":"string","pattern":"^(?!x)\\d+$","maxLength":2000}`:        `{"type":"string","description":"(pattern: ^(?!x)\\d+$) (maxLength: 2000)"}`,
		`{"properties":{"b":{"type":"string","required":true},"no":false}}`: `{"type":"object","properties":{"b":{"type":"string"}},"required":["b"]}`,
		`{"allOf":[{"properties":{"b":{}}},{"required":["c"]}]}`:            `{"type":"object","properties":{"b":{},"c":{}},"required":["c"]}`,
		`{"$ref":"https://example.org/a.json"}`:                             `{}`,
		`{"$ref":"#"}`:                                                      `{"type":"object","properties":{"a":{"type":"object"}}}`,
	} {
		got, err := portable(t, with(written))
		require.NoError(t, err)
		require.JSONEq(t, with(want), string(Encode(got)), written)
	}
}

func TestAChoiceAtTheRootBecomesOneObjectWithAllArguments(t *testing.T) {
	got, err := portable(t, `{"$defs":{"id":{"type":"string"}},"anyOf":[
		{"type":"object","properties":{"by":{"const":"id"},"id":{"$ref":"#/$defs/id"}},"required":["by","id"]},
		{"type":"object","properties":{"by":{"const":"name"},"name":{"type":"string"}},"required":["by","name"]},
		{"type":"string"}]}`)
	require.NoError(t, err)
	require.JSONEq(t, `{"type":"object","required":["by"],"description":"Give one of these sets of arguments: by = \"id\" and id; or by = \"name\" and name.",
		"properties":{"by":{"anyOf":[{"const":"id"},{"const":"name"}]},"id":{"type":"string"},"name":{"type":"string"}}}`, string(Encode(got)))
}

func TestReferencesThatMultiplyAreFollowedLessDeeply(t *testing.T) {
	var definitions []string
	for level := range 30 {
		var properties []string
		for i := range 10 {
			properties = append(properties, fmt.Sprintf(`"p%d":{"$ref":"#/$defs/d%d"}`, i, level+1))
		}
		definitions = append(definitions, fmt.Sprintf(`"d%d":{"type":"object","properties":{%s}}`, level, strings.Join(properties, ",")))
	}
	got, err := portable(t, `{"$ref":"#/$defs/d0","$defs":{`+strings.Join(definitions, ",")+`}}`)
	require.NoError(t, err)
	require.Len(t, got["properties"], 10)
	require.Less(t, len(Encode(got)), 100_000)
}

func TestASchemaThatCantBeMadeFitSaysWhy(t *testing.T) {
	_, err := portable(t, `{"type":"string"}`)
	require.EqualError(t, err, "its arguments aren't an object")
	odd, _ := portable(t, `{"properties":{"a[b]":{},"c":{}}}`)
	fitted, err := Claude(odd)
	require.NoError(t, err)
	require.Equal(t, Object{"c": Object{}}, fitted["properties"])
	odd["required"] = []any{"a[b]"}
	_, err = Claude(odd)
	require.ErrorContains(t, err, `"a[b]"`)
}

func TestGeminiGetsItsPartOfOpenAPI(t *testing.T) {
	for written, want := range map[string]string{
		`{"type":["string","null"],"description":"A."}`:                            `{"type":"string","description":"A."}`,
		`{"anyOf":[{"type":"null"},{"const":"x"},{"const":1}],"description":"A."}`: `{"anyOf":[{"type":"string","enum":["x"],"description":"A."},{"type":"number","description":"(enum: [1])"}]}`,
		`{"type":"string","format":"uuid"}`:                                        `{"type":"string","description":"(format: uuid)"}`,
		`{"type":"null"}`:                                                          `{"type":"string","nullable":true}`,
		`{"type":"integer","exclusiveMinimum":0}`:                                  `{"type":"integer","description":"(exclusiveMinimum: 0)"}`,
		`{"type":"object","properties":{},"additionalProperties":true}`:            `{"type":"object"}`,
		`{}`: `{"anyOf":[{"type":"string"},{"type":"number"},{"type":"boolean"},{"type":"object"}]}`,
	} {
		got, _ := portable(t, with(written))
		got, err := Gemini(got)
		require.NoError(t, err)
		require.JSONEq(t, with(want), string(Encode(got)), written)
	}
}

func FuzzNoSchemaCausesAPanic(f *testing.F) {
	f.Add(`{"anyOf":[{"required":["a",{}],"properties":{"a":{"$ref":"#/anyOf/0"}}},true],"type":["object",7],"properties":[]}`)
	f.Add(with(`{"type":["array","object"],"items":[false],"allOf":[{"format":{}},{"properties":{"b":1}}],"enum":[[],null]}`))
	f.Fuzz(func(_ *testing.T, schema string) {
		if standard, err := Standard([]byte(schema)); err == nil {
			if fitted, err := Portable(standard); err == nil {
				_, _ = Claude(fitted)
				_, _ = Gemini(fitted)
			}
		}
	})
}
