package formats

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// A property is an element like <w:vanish w:val="0"/>.
type property struct {
	Value string `xml:"val,attr"`
}

func propertyOf(element xml.StartElement) *property { return &property{attribute(element, "val")} }

// isOn is true of a property without a value too.
func (p *property) isOn() bool {
	return p != nil && p.Value != "0" && p.Value != "false" && p.Value != "off"
}

// A font has the properties of text that change what it says. One that is nil is inherited.
type font struct {
	Hidden      *property `xml:"vanish"`
	Struck      *property `xml:"strike"`
	StruckTwice *property `xml:"dstrike"`
}

func (f font) over(inherited font) font {
	return font{
		Hidden:      cmp.Or(f.Hidden, inherited.Hidden),
		Struck:      cmp.Or(f.Struck, inherited.Struck),
		StruckTwice: cmp.Or(f.StruckTwice, inherited.StruckTwice),
	}
}

func (f font) isStruck() bool { return f.Struck.isOn() || f.StruckTwice.isOn() }

type wordStyle struct {
	ID      string   `xml:"styleId,attr"`
	Name    property `xml:"name"`
	BasedOn property `xml:"basedOn"`
	Font    font     `xml:"rPr"`
}

// wordStyles has each style by its id. The ids are in the author's language, and the names in English.
type wordStyles map[string]wordStyle

func readStyles(archive *zip.Reader) wordStyles {
	const largestStyles = 4 << 20
	var sheet struct {
		Styles []wordStyle `xml:"style"`
	}
	if part, err := archive.Open("word/styles.xml"); err == nil {
		_ = xml.NewDecoder(io.LimitReader(part, largestStyles)).Decode(&sheet) // the text can do without
		_ = part.Close()
	}
	styles := wordStyles{}
	for _, style := range sheet.Styles {
		styles[style.ID] = style
	}
	return styles
}

func (s wordStyles) font(id string) (found font) {
	const mostAncestors = 10 // since styles can be based on each other in a circle
	for i := 0; id != "" && i <= mostAncestors; i++ {
		found, id = found.over(s[id].Font), s[id].BasedOn.Value
	}
	return found
}

// titleMark isn't a #, since the title stands above the headings of the first level.
const titleMark = "[title] "

var headingStyle = regexp.MustCompile(`(?i)^heading ?([1-9])$`)

// mark is what a paragraph of a style begins with.
func (s wordStyles) mark(id string) string {
	name := cmp.Or(s[id].Name.Value, id)
	if heading := headingStyle.FindStringSubmatch(name); heading != nil {
		level, _ := strconv.Atoi(heading[1])
		return strings.Repeat("#", level) + " "
	}
	if strings.EqualFold(name, "Title") {
		return titleMark
	}
	if strings.HasPrefix(name, "List Bullet") || strings.HasPrefix(name, "List Number") {
		return "- "
	}
	return ""
}
