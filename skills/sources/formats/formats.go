// Package formats turns people's files into text, for attachments and for sources.
// Its errors are causes that are fit to show.
package formats

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/asticode/go-astisub"

	"azubi/skills/internal/refusal"
	"azubi/skills/internal/skillmd"
)

// The errors of [Read].
var (
	ErrUnknown = refusal.New("the files that I read are text, Markdown, HTML, CSV, VTT, PDF, DOCX and XLSX, and PNG, JPEG, GIF and WebP images")
	// ErrTooLong means that a file has more text than was asked for.
	ErrTooLong = errors.New("too much text")
	ErrNoText  = refusal.New("it holds no text")

	errNotText      = refusal.New("it is a binary file or a damaged one; save it as UTF-8 text")
	errDamaged      = refusal.New("it is damaged, or not what its name says")
	errEncrypted    = refusal.New("it is encrypted; save a copy without the password")
	errScan         = refusal.New("it holds no text, so it seems to be a scan; run text recognition (OCR) on it, or send its pages as images in chat")
	errSlow         = refusal.New("reading it takes too long")
	errTooManyPages = refusal.New("it has more than %d pages", mostPages)
	errExpands      = refusal.New("it unpacks to more than %d MiB", largestUnpacked>>20)
)

const patience = time.Minute

// Content is what a file holds.
type Content struct {
	// Text has a line like "[page 3]" before each page of a PDF, and "[sheet Prices]" before each sheet of
	// a workbook, which is CSV. A hidden sheet has "[hidden sheet Costs]".
	// A DOCX has a line for each paragraph, marked with #, - or | as in Markdown.
	// Its title follows "[title] ". Its review comments come last, after the line "# [comments]".
	Text string
	// Image says that the file is for the model as it is.
	Image bool
	// BlankPages counts the pages of a PDF that have no text, as scans don't.
	BlankPages int
}

var (
	imageTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}
	// A file with one of these endings is refused without a download.
	unreadable = strings.Fields(".zip .gz .7z .rar .exe .dmg .doc .xls .ppt .pptx .odt .ods .odp .heic .tif .tiff .mp3 .m4a .ogg .wav .mp4 .mov .webm")
	textual    = strings.Fields(".txt .rst .adoc .md .markdown .mdx .html .htm .csv .tsv .vtt")
)

// Hopeless reports whether a file's name shows that Read would refuse it.
func Hopeless(name string) bool { return slices.Contains(unreadable, ending(name)) }

// IsImage reports whether a file is an image of a type that models take.
func IsImage(data []byte) bool { return slices.Contains(imageTypes, http.DetectContentType(data)) }

func ending(name string) string { return strings.ToLower(path.Ext(name)) }

// Read returns a file's content, with at most limit bytes of text.
func Read(ctx context.Context, name string, data []byte, limit int) (content Content, err error) {
	defer func() {
		if recover() != nil { // the parsers are other people's, and the files anyone's
			content, err = Content{}, errDamaged
		}
	}()
	if ending(name) == ".pdf" {
		compilePDFium(ctx) // before the file's time begins
	}
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errSlow)
	defer cancel()

	kind := ending(name)
	switch {
	case IsImage(data):
		return Content{Image: true}, nil
	case kind == ".pdf":
		content, err = readPDF(ctx, data, limit)
	case kind == ".docx":
		content.Text, err = readDOCX(data, limit)
	case kind == ".xlsx" || kind == ".xlsm":
		content.Text, err = readXLSX(ctx, data, limit)
	default:
		content.Text, err = readText(data)
		if err != nil && !slices.Contains(textual, kind) {
			err = ErrUnknown
		} else if kind == ".vtt" {
			content.Text = condenseVTT(content.Text)
		}
	}
	switch content.Text = strings.TrimSpace(content.Text); {
	case ctx.Err() != nil:
		return Content{}, context.Cause(ctx)
	case len(content.Text) > limit:
		return Content{}, ErrTooLong
	case err == nil && content.Text == "" && kind == ".pdf":
		return Content{}, errScan
	case err == nil && content.Text == "":
		return Content{}, ErrNoText
	}
	return content, err
}

func readText(data []byte) (string, error) {
	text, ok := skillmd.Decode(data)
	if !ok {
		return "", errNotText
	}
	return lineEnds.Replace(text), nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// misread matches what the VTT parser loses words on: a cue with a line that
// starts like another kind of block, two voices in a line, and a bare <.
var misread = regexp.MustCompile(`(?m)-->.*\n(.+\n)*(NOTE|STYLE|Region: |X-TIMESTAMP-MAP)|<v[ .].*<v[ .]|<[^>\n]*(<|$)`)

// condenseVTT keeps who said what, and when each speaker began. The cues' ids
// and times would take as much of a prompt as the words. A model can still read
// a file that doesn't parse in full, so that stays as it is.
func condenseVTT(vtt string) string {
	cues, err := astisub.ReadFromWebVTT(strings.NewReader(vtt))
	if err != nil || len(cues.Items) == 0 || misread.MatchString(vtt) {
		return vtt
	}
	var text strings.Builder
	speaker := ""
	for _, cue := range cues.Items {
		for i, line := range cue.Lines {
			unnamedCue := i == 0 && line.VoiceName == ""
			otherSpeaker := line.VoiceName != "" && line.VoiceName != speaker
			if unnamedCue || otherSpeaker {
				speaker = line.VoiceName
				fmt.Fprintf(&text, "\n[%s]", time.Time{}.Add(cue.StartAt).Format(time.TimeOnly))
				if speaker != "" {
					text.WriteString(" " + speaker + ":")
				}
			}
			text.WriteString(" " + strings.TrimSpace(line.String()))
		}
	}
	return text.String()
}
