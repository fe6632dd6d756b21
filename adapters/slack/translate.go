package slack

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/slack-go/slack"

	"azubi/adapters"
)

var (
	token     = regexp.MustCompile(`<([^<>|]+)(?:\|([^<>]*))?>`)
	permalink = regexp.MustCompile(`/archives/(\w+)/p(\d{10})(\d{6})`)
	unescape  = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&")
	escape    = strings.NewReplacer("<", "&lt;", ">", "&gt;", "&", "&amp;")
)

// translate reads a message. The result has no sender or channel yet.
func (a *Adapter) translate(channel string, message slack.Msg) adapters.Event {
	event := adapters.Event{Type: adapters.Message, ID: idOf(channel, message.Timestamp), Sent: timeOf(message.Timestamp)}
	if message.ThreadTimestamp != message.Timestamp {
		event.Thread = idOf(channel, message.ThreadTimestamp)
	}
	text := strings.TrimSpace(message.Text)
	if first := token.FindStringSubmatch(text); first != nil && first[1] == "@"+a.self.UserID {
		event.Addressed = true
		if rest, opens := strings.CutPrefix(text, first[0]); opens {
			text = strings.TrimLeft(rest, ":, \u00a0")
		}
	}
	event.Text = unescape.Replace(token.ReplaceAllStringFunc(text, func(match string) string {
		parts := token.FindStringSubmatch(match)
		return a.spell(parts[1], parts[2], &event)
	}))

	for _, file := range message.Files {
		event.Files = append(event.Files, adapters.File{Name: cmp.Or(file.Name, file.Title), Size: file.Size, Ref: cmp.Or(file.URLPrivateDownload, file.URLPrivate)})
	}
	// Slack's way to quote is to forward. Another channel's words aren't the sender's own, so they come as a file.
	for _, attachment := range message.Attachments {
		link := permalink.FindStringSubmatch(attachment.FromURL)
		if link == nil || attachment.Text == "" {
			continue
		}
		if link[1] == channel {
			event.Target = idOf(channel, link[2]+"."+link[3])
		}
		if link[1] != channel || attachment.AuthorID != a.self.UserID {
			quoted := a.translate(link[1], slack.Msg{Text: attachment.AuthorName + ":\n" + attachment.Text})
			event.Files = append(event.Files, adapters.File{Name: "forwarded.txt", Data: []byte(quoted.Text)})
		}
	}
	return event
}

// spell turns a mention or link into what people see, and notes whom it addresses.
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
