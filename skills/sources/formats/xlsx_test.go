package formats

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func relationship(kind, target string) string {
	return `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="a" Target="` + target +
		`" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/` + kind + `"/></Relationships>`
}

// sheet is a workbook with the one sheet S, and a table on it.
func sheet(t testing.TB, state, content, table string) []byte {
	return zipped(t,
		"_rels/.rels", relationship("officeDocument", "xl/workbook.xml"),
		"xl/workbook.xml", `<workbook xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" `+
			`xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"><sheets><sheet name="S" sheetId="1" r:id="a" state="`+state+`"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels", relationship("worksheet", "/xl/worksheets/sheet7.xml"),
		"xl/worksheets/sheet7.xml", "<worksheet>"+content+"</worksheet>",
		"xl/worksheets/_rels/sheet7.xml.rels", relationship("table", "../tables/table1.xml"),
		"xl/tables/table1.xml", "<table>"+table+"</table>")
}

func sheetRow(attributes string, cells ...string) string {
	row := "<row " + attributes + ">"
	for _, cell := range cells {
		row += `<c t="str"><v>` + cell + "</v></c>"
	}
	return row + "</row>"
}

func sheetData(rows ...string) string { return "<sheetData>" + strings.Join(rows, "") + "</sheetData>" }

const (
	condition = `<autoFilter ref="A1:A3"><filterColumn colId="0"><filters><filter val="b"/></filters></filterColumn></autoFilter>`
	buttons   = `<autoFilter ref="A1:A3"><filterColumn colId="0" hiddenButton="1"/></autoFilter>`
)

var someHidden = sheetData(sheetRow(`hidden="false"`, "Item"), sheetRow(`hidden="1"`, "a"), sheetRow("", "b"), sheetRow(`r="7" hidden="true"`, "X"), sheetRow("", "c"))

var sheets = map[string]struct{ state, content, table, want string }{
	"hidden":      {state: "hidden", content: sheetData(sheetRow("", "a")), want: "[hidden sheet S]\na"},
	"very hidden": {state: "veryHidden", content: sheetData(sheetRow("", "[sheet T]")), want: "[hidden sheet S]\n [sheet T]"},
	"hidden columns": {
		content: `<cols><col min="1" max="1" hidden="0"/><col min="2" max="3" hidden="1"/><col min="5" max="999999999" hidden="1"/></cols>` +
			sheetData(sheetRow("", "a", "X", "X", "b", "X"), sheetRow("", "", "X"), sheetRow("", "c")),
		want: "[sheet S]\na,,,b\nc",
	},
	"hidden rows":              {content: someHidden, want: "[sheet S]\nItem\nb\nc"},
	"filter":                   {content: someHidden + condition, want: "[sheet S]\nItem\na\nb\nc"},
	"filter of a table":        {content: someHidden, table: condition, want: "[sheet S]\nItem\na\nb\nc"},
	"filter without condition": {content: someHidden + buttons + "<pageMargins/>", want: "[sheet S]\nItem\nb\nc"},
	"filter of a saved view":   {content: someHidden + "<customSheetViews>" + condition + "</customSheetViews>", want: "[sheet S]\nItem\nb\nc"},
	"merged": {
		content: sheetData(sheetRow("", "Pro", "5", "", "EUR"), sheetRow("", "", "10"), sheetRow(`r="9"`, "", "20")) +
			`<mergeCells><mergeCell ref="A1:A2"/><mergeCell ref="D1:E1048576"/><mergeCell ref="C1:C9"/><mergeCell ref="B8:B9"/><mergeCell ref="A9:A1"/><mergeCell ref="?"/></mergeCells>`,
		want: "[sheet S]\nPro,5,,EUR\nPro,10,,EUR\n,20,,EUR",
	},
	"merged from a hidden cell": {
		content: `<cols><col min="1" max="1" hidden="1"/></cols>` + sheetData(sheetRow(`hidden="1"`, "Pro", "", "5"), sheetRow("", "", "", "10")) + `<mergeCell ref="A1:B2"/>`,
		want:    "[sheet S]\n,Pro,10",
	},
	"formulas": {
		content: sheetData(`<row r="2"><c r="B2"><v>10</v></c><c r="C2"><f>B2*1.19</f><v/></c><c t="str"><f>B2&amp;B2</f></c>` +
			`<c><f>B2+1</f><v>11</v></c><c t="str"><f>T(B2)</f><v></v></c><c><v>0</v></c></row>`),
		want: "[sheet S]\n,10,=B2*1.19,=B2&B2,11,,0",
	},
}

func TestASheetIsReadAsItsAuthorSeesIt(t *testing.T) {
	for name, c := range sheets {
		got, err := Read(t.Context(), "book.xlsx", sheet(t, c.state, c.content, c.table), 1000)
		require.NoError(t, err, name)
		require.Equal(t, c.want, got.Text, name)
	}
}

func FuzzSheet(f *testing.F) {
	for _, c := range sheets {
		f.Add(c.content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		text, _ := readXLSX(t.Context(), sheet(t, "", content, ""), 1000) // and not Read, which would hide a panic
		require.Less(t, len(text), 5000)                                  // CSV adds quotes
	})
}
