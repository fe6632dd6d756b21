package hints

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"azubi/bot/internal/wording"
	"azubi/skills/runs"
)

const schema = `{"type":"object","required":["id"],"properties":{
	"id":{},"a":{},"b":{},"c":{},"d":{},"free":{"type":"object"},
	"state":{"anyOf":[{"enum":["open","closed","all"]},{"type":"null"}]},
	"team":{"type":"string","description":"Usually 'core'."},
	"filter":{"type":"object","properties":{"labels":{"type":"array","items":{"type":"string"}}}}}}`

func compare(before, failure, after string) []Lesson {
	return Compare([]byte(schema), false, []runs.ToolCall{{Arguments: before, Failure: failure}}, after)
}

func words(lessons []Lesson) string {
	var all []string
	for _, lesson := range lessons {
		all = append(all, strings.ReplaceAll(lesson.Words(wording.English), "`", ""))
	}
	return strings.Join(all, "; ")
}

func TestAChangeOfFormIsALessonThatTheWorkingCallFollows(t *testing.T) {
	for _, c := range [][3]string{
		{`"a":"2027-03-05"`, `"a":"05/03/2027"`, "a in the form DD/MM/YYYY"},
		{`"a":"2027-03-05"`, `"a":"03/05/2027"`, "a in the form MM/DD/YYYY"},
		{`"a":1804204800`, `"a":1804204800000`, "a in the form Unix time in ms"},
		{`"a":"Quince Ltd"`, `"a":"office@quince.example"`, "a in the form name@domain"},
		{`"a":7`, `"a":"7"`, "a as a JSON string"},
		{`"a":"x"`, `"a":["x"]`, "a built like [string]"},
		{`"free":{"salary":7}`, `"free":{"salary":"7"}`, "free.* as a JSON string"},
		{`"state":"Open"`, `"state":"open"`, `state as one of "open", "closed", "all", to the letter`},
		{`"state":"all"`, `"state":"open"`, `state with another value than "all"`},
		{``, `"team":"core"`, `team has to be given, with a value like "core", which has worked`},
		{``, `"team":"quince"`, "team has to be given"},
		{`"a":"x"`, ``, "a has to be left out"},
		{`"filter":{"labels":["Bug"]}`, `"filter":{"labels":["bug"]}`, "filter.labels[] in lower case"},
		{`"filter":{"labels":["a","b","c"]}`, `"filter":{"labels":["a","b"]}`, "filter.labels with no more than 2 items in one call"},
		{`"a":"main"`, `"a":"refs/heads/main"`, "a with a prefix in the pattern refs/heads/ before the plain value"},
		{`"a":"#sales"`, `"a":"sales"`, "a without a prefix in the pattern #"},
		{`"a":"+44 20 79"`, `"a":"442079"`, "a without any of the characters +␣"},
		{`"a":"Big Plan"`, `"a":"big-plan"`, "a in the pattern word-word"},
		{`"a":"France"`, `"a":"FRA"`, "a in the pattern AAA"},
		{`"a":"main"`, `"a":"quince:main"`, "a with a prefix in the pattern word: before the plain value"},
		{`"a":"4711"`, `"a":"00004711"`, "a padded with leading zeros to 8 characters"},
		{`"a":true`, `"a":"Y"`, `a in the pattern "Y"`},
		{`"a":["x"]`, `"a":[{"label":"x","quince":1}]`, `a[] built like {"label": string, "word": number}`},
		{`"a":"5 to 7"`, `"a":"5..7"`, "a in the pattern 9..9"},
		{`"a":500`, `"a":50`, "a no higher than 50"},
		{`"id":12.5`, `"id":1250`, "id in a smaller unit: the obvious number times 100"},
		{`"a":true,"b":0`, `"a":false,"b":7`, "a with the value false; b above zero"},
	} {
		before, after := "{"+c[0]+"}", "{"+c[1]+"}"
		lessons := compare(before, "No.", after)
		require.Equal(t, c[2], words(lessons))
		_, follows := lessons[0].followedBy(after)
		require.True(t, follows, c[2])
		_, followed := lessons[0].followedBy(before)
		require.Equal(t, lessons[0].Form == multiplied, followed, c[2])
	}
	require.Equal(t, `free built like {"WORD": string}`, words(compare(`{"free":{"town":"x"}}`, "No.", `{"free":{"TOWN":"x"}}`)))
	require.Equal(t, "a with no more than 12 characters", words(compare(`{"a":"The yearly meeting of partners"}`, "Too long.", `{"a":"Partners meet"}`)))
	require.Equal(t, "with no arguments but those of its schema", words(compare(`{"id":1,"salary":2}`, "No.", `{"id":1}`)))
}

func TestAChangeOfDataTeachesNothing(t *testing.T) {
	for _, c := range [][2]string{
		{`"id":4711`, `"id":50`},
		{`"id":"ABC-1"`, `"id":"XY-22"`},
		{`"id":"quince"`, `"id":"quince-gmbh"`},
		{`"id":"Quince"`, `"id":"Quince Ltd."`},
		{`"id":"7"`, `"id":"4711"`},
		{`"id":"docs/plan.md"`, `"id":"docs/other plan.md"`},
		{`"id":"ops@quince.example"`, `"id":"first.line@medlar.example"`},
		{`"id":"FRA"`, `"id":"DEU"`},
		{`"a":"2027-03-05"`, `"a":"2027-03-06"`},
		{`"id":1`, `"id":1,"secret_switch":true`},
		{`"id":1`, `"id":2,"team":"core"`},
		{`"id":1`, `"id":1,"a":1,"b":1,"c":1,"d":1`},
	} {
		for _, failure := range []string{"Not found.", "No."} {
			require.Empty(t, compare("{"+c[0]+"}", failure, "{"+c[1]+"}"), c)
		}
	}
}

func TestAFailureThatNamesAnArgumentChoosesAmongTheChanges(t *testing.T) {
	require.Equal(t, "team has to be given", words(compare(`{"id":1}`, "The Team is missing.", `{"id":2,"team":"quince","b":true}`)))
}

func TestNoLessonHasAnybodysData(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"zq", "ZQ", "Zqann", "ʒ", "8641", "/", ":", "#", "@", ".", " ", "-", ",", "\n"})
	text := rapid.Map(rapid.SliceOfN(pieces, 1, 6), func(all []string) string { return strings.Join(all, "") })
	for seed := range 3000 {
		one, other := text.Example(seed), text.Example(seed+3000)
		values := []any{one, other, one + other, other + one, strings.ToUpper(one), []string{one}, object{one: other}, object{one: 8641}, 8641, 864100, nil}
		call := func(i int) string {
			encoded, _ := json.Marshal(object{[]string{"a", "free", one}[seed%3]: values[i%len(values)]})
			return string(encoded)
		}
		stored, _ := json.Marshal(compare(call(seed/3), "a: use zqann", call(seed/33)))
		require.NotRegexp(t, `(?i)zq|ʒ|864`, string(stored))
	}
}

func TestARefusalOfOneCaseTeachesOnlyForms(t *testing.T) {
	require.Empty(t, compare(`{"id":7,"a":"quince"}`, `User "quince" not found`, `{"id":7}`))
	require.Empty(t, compare(`{"id":7,"state":"closed"}`, "Ticket 7 can't get that state while it has subtasks", `{"id":7,"state":"open"}`))
	require.Equal(t, "a in lower case", words(compare(`{"id":7,"a":"Quince"}`, "Ticket 7: user not found", `{"id":7,"a":"quince"}`)))
}

func TestNoHintSetsASwitchOfAToolWithEffects(t *testing.T) {
	forced := func(before string) string {
		return words(Compare([]byte(schema), true, []runs.ToolCall{{Arguments: before, Failure: "It has unmerged commits."}}, `{"a":true}`))
	}
	require.Empty(t, forced(`{"a":false}`))
	require.Equal(t, "a has to be given", forced(`{}`))
}
