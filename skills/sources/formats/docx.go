package formats

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"slices"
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
	found, styles, repeater := false, readStyles(archive), newRepeater(limit)
	for _, file := range archive.File {
		part := wordParts.FindStringSubmatch(file.Name)
		if part == nil {
			continue
		}
		text, err := wordText(file, styles, repeater, limit-len(body)-len(margins)-len(comments))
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

// A wordWriter turns a part's elements into lines.
type wordWriter struct {
	bytes.Buffer
	styles wordStyles
	// mark is what the paragraph begins with, once it turns out to have text.
	mark string
	// cells are the open ones, the innermost last. The first stands for the page.
	cells    []wordCell
	repeater *repeater
	// Each run of text starts with the font of its paragraph's style.
	paragraphFont, font    font
	inTitle, inRun, inText bool
	// striking says that a ~~ is open. Word cuts a sentence into many runs, which share one pair.
	striking bool
}

// deepestElement is far beyond tables in text boxes in tables.
const deepestElement = 500

func wordText(file *zip.File, styles wordStyles, repeater *repeater, limit int) (string, error) {
	source, err := file.Open()
	if err != nil {
		return "", errDamaged
	}
	defer func() { _ = source.Close() }()

	w, depth := &wordWriter{styles: styles, cells: []wordCell{{}}, repeater: repeater}, 0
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
			if !w.skips(token.Name.Local) {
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

var (
	// These hold deleted text, a second copy of a text box, tab stops, and an earlier format.
	neverShown = strings.Fields("del moveFrom Fallback tabs pPrChange rPrChange trPrChange tcPrChange")
	runContent = strings.Fields("t tab noBreakHyphen br cr txbxContent ruby")
)

func (w *wordWriter) skips(element string) bool {
	if w.inRun && w.font.Hidden.isOn() && slices.Contains(runContent, element) {
		return true
	}
	return slices.Contains(neverShown, element)
}

func (w *wordWriter) write(text string) {
	beginsLine := w.Len() == 0 || bytes.HasSuffix(w.Bytes(), []byte("\n"))
	if looksMarked := strings.HasPrefix(text, "#") || strings.HasPrefix(text, "|"); w.mark == "" && beginsLine && looksMarked {
		w.mark = " "
	}
	if !w.inTable() {
		w.WriteString(w.mark)
	}
	w.mark = ""
	switch words, isStruck := strings.TrimLeft(text, " \t"), w.inRun && w.font.isStruck(); {
	case words == "":
	case !isStruck:
		w.endStrike()
	case !w.striking:
		w.WriteString(strings.TrimSuffix(text, words) + "~~")
		text, w.striking = words, true
	}
	w.WriteString(text)
}

// endStrike puts the ~~ right after the last word, where Markdown wants it.
func (w *wordWriter) endStrike() {
	if !w.striking {
		return
	}
	end := len(bytes.TrimRight(w.Bytes(), " \t"))
	space := string(w.Bytes()[end:])
	w.Truncate(end)
	w.WriteString("~~" + space)
	w.striking = false
}

// endLine keeps a table's row and a title in one line.
func (w *wordWriter) endLine() {
	w.endStrike()
	if w.inTable() || w.inTitle {
		w.WriteString(" ")
	} else {
		w.WriteString("\n")
	}
}

func (w *wordWriter) open(element xml.StartElement) {
	w.inText = element.Name.Local == "t"
	switch element.Name.Local {
	case "pStyle":
		id := attribute(element, "val")
		w.mark, w.paragraphFont = w.styles.mark(id), w.styles.font(id)
		w.inTitle = w.mark == titleMark
	case "r":
		w.inRun, w.font = true, w.paragraphFont
	case "txbxContent":
		w.inRun, w.paragraphFont = false, font{}
	case "rStyle":
		w.font = w.styles.font(attribute(element, "val")).over(w.font)
	case "vanish":
		w.font.Hidden = propertyOf(element)
	case "strike":
		w.font.Struck = propertyOf(element)
	case "dstrike":
		w.font.StruckTwice = propertyOf(element)
	case "numPr":
		w.mark = cmp.Or(w.mark, "- ")
	case "tbl":
		w.cell().inner = wordRow{}
	case "tr":
		w.cell().inner.column = 0
	case "gridBefore":
		w.cell().inner.column = number(element, "val")
	case "tc":
		w.beginCell()
	case "gridSpan":
		w.cell().span = number(element, "val")
	case "vMerge":
		w.cell().merge = propertyOf(element)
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
		w.endCell()
	case "r":
		w.inRun = false
	case "p", "tr":
		w.mark, w.paragraphFont, w.inTitle = "", font{}, false
		w.endLine()
	}
}
