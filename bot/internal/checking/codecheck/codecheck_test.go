package codecheck

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"azubi/skills"
)

func checkOf(clause string) skills.RuleCheck {
	test, value, _ := strings.Cut(clause, " ")
	return skills.RuleCheck{Clauses: []skills.Clause{{Test: skills.Test(test), Value: value}}}
}

func TestClausesOnReplies(t *testing.T) {
	for clause, replies := range map[string]struct{ pass, fail []string }{
		"lacks #": {
			[]string{"# News\n\nOut now", "See https://example.org/a#b and [notes](#top)", "For C# and issue #12", "Run `ls #all`", "See example.org/a#b", "Join #help:example.org"},
			[]string{"Out now #launch", "#launch", "Out (#größer)", "**#new**", "## News #new", "Out ＃new", "#2024launch"},
		},
		"lacks !": {
			[]string{"Gladly!\n\n> It is out now.\n\nEnjoy!", "Here:\n---\nOut now.\n---\nHave fun!", "Here:\n```\nOut.\n```", "![a](b.png)", "Here:\n\n\"Out now.\"\n\nEnjoy!"},
			[]string{"Out now!", "It is out! And it has more:\n\nSearch.", "Here:\n\n> Out.\n\n#new #now!", "Here:\n\n> Out now!", "It is out! New:\n- search", "It is out at last, after a year!\n\n> Great.", "Out! Install it:\n\n```sh\nmake\n```", "Here:\n\nOut.\n\nTry it!"},
		},
		"lacks sorry|apolog":    {[]string{"Thanks for waiting"}, []string{"We're SORRY", "Our apologies"}},
		"lacks cost":            {[]string{"See https://example.org/cost"}, []string{"It costs little"}},
		"lacks example.org":     {[]string{"See above"}, []string{"See https://example.org/cost"}},
		"starts Hi":             {[]string{"Hi, Kern"}, []string{"Highlights"}},
		"no-pattern (?m)^$|x":   {[]string{"a\nb"}, []string{"a\n\nb"}},
		"lacks du":              {[]string{"Durch die Tür", "Modul"}, []string{"Hast du Zeit?", "**Du** bist dran"}},
		"lacks we're excited":   {[]string{"We ship"}, []string{"We’re *excited* to ship"}},
		"lacks <emoji>":         {[]string{"At 10:30:00, © us → you ➔ ✓"}, []string{"Go ▶️", "Done ✅", "Done 🎉", "Done :tada:"}},
		"lacks <bold>|<list>":   {[]string{"A *slanted* well-known word"}, []string{"A **bold** word", "One:\n- two"}},
		"lacks 请":               {[]string{"谢谢"}, []string{"你好请坐"}},
		"has SLA":               {[]string{"Our SLAs hold"}, []string{"Use Slack", "Here it is, without the SLA:\n\n> Hello there"}},
		"has #Otters":           {[]string{"Join us #otters"}, []string{"Join the otters"}},
		"contains Müller":       {[]string{"Herr Mu\u0308ller"}, []string{"Herr Maier"}},
		"starts [NEWS]":         {[]string{"**[NEWS]** Out", "Here it is:\n\n[NEWS] Out", "\"[NEWS] Out\""}, []string{"NEWS: out", "Out [NEWS]"}},
		"starts Fazit:":         {[]string{"Fazit:\nAlles gut.", "## Fazit: gut"}, []string{"Alles gut. Fazit: ja"}},
		"ends Best, Team North": {[]string{"Hi.\n\nBest,\n**Team North**.", "Here:\n\nHi. Best, Team North\n\nShall I send it?"}, []string{"Best, Team North. Bye"}},
		"pattern REF/\\d+":      {[]string{"Item REF/41"}, []string{"Item ref/41"}},
		"no-pattern \\d ?[ap]m": {[]string{"At 15:00"}, []string{"At 3 pm"}},
		"length 3":              {[]string{"One – two three", "Here is the text that you wanted:\n\nOne two three"}, []string{"One two three four"}},
		"max-sentences 2":       {[]string{"Dear Kern,\n\nDr. Lind kommt am 3. Mai, z. B. mittags. Version 2.4 is out.\n\nRegards", "Das gilt inkl. Versand bzw. Abholung. Danke."}, []string{"One. Two! Three?", "Take version 2. It is Plan B. Go.", "Out 🚀\nFast ⚡\nTry it."}},
		"exactly-items 2":       {[]string{"- a\n  - below\n- b", "1. a\n2. b", "• a\n• b", "  - a\n  - b", "**1. A** a\n**2. B** b"}, []string{"- a", "a, b"}},
		"min-paragraphs 2":      {[]string{"One.\r\n\r\nTwo."}, []string{"One.\nTwo."}},
		"max-characters 3":      {[]string{"ä👍🏽b"}, []string{"abcd"}},
	} {
		for want, texts := range map[bool][]string{true: replies.pass, false: replies.fail} {
			for _, text := range texts {
				require.Equal(t, want, len(Reply(text).Test(checkOf(clause), false)) == 0, "%s: %q", clause, text)
			}
		}
	}
}

func TestClausesOnCalls(t *testing.T) {
	call := Call(`{"channel":"#general","Labels":["ops"],"post":{"title":"Big news","text":"Version 2.4 is out!"},"priority":1}`, "owner")
	passes := func(clause, argument string, onCalls bool) bool {
		check := checkOf(clause)
		check.OnCalls, check.Argument = onCalls, argument
		return len(call.Test(check, false)) == 0
	}
	require.True(t, passes("lacks #", "", false))
	require.False(t, passes("lacks #", "", true))
	require.False(t, passes("lacks !", "", false))
	require.False(t, passes("max-words 2", "", false))
	require.True(t, passes("max-words 2", "title", true))
	require.True(t, passes("has ops", "label", true))
	require.False(t, passes("has ops", "priority", true))
	require.False(t, passes("has ops", "owner", true), "the tool declares it, and the call leaves it out")
	require.False(t, call.CanTest(skills.RuleCheck{Argument: "colour"}))
	for _, tagged := range []string{`{"text":"新版本发布了！#发布"}`, `{"text":"It is out","tags":["#launch"]}`} {
		require.NotEmpty(t, Call(tagged).Test(checkOf("lacks #"), false), tagged)
	}
}

func TestAQuestionBackIsShortAndEndsInAQuestion(t *testing.T) {
	for text, want := range map[string]bool{
		"Which version?": true, "Sure! I need two things:\n- Which version?\n- When?": true, "どれですか？": true,
		"It is out.": false, "It is out! #new\n\nHave you tried it?": false, "It is out. It is fast. It is free. Ready?": false, "Here it is:\n\nIt is out. Ready?": false,
	} {
		require.Equal(t, want, Reply(text).AsksBack(), text)
	}
}

func TestAClauseThatIsNotValidIsRefusedAndPassesAll(t *testing.T) {
	for _, clause := range []string{"has ", "lacks " + strings.Repeat("x", 301), "pattern (", "pattern (a{30}){30}", "pattern x*", "no-pattern (?s).", "max-words 0", "min-words many", "sings well"} {
		require.Error(t, Validate(checkOf(clause).Clauses[0]), clause)
		require.Empty(t, Reply("Out now").Test(checkOf(clause), false), clause)
	}
}

func FuzzReply(f *testing.F) {
	for _, seed := range []string{"", "---", "Here:\n\n> a\n\nb.", "```\n", strings.Repeat("> - ", 5000), "\"\"", "a:\n---\n---"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, sample := range []Sample{Reply(text), Call(text)} {
			sample.AsksBack()
			for _, test := range Tests() {
				require.LessOrEqual(t, len(sample.Test(checkOf(test+" 2"), false)), 1)
			}
		}
	})
}

// BenchmarkHundredRules reads a reply of 300 words, and applies checks of all kinds.
func BenchmarkHundredRules(b *testing.B) {
	reply := "Here is the post:\n\n" + strings.Repeat("**Version 2.4** is out, see https://example.org/notes#new for what it brings.\n\n- Search is faster.\n", 21)
	kinds := []string{"lacks word%d|other", "has phrase %d", "starts Tag %d", "ends Team %d", `pattern (?i)ref-%d\b`, `no-pattern \b%d ?[ap]m`, "max-words %d", "max-sentences %d", "min-items %d", "lacks <emoji>|#|%d"}
	var checks []skills.RuleCheck
	for i := range 100 {
		checks = append(checks, checkOf(fmt.Sprintf(kinds[i%len(kinds)], 100+i)))
	}
	for b.Loop() {
		sample := Reply(reply)
		for _, check := range checks {
			sample.Test(check, false)
		}
	}
}
