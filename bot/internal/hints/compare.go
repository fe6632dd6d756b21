package hints

import (
	"encoding/json"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"azubi/skills/runs"
)

const (
	// With more changes than mostChanges, nobody can tell which has helped.
	mostChanges = 3
	// longestWord is for a name or a value from the schema, in bytes. mostListed is how many values a hint lists.
	longestWord, mostListed = 64, 12
)

// Compare returns what a call that has worked teaches beside those that were rejected before it, the latest first.
// A failure's words only choose among the changes, by naming an argument. None of them enters a lesson.
func Compare(schema []byte, rejected []runs.ToolCall, worked string) (lessons []Lesson) {
	var root, after object
	if json.Unmarshal(schema, &root) != nil || json.Unmarshal([]byte(worked), &after) != nil {
		return nil
	}
	for _, call := range rejected {
		var before object
		if json.Unmarshal([]byte(call.Arguments), &before) != nil {
			continue
		}
		for _, c := range blamed(changesIn(part{root}, "", before, after), call.Failure) {
			if !slices.ContainsFunc(lessons, func(known Lesson) bool { return known.Argument == c.Argument }) {
				lessons = append(lessons, c.Lesson)
			}
		}
	}
	return lessons
}

// A change is a difference between two calls. Without a form, it is one of their data, such as another id.
type change struct {
	Lesson
	// name is the argument's own, as a failure would have it.
	name string
}

// blamed returns the changes that can be taken for the reason why a call works.
func blamed(changes []change, failure string) []change {
	ofData := func(c change) bool { return c.Form == "" }
	if named := slices.DeleteFunc(slices.Clone(changes), func(c change) bool { return !mentions(failure, c.name) }); len(named) > 0 {
		changes = slices.DeleteFunc(named, ofData)
	}
	if len(changes) > mostChanges || slices.ContainsFunc(changes, ofData) {
		return nil
	}
	return changes
}

func mentions(text, word string) bool {
	return word != "" && regexp.MustCompile(`(?i)(^|[^\pL\d_])`+regexp.QuoteMeta(word)+`($|[^\pL\d_])`).MatchString(text)
}

func changesIn(schema part, path string, before, after object) (changes []change) {
	all := maps.Clone(after)
	maps.Copy(all, before)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		was, is, own := before[name], after[name], schema.property(name)
		argument := strings.TrimPrefix(path+"."+name, ".")
		switch {
		case reflect.DeepEqual(was, is):
		case len(own) > 0 && len(name) <= longestWord:
			changes = append(changes, changesOf(own, change{Lesson{Argument: argument}, name}, was, is, schema.requires(name))...)
		case was != nil && is != nil && len(schema.all("properties")) == 0: // in an object with any names
			changes = append(changes, changesOf(nil, change{Lesson{Argument: strings.TrimPrefix(path+".*", ".")}, name}, was, is, true)...)
		case is == nil && len(schema.all("properties")) > 0:
			changes = append(changes, change{Lesson{Argument: path, Form: onlyListed}, name})
		default: // a name that the schema lacks is data too
			changes = append(changes, change{name: name})
		}
	}
	return changes
}

// changesOf compares two values of the argument that c names.
func changesOf(schema part, c change, was, is any, required bool) []change {
	wasFields, _ := was.(object)
	isFields, _ := is.(object)
	wasItems, _ := was.([]any)
	isItems, _ := is.([]any)
	switch {
	case is == nil:
		c.Form = leftOut
	case was == nil:
		c.Needed = true
		c.Form, c.Value = formOfNew(schema, is)
	case reflect.TypeOf(was) != reflect.TypeOf(is):
		c.Form, c.Value = ofType, typeOf(is)
		if form, value := formOfValue(schema, was, is, required); form == inShape || form == oneOf {
			c.Form, c.Value = form, value
		}
	case isFields != nil:
		return changesIn(schema, c.Argument, wasFields, isFields)
	case isItems != nil:
		return changesOfItems(schema, c, wasItems, isItems)
	default:
		c.Form, c.Value = formOfValue(schema, was, is, required)
	}
	return []change{c}
}

func changesOfItems(schema part, c change, was, is []any) []change {
	for i := range min(len(was), len(is)) {
		if !reflect.DeepEqual(was[i], is[i]) {
			c.Argument += "[]"
			return changesOf(schema.items(), c, was[i], is[i], true)
		}
	}
	if limit := limitWithin(float64(len(is))); len(is) < len(was) && limit != "" {
		c.Form, c.Value = shortList, limit
	}
	return []change{c}
}
