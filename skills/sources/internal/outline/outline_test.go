package outline

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

// samples has, by a file's name, its text and then its title and passages.
var samples = map[string][]string{
	"travel.md": {
		"---\ntitle: \"Travel: the rules\"\nlayout: page\n---\n{% include \"banner\" %}\nBook early.\n\n## Hotels {#hotels}\n\n### [Abroad](/abroad)\n\n" +
			"Ask in {% channel \"travel\" %}{{ site.url }}.{% comment %}Draft{% endcomment %}<!-- Old -->\n\n```\n# {{ matrix.os }}\n```\n\nRail\n----\n\n" +
			"See [the form]({% page \"/form/\" %}) and [the map](https://example.org/map).\n\n## Air travel is not allowed\n",
		"Travel: the rules", ": Book early.", "Hotels/Abroad: Ask in travel.\n\n```\n# {{ matrix.os }}\n```",
		"Rail: See the form and [the map](https://example.org/map).", "Air travel is not allowed: Air travel is not allowed",
	},
	"Rules 0123456789abcdef0123456789abcdef.md": {"---\nNo front matter.\n\n---\nMore.", "Rules", ": No front matter.\n\nMore."},
	"list.md": {
		"# Kit\nBring:\n\n- a pen\n  - blue\n- a pad\n\n<table><tr><td>a<td>b\n\n<tr><td>1<td>2</table>\n",
		"Kit", "Kit: Bring:\n\n- a pen\n  - blue\n- a pad\n| a | b |\n|---|---|\n| 1 | 2 |",
	},
	"Leave_98765.html": {
		`<title>Wiki : Leave</title><script>track()</script><div id="breadcrumb-section">Wiki</div><h2>Days</h2><p>It is <b>30</b> &amp; more.<br>Ask.</p>` +
			`<ol><li>Plan<li>Tell</ol><h2>By site</h2><table><tr><th>Site<th>Kind<tr><td rowspan=2>Ulm<td><ul><li>full</ul><tr><td>half</table>`,
		"Wiki : Leave", "Days: It is 30 & more.\nAsk.\n\n1. Plan\n2. Tell", "By site: | Site | Kind |\n|---|---|\n| Ulm | full |\n| Ulm | half |",
	},
	"prices.csv":  {"Prices 2030;;\nItem;Net;Gross\nKäse, alt;1,50;1,79\nBrot;2,00;2,38", "prices", ": Prices 2030\n\n| Item | Net | Gross |\n|---|---|---|\n| Käse, alt | 1,50 | 1,79 |\n| Brot | 2,00 | 2,38 |"},
	"prices.xlsx": {"[sheet Fruit]\nItem,Net\n\"Quince, ripe\",3\n\n[sheet Notes]\nNone", "prices", "Fruit: | Item | Net |\n|---|---|\n| Quince, ripe | 3 |", "Notes: | None |"},
	"form.pdf":    {"[page 1]\nName\n\n[page 3]\nSign here", "form", "p1: Name", "p3: Sign here"},
	"plan.docx":   {"# Plan\nSteps:\n- Pack\n## Costs\n| What | Sum \n| Van | 90 ", "Plan", "Plan: Steps:\n\n- Pack", "Plan/Costs: | What | Sum |\n|---|---|\n| Van | 90 |"},
	"stray.tsv":   {"Item\tNet\n\"Best\" one\t3\nOther\t4", "stray", ": | Item | Net |\n|---|---|\n| \"Best\" one | 3 |\n| Other | 4 |"},
	"rule.md":     {"---\nNote: read this.\n\nAll of it.\n\n---\nCall `f[a](b)`.\n\n<aside>\nMail <pay@example.org>\n</aside>", "rule", ": Note: read this.\n\nAll of it.\n\nCall `f[a](b)`.\n\nMail pay@example.org"},
	"faq.html": {
		`<h2><button>Price?</button></h2><p><del>100</del> 25<sup>1</sup> <code>{{ x }}</code>{{ y }}<ul><li><div class="checkbox checkbox-on"></div>done` +
			`<li><table><tr><td>City<td>Max<tr><td>Bonn<td rowspan=2>90<tr><td>Rome</table></ul>`,
		"faq", "Price?: ~~100~~ 25^1 {{ x }}\n\n- [x] done\n| City | Max |\n|---|---|\n| Bonn | 90 |\n| Rome | 90 |",
	},
	"guide.rst":   {"Guide\n=====\n\nRead it.", "guide", ": Guide\n=====\n\nRead it."},
	"macros.xlsm": {"[sheet Fruit]\nItem,Net\nQuince,3", "macros", "Fruit: | Item | Net |\n|---|---|\n| Quince | 3 |"},
	"offset.xlsx": {
		"[sheet List]\n,Prices 2030\n,Item,,Colour,Net\n,Quince,,gold,3\n\n[sheet Cross]\n,Fares\n,,Bonn\n,Ulm,90",
		"offset", "List: Prices 2030\n\n| Item | Colour | Net |\n|---|---|---|\n| Quince | gold | 3 |", "Cross: Fares\n\n|  | Bonn |\n|---|---|\n| Ulm | 90 |",
	},
	"cross.csv": {",Bonn\nUlm,90", "cross", ": |  | Bonn |\n|---|---|\n| Ulm | 90 |"},
	"hidden.html": {
		`<body style="display:none"><div style="color:red; DISPLAY : none !important">Draft</div><p style="mso-display:none">Open<span style="display:none"> late</span>` +
			`<p style="display:none;display:block">daily<table><tr><td>Day<td style="display:none">Cost<td>From<tr style="display:none"><td>Sun<td>1<td>11<tr><td>Mon<td hidden>2<td>9</table>`,
		"hidden", ": Open\n\ndaily\n\n| Day | From |\n|---|---|\n| Mon | 9 |",
	},
	"wrapped.html": {
		`<font><span><h2>Old</h2><table><tr><th>a<th>b<tr><td>1<td>2</table></span></font><a href="https://example.org/card"><div><h2>Card</h2><ol><li>Plan</ol></div></a>` +
			`<del><ul><li>Gone</ul></del>`,
		"wrapped", "Old: | a | b |\n|---|---|\n| 1 | 2 |", "Card: 1. Plan\n\nhttps://example.org/card\n\n~~\nGone\n~~",
	},
	"reviewed.docx": {"Pay 7.\n\n# [footnotes]\nNet.\n\n# [comments]\nToo low?\n# Why\nRents.", "reviewed", ": Pay 7.", "[footnotes]: Net."},
	"titled.docx":   {"Internal\n[title] Travel\n[title] Policy\n# Hotels\nUp to 120.", "Travel Policy", ": Internal", "Travel Policy/Hotels: Up to 120."},
	"costs.xlsx":    {"[hidden sheet Costs]\nQuince,1\n [sheet Old]\nPear,2\n\n[sheet hidden gems]\nMedlar", "costs", "hidden gems: | Medlar |"},
	"memo.txt":      {"# no heading\n\n{{ stays }}", "memo", ": # no heading\n\n{{ stays }}"},
}

func TestPassagesFollowTheDocument(t *testing.T) {
	for name, sample := range samples {
		doc, err := Of(name, sample[0])
		require.NoError(t, err, name)
		got := []string{doc.Title}
		for _, passage := range doc.Passages {
			place := strings.Join(passage.Headings, "/")
			if passage.Page > 0 {
				place = fmt.Sprint("p", passage.Page)
			}
			got = append(got, place+": "+passage.Text)
		}
		require.Equal(t, sample[1:], got, name)
	}
}

func TestEachPassageOfALongTableOrListRepeatsItsLead(t *testing.T) {
	for name, c := range map[string]struct{ start, row, lead string }{
		"a.md":   {"Item | Price\n--- | ---:\n", "thing %d | 5\n", "| Item | Price |"},
		"b.md":   {"We pay for:\n\n", "- thing %d \n", "We pay for:"},
		"c.tsv":  {"Item\tPrice\n", "thing %d\t5\n", "| Item | Price |"},
		"d.html": {"<table><tr><th>Item<th>Price", "<tr><td>thing %d<td>5", "| Item | Price |"},
		"e.docx": {"| Item | Price \n", "| thing %d | 5 \n", "| Item | Price |"},
	} {
		text := c.start
		for i := range 400 {
			text += fmt.Sprintf(c.row, i)
		}
		doc, err := Of(name, text)
		require.NoError(t, err)
		require.Greater(t, len(doc.Passages), 3, name)
		rows := 0
		for _, passage := range doc.Passages {
			require.True(t, strings.HasPrefix(passage.Text, c.lead), passage.Text)
			rows += strings.Count(passage.Text, "thing")
		}
		require.Equal(t, 400, rows, name)
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	for name, text := range map[string]string{"a.md": strings.Repeat("> ", 5000) + "deep", "b.html": strings.Repeat("<div>", 5000), "c.md": strings.Repeat("<div>", 5000)} {
		_, err := Of(name, text)
		require.ErrorContains(t, err, "nested", name)
	}
}

func TestWhatWouldSwellInTheParserIsRefused(t *testing.T) {
	_, err := Of("a.html", strings.Repeat("<p><b id=1>x</p>", 400)+strings.Repeat("<p>x</p>", 5000))
	require.ErrorContains(t, err, "never closed")
	_, err = Of("a.md", strings.Repeat("# a\n", mostLines+1))
	require.ErrorContains(t, err, "lines")
}

func FuzzOf(f *testing.F) {
	for _, sample := range samples {
		f.Add(sample[0])
	}
	f.Add(strings.Repeat("Ein Satz über Käse. ", 200))
	f.Add(strings.Repeat("<!-- {{a}} {% raw %}", 500))
	f.Add(strings.Repeat("語", 2000))
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "")
		for _, ending := range slices.Sorted(maps.Keys(readers)) {
			doc, _ := Of("file"+ending, text)
			var all strings.Builder
			for _, passage := range doc.Passages {
				require.NotEmpty(t, passage.Text, ending)
				require.True(t, utf8.ValidString(passage.Text), ending)
				require.Less(t, len(passage.Text), longestLead+4*longestWhole, ending)
				all.WriteString(passage.Text)
			}
			if letters := func(text string) string { return strings.Join(strings.Fields(text), "") }; ending == ".txt" {
				require.Equal(t, letters(text), letters(all.String()))
			}
		}
	})
}
