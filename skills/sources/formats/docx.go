package formats

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// wordParts matches the parts of a DOCX that have text.
var wordParts = regexp.MustCompile(`^word/(document|footnotes|endnotes|comments|header|footer)\d*\.xml$`)

// commentsMark stands before the review comments. They come last, so that a source can end there.
const commentsMark = "# [comments]\n"

// readDOCX reads the XML itself. Go's libraries for the format are made for
// writing it, and drop the text of links, text boxes and tracked changes.
func readDOCX(data []byte, limit int) (string, error) {
	archive, err := openArchive(data)
	if err != nil {
		return "", err
	}
	var body, margins, comments string
	found, styles := false, styleNames(archive)
	for _, file := range archive.File {
		part := wordParts.FindStringSubmatch(file.Name)
		if part == nil {
			continue
		}
		text, err := wordText(file, styles, limit-len(body)-len(margins)-len(comments))
		text = strings.ReplaceAll(text, commentsMark, "#  [comments]\n") // an author's own heading isn't the mark
		switch {
		case err != nil:
			return "", err
		case part[1] == "document":
			body, found = text, true
		case strings.TrimSpace(text) == "":
		case part[1] == "comments":
			comments += "\n" + commentsMark + text
		default:
			margins += "\n# [" + part[1] + "]\n" + text
		}
	}
	if !found {
		return "", errDamaged
	}
	return body + margins + comments, nil
}

// styleNames has each style's name by its id. The ids are in the author's language, and the names in English.
func styleNames(archive *zip.Reader) map[string]string {
	const largestStyles = 4 << 20
	var sheet struct {
		Styles []struct {
			ID   string `xml:"styleId,attr"`
			Name struct {
				Value string `xml:"val,attr"`
			} `xml:"name"`
		} `xml:"style"`
	}
	if part, err := archive.Open("word/styles.xml"); err == nil {
		_ = xml.NewDecoder(io.LimitReader(part, largestStyles)).Decode(&sheet) // the text can do without
		_ = part.Close()
	}
	names := map[string]string{}
	for _, style := range sheet.Styles {
		names[style.ID] = style.Name.Value
	}
	return names
}

// A wordWriter turns a part's elements into lines.
type wordWriter struct {
	strings.Builder
	styles map[string]string
	// mark is what the paragraph begins with, once it turns out to have text.
	mark string
	// cells is how deep in tables it is, and span how many columns the cell takes.
	cells, span int
	inText      bool
}

// widestTable is what Word allows.
const widestTable = 63

// deepestElement is far beyond tables in text boxes in tables.
const deepestElement = 500

func wordText(file *zip.File, styles map[string]string, limit int) (string, error) {
	source, err := file.Open()
	if err != nil {
		return "", errDamaged
	}
	defer func() { _ = source.Close() }()

	w, depth := &wordWriter{styles: styles}, 0
	for decoder := xml.NewDecoder(source); w.Len() <= limit; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return w.String(), nil
		} else if err != nil || depth > deepestElement {
			return "", errDamaged
		}
		switch token := token.(type) {
		case xml.CharData:
			if w.inText {
				w.write(string(token))
			}
		case xml.StartElement:
			// These hold deleted text, a second copy of a text box, tab stops, and an earlier format.
			if !slices.Contains([]string{"del", "moveFrom", "Fallback", "tabs", "pPrChange"}, token.Name.Local) {
				depth++
				w.open(token)
			} else if decoder.Skip() != nil {
				return "", errDamaged
			}
		case xml.EndElement:
			depth--
			w.close(token.Name.Local)
		}
	}
	return "", ErrTooLong
}

func (w *wordWriter) write(text string) {
	beginsLine := w.Len() == 0 || strings.HasSuffix(w.String(), "\n")
	if looksMarked := strings.HasPrefix(text, "#") || strings.HasPrefix(text, "|"); w.mark == "" && beginsLine && looksMarked {
		w.mark = " "
	}
	if w.cells == 0 {
		w.WriteString(w.mark)
	}
	w.mark = ""
	w.WriteString(text)
}

// endLine keeps a table's row in one line.
func (w *wordWriter) endLine() {
	if w.cells > 0 {
		w.WriteString(" ")
	} else {
		w.WriteString("\n")
	}
}

func (w *wordWriter) open(element xml.StartElement) {
	w.inText = element.Name.Local == "t"
	switch element.Name.Local {
	case "pStyle":
		for _, id := range element.Attr {
			w.mark = markOfStyle(cmp.Or(w.styles[id.Value], id.Value))
		}
	case "numPr":
		w.mark = cmp.Or(w.mark, "- ")
	case "tc":
		w.cells++
		w.WriteString("| ")
	case "gridSpan":
		for _, columns := range element.Attr {
			w.span, _ = strconv.Atoi(columns.Value)
		}
	case "tab":
		w.write("\t")
	case "noBreakHyphen":
		w.write("-")
	case "br", "cr":
		w.endLine()
	}
}

func (w *wordWriter) close(name string) {
	switch w.inText = false; name {
	case "tc":
		w.WriteString(strings.Repeat("| ", max(1, min(w.span, widestTable))-1))
		w.cells, w.span = w.cells-1, 0
	case "p", "tr":
		w.mark = ""
		w.endLine()
	}
}

var headingStyle = regexp.MustCompile(`(?i)^heading ?([1-9])$`)

func markOfStyle(name string) string {
	if heading := headingStyle.FindStringSubmatch(name); heading != nil {
		level, _ := strconv.Atoi(heading[1])
		return strings.Repeat("#", level) + " "
	}
	if strings.HasPrefix(name, "List Bullet") || strings.HasPrefix(name, "List Number") {
		return "- "
	}
	return ""
}
