package slack

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"azubi/adapters"
)

// mostLinked is how many linked messages count.
const mostLinked = 5

var (
	token     = regexp.MustCompile(`<([^<>|]+)(?:\|([^<>]*))?>`)
	permalink = regexp.MustCompile(`^https://(?:[\w.-]+\.)?slack(?:-gov)?\.com/archives/(\w+)/p(\d{10})(\d{6})`)
	unescape  = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&")
	escape    = strings.NewReplacer("<", "&lt;", ">", "&gt;", "&", "&amp;")
)

// read is the one way from a message to an event, with all that people see of it. The result has no sender or channel yet.
func (a *Adapter) read(ctx context.Context, channel string, m message) (event adapters.Event, err error) {
	event = adapters.Event{Type: adapters.Message, ID: idOf(channel, m.TS), Sent: a.clock.local(m.TS)}
	if m.Thread != m.TS {
		event.Thread = idOf(channel, m.Thread)
	}
	text := m.Text
	if m.User == a.self.UserID && len(m.Blocks) > 0 {
		text = "" // it is only the beginning of the blocks
	}
	text = strings.TrimSpace(shown(text, m.Blocks, m.BotID != ""))
	if first := token.FindStringSubmatch(text); first != nil && first[1] == "@"+a.self.UserID {
		event.Addressed = true
		if rest, opens := strings.CutPrefix(text, first[0]); opens {
			text = strings.TrimLeft(rest, ":, \u00a0\n")
		}
	}
	event.Text = a.spellOut(text, &event)
	if event.Files, err = a.readFiles(ctx, m.Files, false); err != nil {
		return event, err
	}
	if err := a.readAttachments(ctx, m, &event); err != nil {
		return event, err
	}
	noteLinks(text, m.Attachments, &event)
	return event, nil
}

// readAttachments adds to the text what the sender has put there. Others' words come as files, so that they don't pass for the sender's.
func (a *Adapter) readAttachments(ctx context.Context, m message, event *adapters.Event) error {
	var previews []string
	for _, at := range m.Attachments {
		words, address := a.spellOut(at.markup(), &adapters.Event{}), cmp.Or(at.FromURL, at.UnfurlURL)
		files, err := a.readFiles(ctx, at.Files, true)
		if err != nil {
			return err
		}
		switch sendersOwn := m.BotID != "" || at.isPasted(); {
		case at.Shared || linkedMessage(address) != "":
			files = append(a.readForward(at, words, event), files...)
		case address == "" && sendersOwn:
			event.Text = strings.TrimSpace(event.Text + "\n\n" + lines(at.AuthorName, words, a.spellOut(at.Footer, &adapters.Event{})))
		default:
			previews = append(previews, lines(address, words))
		}
		for _, f := range files {
			f.Preview = address != "" && !at.Shared
			event.Files = append(event.Files, f)
		}
	}
	if len(previews) > 0 {
		event.Files = append(event.Files, adapters.File{Name: "link-previews.txt", Data: []byte(strings.Join(previews, "\n\n")), Quoted: true, Preview: true})
	}
	return nil
}

// readForward returns a forwarded message as a file, unless it is an answer of the bot in this channel. That is Slack's way to quote.
func (a *Adapter) readForward(at attachment, words string, event *adapters.Event) []adapters.File {
	forwarded := linkedMessage(at.FromURL)
	sameChannel := channelOf(forwarded) == channelOf(event.ID)
	if sameChannel {
		event.Target = forwarded
	}
	if ownAnswer := sameChannel && at.AuthorID == a.self.UserID; ownAnswer || words == "" {
		return nil
	}
	return []adapters.File{quoteOf(cmp.Or(a.nameOf(at.AuthorID), at.AuthorName), timestampOf(cmp.Or(forwarded, event.ID)), words)}
}

// quoteOf makes a file of a message. Its name is its own, so that keeping it replaces no other.
func quoteOf(author, timestamp, text string) adapters.File {
	name := fmt.Sprintf("message-%.30s-%s.txt", strings.ToLower(letters(author)), timeOf(timestamp).UTC().Format("2006-01-02-150405.000"))
	return adapters.File{Name: name, Data: []byte(author + ":\n" + text), Quoted: true}
}

// noteLinks adds the messages that are linked without a preview. One of another
// channel is only named, since the bot can be where the sender isn't.
func noteLinks(text string, attachments []attachment, event *adapters.Event) {
	known := []string{""}
	for _, at := range attachments {
		known = append(known, linkedMessage(at.FromURL))
	}
	for _, link := range token.FindAllStringSubmatch(text, -1) {
		address := unescape.Replace(link[1])
		linked := linkedMessage(address)
		if slices.Contains(known, linked) || len(known) > mostLinked+len(attachments) {
			continue
		}
		if known = append(known, linked); channelOf(linked) == channelOf(event.ID) {
			event.Linked = append(event.Linked, linked)
		} else {
			event.Files = append(event.Files, adapters.File{Name: strings.Split(address, "?")[0], Link: address, Quoted: true, Preview: true})
		}
	}
}

// linkedMessage returns the id of the message at an address, or nothing.
func linkedMessage(address string) string {
	if parts := permalink.FindStringSubmatch(address); parts != nil {
		return idOf(parts[1], parts[2]+"."+parts[3])
	}
	return ""
}

func (a *Adapter) readFiles(ctx context.Context, files []file, quoted bool) (read []adapters.File, err error) {
	for _, f := range files {
		if f.Access == "check_file_info" {
			var info struct{ File file }
			if err := a.do(ctx, func() error { return a.get(ctx, "files.info", url.Values{"file": {f.ID}}, &info) }); err == nil {
				f = info.File
			} else if !final(err) {
				return nil, err
			}
		}
		attached := adapters.File{Name: cmp.Or(f.Name, f.Title, f.ID), Size: f.Size, Ref: cmp.Or(f.Download, f.URL), Quoted: quoted}
		if f.External {
			attached.Size, attached.Ref, attached.Link = 0, "", cmp.Or(f.ExternalURL, f.URL)
		}
		read = append(read, attached)
		if heard := f.Transcription.Preview.Content; heard != "" {
			read = append(read, adapters.File{Name: "start of the transcript of " + attached.Name + ".txt", Data: []byte(heard), Quoted: true})
		}
	}
	return read, nil
}

// spellOut turns markup into what people see, and notes whom it addresses.
func (a *Adapter) spellOut(text string, in *adapters.Event) string {
	return unescape.Replace(token.ReplaceAllStringFunc(text, func(match string) string {
		parts := token.FindStringSubmatch(match)
		return a.spell(parts[1], parts[2], in)
	}))
}

// spell is spellOut for one mention or link.
func (a *Adapter) spell(target, label string, in *adapters.Event) string {
	switch rest := target[1:]; target[0] {
	case '@':
		in.Addressed = in.Addressed || rest == a.self.UserID
		in.AddressesOthers = in.AddressesOthers || rest != a.self.UserID
		return "@" + escape.Replace(cmp.Or(a.nameOf(rest), label, rest))
	case '#':
		return "#" + cmp.Or(label, rest)
	case '!':
		in.AddressesOthers = in.AddressesOthers || !strings.HasPrefix(rest, "date")
		return cmp.Or(label, "@"+rest)
	}
	// Slack links what looks like an address by itself. That gets back the form in which it was typed.
	if label == "" || target == label || strings.HasSuffix(target, "//"+label) || strings.HasSuffix(target, ":"+label) {
		return cmp.Or(label, target)
	}
	return "[" + label + "](" + target + ")"
}
