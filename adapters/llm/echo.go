package llm

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
)

// noSignature is what Google documents for a call that Gemini didn't make.
var noSignature = json.RawMessage(`{"google":{"thought_signature":"skip_thought_signature_validator"}}`)

// echoOf returns what to send back with a message.
func (e *endpoint) echoOf(request Request, message Message, quirks quirk) Echo {
	echo := message.Echo
	if echo.Model != e.Model || request.unsigned {
		echo = Echo{}
	}
	if len(message.Calls) == 0 || echo.Calls[message.Calls[0].ID] != nil {
		return echo
	}
	// Gemini signs only the first of several calls, and wants that signature on whichever comes first when one is made again alone.
	if signed := slices.Sorted(maps.Keys(echo.Calls)); len(signed) > 0 && !slices.ContainsFunc(message.Calls, func(call Call) bool { return echo.Calls[call.ID] != nil }) {
		echo.Calls = map[string]json.RawMessage{message.Calls[0].ID: echo.Calls[signed[0]]}
	} else if len(signed) == 0 && quirks&needsSignatures != 0 {
		echo.Calls = map[string]json.RawMessage{message.Calls[0].ID: noSignature}
	}
	return echo
}

// addDetail joins the fragments in which OpenRouter streams one block of reasoning. A signature ends a block.
func (a *assembly) addDetail(fragment object) {
	if len(a.details) == 0 || !continues(a.details[len(a.details)-1], fragment) {
		a.details = append(a.details, fragment)
		return
	}
	block := a.details[len(a.details)-1]
	for field, value := range fragment {
		sofar, _ := block[field].(string)
		more, _ := value.(string)
		if field == "text" || field == "summary" {
			block[field], a.size = sofar+more, a.size+len(more)
		} else if block[field] == nil || block[field] == "" {
			block[field] = value
		}
	}
}

func continues(block, fragment object) bool {
	differs := func(field string) bool {
		return block[field] != nil && fragment[field] != nil && !reflect.DeepEqual(block[field], fragment[field])
	}
	signature, _ := block["signature"].(string)
	isWhole := signature != "" || cmp.Or(block["data"], fragment["data"]) != nil
	return !isWhole && !slices.ContainsFunc([]string{"type", "index", "id"}, differs)
}
