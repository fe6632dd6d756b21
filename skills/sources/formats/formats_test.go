package formats

import (
	"archive/zip"
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"
)

// pdf has a page for each text. PDFium mends the missing table of offsets.
func pdf(texts ...string) []byte {
	var kids, pages string
	for i, text := range texts {
		stream := fmt.Sprintf("BT /F 12 Tf 20 50 Td (%s) Tj ET", text)
		kids += fmt.Sprintf("%d 0 R ", 10+2*i)
		pages += fmt.Sprintf("%d 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 300 100]/Resources<</Font<</F 3 0 R>>>>/Contents %d 0 R>> endobj\n", 10+2*i, 11+2*i)
		pages += fmt.Sprintf("%d 0 obj <</Length %d>> stream\n%s\nendstream endobj\n", 11+2*i, len(stream), stream)
	}
	return fmt.Appendf(nil, "%%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n2 0 obj <</Type/Pages/Kids[%s]/Count %d>> endobj\n"+
		"3 0 obj <</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>> endobj\n%strailer <</Root 1 0 R>>", kids, len(texts), pages)
}

// zipped takes each file's name and then its content.
func zipped(t testing.TB, files ...string) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for file := range slices.Chunk(files, 2) {
		part, err := archive.Create(file[0])
		require.NoError(t, err)
		_, err = part.Write([]byte(file[1]))
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return data.Bytes()
}

func docx(t testing.TB, body string, otherFiles ...string) []byte {
	document := `<?xml version="1.0" encoding="UTF-8"?><w:document xmlns:w="w"><w:body>` + body + `</w:body></w:document>`
	return zipped(t, append([]string{"word/document.xml", document}, otherFiles...)...)
}

func run(format, text string) string {
	return "<w:r><w:rPr>" + format + "</w:rPr><w:t>" + text + "</w:t></w:r>"
}

func cell(format, text string) string {
	return "<w:tc><w:tcPr>" + format + "</w:tcPr><w:p>" + run("", text) + "</w:p></w:tc>"
}

func row(cells ...string) string { return "<w:tr>" + strings.Join(cells, "") + "</w:tr>" }

const mergeStart, mergeRest = `<w:vMerge w:val="restart"/>`, `<w:vMerge/>`

func xlsx(t *testing.T) []byte {
	book := excelize.NewFile()
	day, err := book.NewStyle(&excelize.Style{NumFmt: 14})
	require.NoError(t, err)
	require.NoError(t, book.SetSheetRow("Sheet1", "A1", &[]any{"Quince, ripe", nil, 3.5, time.Date(2030, 1, 2, 0, 0, 0, 0, time.UTC)}))
	require.NoError(t, book.SetCellStyle("Sheet1", "D1", "D1", day))
	_, err = book.NewSheet("Later")
	require.NoError(t, err)
	require.NoError(t, book.SetCellValue("Later", "A9", "Medlar"))
	data, err := book.WriteToBuffer()
	require.NoError(t, err)
	return data.Bytes()
}

func TestEachFormatBecomesText(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte("Käse\t3\r\nBrot\t2\r\n"))
	require.NoError(t, err)
	const call = "\ufeffWEBVTT\r\n\r\nid/1-0\r\n00:01:02.000 --> 00:01:03.000\r\n<v Sales>We ship\r\non Monday.</v>\r\n\r\n" +
		"00:01:03.000 --> 00:01:04.000\r\n<v Sales>R&amp;D agrees.</v>\r\n\r\n01:05.000 --> 01:06.000\r\n<v Support>Good.</v>\r\n"
	for name, c := range map[string]struct {
		data []byte
		want Content
	}{
		"list.txt":  {wide, Content{Text: "Käse\t3\nBrot\t2"}},
		"excel.csv": {[]byte("M\xfcller;5 \x80\r\n"), Content{Text: "Müller;5 €"}},
		"Makefile":  {[]byte("all:"), Content{Text: "all:"}},
		"call.vtt":  {[]byte(call), Content{Text: "[00:01:02] Sales: We ship on Monday. R&D agrees.\n[00:01:05] Support: Good."}},
		"odd.vtt":   {[]byte("No cues here."), Content{Text: "No cues here."}},
		"offer.PDF": {pdf(`K\344se`, "", "Total 3"), Content{Text: "[page 1]\nKäse\n\n[page 3]\nTotal 3", BlankPages: 1}},
		"book.xlsx": {xlsx(t), Content{Text: "[sheet Sheet1]\n\"Quince, ripe\",,3.5,2030-01-02\n\n[sheet Later]\nMedlar"}},
		"book.xlsm": {xlsx(t), Content{Text: "[sheet Sheet1]\n\"Quince, ripe\",,3.5,2030-01-02\n\n[sheet Later]\nMedlar"}},
		"plan.docx": {docx(t, `<w:p><w:pPr><w:pStyle w:val="Heading2"/><w:numPr/></w:pPr><w:r><w:t>Steps</w:t></w:r></w:p>`+
			`<w:p><w:pPr><w:numPr/></w:pPr><w:r><w:t>Pack</w:t></w:r></w:p><w:p><w:t># of vans</w:t></w:p>`+
			`<w:tr><w:tc><w:gridSpan w:val="2"/><w:t>a </w:t></w:tc><w:tc><w:t>c</w:t></w:tc></w:tr>`), Content{Text: "## Steps\n- Pack\n # of vans\n| a | | c"}},
		"memo.docx": {docx(t, `<w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr><w:r><w:t>Pay </w:t></w:r><w:del><w:r><w:delText>5</w:delText></w:r></w:del>`+
			`<w:ins><w:r><w:t>7</w:t></w:r></w:ins><w:hyperlink><w:r><w:t> here</w:t></w:r></w:hyperlink></w:p>`+
			`<w:tbl><w:tr><w:tc><w:p><w:r><w:t>a</w:t></w:r></w:p></w:tc><w:tc><w:p><w:r><w:t>b</w:t></w:r></w:p></w:tc></w:tr></w:tbl>`),
			Content{Text: "Pay 7 here\n| a | b"}},
		"reviewed.docx": {docx(t, `<w:p><w:pStyle w:val="Heading1"/><w:t>[comments]</w:t></w:p>`,
			"word/comments.xml", `<w:p><w:t>Too low?</w:t></w:p>`, "word/footnotes.xml", `<w:p><w:t>Net.</w:t></w:p>`),
			Content{Text: "#  [comments]\n\n# [footnotes]\nNet.\n\n# [comments]\nToo low?"}},
		"hidden.docx": {docx(t, `<w:p><w:pPr><w:rPr><w:vanish/></w:rPr></w:pPr>`+run("", "a")+run(`<w:vanish/>`, "X")+run(`<w:vanish w:val="0"/>`, "b")+
			run(`<w:vanish w:val="false"/>`, "c")+run(`<w:rPrChange><w:rPr><w:vanish/></w:rPr></w:rPrChange>`, "d")+run(`<w:rStyle w:val="Hint"/>`, "X")+
			`<w:r><w:rPr><w:vanish w:val="true"/></w:rPr><w:br/><w:txbxContent><w:p>`+run("", "X")+`</w:p></w:txbxContent></w:r></w:p>`+
			`<w:p><w:pPr><w:pStyle w:val="Hint"/></w:pPr>`+run("", "X")+run(`<w:vanish w:val="0"/>`, "e")+`</w:p><w:p>`+run("", "f")+`</w:p>`,
			"word/styles.xml", `<w:styles><w:style w:styleId="Hint"><w:basedOn w:val="Note"/></w:style>`+
				`<w:style w:styleId="Note"><w:basedOn w:val="Hint"/><w:rPr><w:vanish/></w:rPr></w:style></w:styles>`),
			Content{Text: "abcd\ne\nf"}},
		"struck.docx": {docx(t, `<w:p>`+run("", "Pay")+run(`<w:strike/>`, " 9")+run(`<w:dstrike/>`, "9 EUR ")+run(`<w:strike w:val="0"/>`, "120 EUR")+`</w:p>`+
			`<w:p><w:pPr><w:numPr/></w:pPr>`+run(`<w:strike/>`, "Fax")+`</w:p><w:p>`+run(`<w:strike/>`, " ")+run("", "Mail")+`</w:p>`),
			Content{Text: "Pay ~~99 EUR~~ 120 EUR\n- ~~Fax~~\n Mail"}},
		"titled.docx": {docx(t, `<w:p><w:pStyle w:val="Titel"/><w:t>Travel</w:t><w:br/><w:t>Policy</w:t></w:p><w:p><w:pStyle w:val="Heading1"/><w:t>Hotels</w:t></w:p>`,
			"word/styles.xml", `<w:styles><w:style w:styleId="Titel"><w:name w:val="Title"/></w:style></w:styles>`), Content{Text: "[title] Travel Policy\n# Hotels"}},
		"merged.docx": {docx(t, "<w:tbl>"+row(cell(mergeStart, "DACH"), cell("", "Ulm"), cell(mergeStart, "90"))+row(cell(mergeRest, ""), cell("", "Bern"), cell(mergeRest, ""))+
			row(cell(`<w:gridSpan w:val="2"/>`, "Other"), cell(`<w:vMerge w:val="continue"/>`, ""))+row(cell(mergeRest, ""), cell("", "Rome"), cell(mergeStart, ""))+"</w:tbl>"),
			Content{Text: "| DACH | Ulm | 90 \n| DACH | Bern | 90 \n| Other | | 90 \n|  | Rome |"}},
	} {
		got, err := Read(t.Context(), name, c.data, 1000)
		require.NoError(t, err, name)
		require.Equal(t, c.want, got, name)
	}
}

func TestWhatCantBeReadHasItsCause(t *testing.T) {
	long := strings.Repeat("word ", 30)
	var locked bytes.Buffer
	require.NoError(t, excelize.NewFile().Write(&locked, excelize.Options{Password: "secret"}))
	for name, c := range map[string]struct {
		data []byte
		want error
	}{
		"tool.csv":    {[]byte("MZ\x90\x00\x03"), errNotText},
		"noise.txt":   {[]byte("\xe4\x01\x9c\x17"), errNotText},
		"tool.bin":    {[]byte{0, 1, 2}, ErrUnknown},
		"empty.md":    {[]byte(" \n"), ErrNoText},
		"scan.pdf":    {pdf(""), errScan},
		"locked.pdf":  {bytes.Replace(pdf("word"), []byte("/Root 1 0 R"), []byte("/Root 1 0 R/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O("+strings.Repeat("o", 32)+")/U("+strings.Repeat("u", 32)+")>>"), 1), errEncrypted},
		"locked.xlsx": {locked.Bytes(), errEncrypted},
		"locked.docx": {locked.Bytes(), errEncrypted},
		"tome.pdf":    {pdf(make([]string, mostPages+1)...), errTooManyPages},
		"deep.docx":   {docx(t, strings.Repeat("<w:p>", 1000)+strings.Repeat("</w:p>", 1000)), errDamaged},
		"fake.pdf":    {[]byte("text"), errDamaged},
		"fake.docx":   {[]byte("text"), errDamaged},
		"book.docx":   {xlsx(t), errDamaged},
		"memo.xlsx":   {docx(t, ""), errDamaged},
		"long.txt":    {[]byte(long), ErrTooLong},
		"long.pdf":    {pdf("word", "word", "word", "word", "word", "word", "word", "word", "word"), ErrTooLong},
		"long.xlsx":   {sheet(t, "", sheetData(sheetRow("", long)), ""), ErrTooLong},
		"sums.xlsx":   {sheet(t, "", sheetData("<row><c><f>"+long+"</f></c></row>"), ""), ErrTooLong},
		"long.docx":   {docx(t, "<w:t>"+long+"</w:t>"), ErrTooLong},
	} {
		_, err := Read(t.Context(), name, c.data, 100)
		require.ErrorIs(t, err, c.want, name)
	}
}

func TestAMergedCellCantSwellAFile(t *testing.T) {
	long := strings.Repeat("word ", 40)
	for name, data := range map[string][]byte{
		"a.docx": docx(t, row(cell(mergeStart, long))+strings.Repeat(row(cell(mergeRest, "")), 100)),
		"b.xlsx": sheet(t, "", sheetData(sheetRow("", long), strings.Repeat(sheetRow("", "", "a"), 100))+`<mergeCell ref="A1:A999"/>`, ""),
	} {
		got, err := Read(t.Context(), name, data, 1000)
		require.NoError(t, err, name)
		require.Equal(t, 2, strings.Count(got.Text, long[:100]+"…"), name)
	}
}

func TestATranscriptKeepsEveryWordAndSpeaker(t *testing.T) {
	for _, cue := range []string{"NOTE THE DEADLINE", "First line\nSTYLE GUIDE IS DUE", "<v Sales>Yes</v> <v Support>No</v>", "<v Sales>Keep a<b and ship</v>"} {
		got, err := Read(t.Context(), "call.vtt", []byte("WEBVTT\n\n00:01.000 --> 00:02.000\n"+cue+"\n"), 1000)
		require.NoError(t, err)
		require.Contains(t, got.Text, cue)
	}
}

func FuzzWord(f *testing.F) {
	f.Add(`<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr><w:t>Käse</w:t></w:p>`)
	f.Add(`<w:tbl><w:tr><w:tc><w:tbl><w:tr><w:tc><w:t>a</w:t><w:br/></w:tc></w:tr></w:tbl></w:tc></w:tr></w:tbl>`)
	f.Add(run(`<w:vanish/>`, "a") + run(`<w:vanish w:val="0"/>`, "b"))
	f.Add("<w:p>" + run(`<w:strike/>`, " ä ") + "<w:tc>" + run("", " ") + "</w:tc></w:p>")
	f.Add(row(cell(mergeStart, strings.Repeat("語", 40))) + row(cell(mergeRest, "")) + "<w:tc>" + row(cell(mergeRest, "")) + "</w:tc>")
	f.Add(`<w:del><w:t>gone`)
	f.Fuzz(func(t *testing.T, body string) {
		text, err := readDOCX(docx(t, body), 1000) // and not Read, which would hide a panic
		require.True(t, utf8.ValidString(text))
		require.True(t, err != nil || len(text) <= 1000)
	})
}
