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
// A tool with effects teaches no switch's value, since that can be one like "force" which overrides a safeguard.
func Compare(schema []byte, effects bool, rejected []runs.ToolCall, worked string) (lessons []Lesson) {
	var root, after object
	if len(rejected) == 0 || json.Unmarshal(schema, &root) != nil || json.Unmarshal([]byte(worked), &after) != nil {
		return nil
	}
	words := newMasker(schema)
	for _, call := range rejected {
		var before object
		if json.Unmarshal([]byte(call.Arguments), &before) != nil {
			continue
		}
		c := comparison{words, call.Failure, effects}
		oneCase := c.isAboutOneCase(before, after)
		for _, found := range c.blamed(c.changesIn(part{root}, "", before, after)) {
			known := slices.ContainsFunc(lessons, func(other Lesson) bool { return other.Argument == found.Argument })
			if particular := oneCase && found.ChangesMeaning(); !known && !particular {
				lessons = append(lessons, found.Lesson)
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
func (c comparison) blamed(changes []change) []change {
	ofData := func(found change) bool { return found.Form == "" }
	named := slices.DeleteFunc(slices.Clone(changes), func(found change) bool { return !mentions(c.failure, found.name) })
	if len(named) > 0 {
		changes = slices.DeleteFunc(named, ofData)
	}
	if changes = slices.CompactFunc(changes, func(a, b change) bool { return a.Lesson == b.Lesson }); len(changes) > mostChanges || slices.ContainsFunc(changes, ofData) {
		return nil
	}
	return changes
}

// isAboutOneCase reports whether the failure lay with the things that the call named: one is missing, or the failure names one that has stayed.
func (c comparison) isAboutOneCase(before, after object) bool {
	for name, value := range before {
		if reflect.DeepEqual(value, after[name]) && !c.masker[strings.ToLower(written(value))] && mentions(c.failure, written(value)) {
			return true
		}
	}
	return aboutMissing.MatchString(c.failure)
}

func mentions(text, word string) bool {
	return word != "" && regexp.MustCompile(`(?i)(^|[^\pL\d_])`+regexp.QuoteMeta(word)+`($|[^\pL\d_])`).MatchString(text)
}

func (c comparison) changesIn(schema part, path string, before, after object) (changes []change) {
	all := object{}
	maps.Copy(all, before)
	maps.Copy(all, after)
	takesAnyNames := len(partOf(schema.all("properties")).names()) == 0
	for _, name := range slices.Sorted(maps.Keys(all)) {
		was, is, own := before[name], after[name], schema.property(name)
		below := func(name string) Lesson { return Lesson{Argument: strings.TrimPrefix(path+"."+name, ".")} }
		switch {
		case reflect.DeepEqual(was, is):
		case len(own) > 0 && len(name) <= longestWord:
			changes = append(changes, c.changesOf(own, change{below(name), name}, was, is, schema.requires(name))...)
		case takesAnyNames && was != nil && is != nil:
			changes = append(changes, c.changesOf(nil, change{below("*"), name}, was, is, true)...)
		case takesAnyNames && path != "" && c.outline(before) != c.outline(after):
			changes = append(changes, change{Lesson{Argument: path, Form: inOutline, Value: c.outline(after)}, name})
		case !takesAnyNames && is == nil:
			changes = append(changes, change{Lesson{Argument: path, Form: onlyListed}, name})
		default: // a name that the schema lacks is data too
			changes = append(changes, change{name: name})
		}
	}
	return changes
}

// changesOf compares two values of the argument that found names.
func (c comparison) changesOf(schema part, found change, was, is any, required bool) []change {
	switch {
	case is == nil:
		found.Form = leftOut
	case was == nil:
		found.Needed = true
		found.Form, found.Value = c.formOfNew(schema, is)
	case typeOf(was) != typeOf(is):
		found.Form, found.Value = c.formOfType(schema, was, is)
	case typeOf(is) == "object":
		return c.changesIn(schema, found.Argument, was.(object), is.(object))
	case typeOf(is) == "array":
		return c.changesOfItems(schema, found, was.([]any), is.([]any))
	default:
		found.Form, found.Value = c.formOfValue(schema, was, is, required)
	}
	return []change{found}
}

func (c comparison) changesOfItems(schema part, found change, was, is []any) []change {
	for i := range min(len(was), len(is)) {
		if !reflect.DeepEqual(was[i], is[i]) {
			found.Argument += "[]"
			return c.changesOf(schema.items(), found, was[i], is[i], true)
		}
	}
	if limit := limitWithin(float64(len(is))); len(is) < len(was) && limit != "" {
		found.Form, found.Value = shortList, limit
	}
	return []change{found}
}
