package matrix

import (
	"regexp"
	"slices"
	"strings"

	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"
)

// linkedPill matches a pill that a client has written into the plain body as a link:
// `[Name](address)` in Element X, and `"Name" (address)` in older versions of Element Android.
var linkedPill = regexp.MustCompile(`(?:\[(?:\\.|[^\[\]\\\n]|\[[^\[\]\n]*])*]|"[^"\n]*" )\(<?((?:https://matrix\.to/#/|matrix:u/)[^\s()<>]+)>?\)`)

// address works out whom a message is for, and returns its text without the words that call the bot.
func address(in *room, self, sender id.UserID, content *event.MessageEventContent, seen reading) (text string, toBot, toOthers bool) {
	pills := seen.pills
	text = linkedPill.ReplaceAllStringFunc(seen.text, func(link string) string {
		user := userOf(linkedPill.FindStringSubmatch(link)[1])
		// With HTML that has no such pill, the link is only quoted, as in a code block.
		quoted := content.FormattedBody != "" && !hasPill(seen.pills, user)
		if user == "" || quoted {
			return link
		}
		pills = append(pills, pill{user: user})
		return "@" + strings.TrimPrefix(in.nameOf(user), "@")
	})

	mentioned := mentionedIn(in, content, text, pills)
	namedByID := content.Mentions == nil && strings.Contains(text, self.String())
	toBot = slices.Contains(mentioned, self) || namedByID
	others := slices.DeleteFunc(mentioned, func(user id.UserID) bool { return user == self || user == sender })
	toEveryone := content.Mentions != nil && content.Mentions.Room
	toOthers = len(others) > 0 || toEveryone

	isNamesake := func(user id.UserID) bool { return strings.EqualFold(in.names[user], in.names[self]) }
	if !toBot && slices.ContainsFunc(others, isNamesake) {
		return text, false, true
	}
	names := namesOf(in, self, pills)
	if opening := salutation(names, toBot).FindString(text); opening != "" {
		return text[len(opening):], true, toOthers
	}
	if toBot && strings.HasPrefix(text, "!") { // a pill at the end is no argument of the command
		text = regexp.MustCompile(`(?i)`+space+`+@?`+names+`$`).ReplaceAllString(text, "")
	}
	return text, toBot, toOthers
}

// mentionedIn returns those whom the sender has meant to mention.
func mentionedIn(in *room, content *event.MessageEventContent, text string, pills []pill) (users []id.UserID) {
	if content.Mentions == nil { // an older client
		for _, one := range pills {
			users = append(users, one.user)
		}
		return users
	}
	users = slices.Clone(content.Mentions.UserIDs)
	if content.RelatesTo == nil || !content.RelatesTo.IsFallingBack {
		return users
	}
	// In a thread, Element X lists the last speaker by itself.
	return slices.DeleteFunc(users, func(user id.UserID) bool {
		if hasPill(pills, user) {
			return false
		}
		if _, present := in.names[user]; !present {
			return true
		}
		names := namesOf(in, user, nil)
		called := regexp.MustCompile(`(?i)(?:^|` + space + `)(?:@` + names + `(?:[^\pL\pN]|$)|` + names + `:)`)
		return !called.MatchString(text) && !salutation(names, false).MatchString(text)
	})
}

func hasPill(pills []pill, user id.UserID) bool {
	return slices.ContainsFunc(pills, func(one pill) bool { return one.user == user })
}

// space includes the no-break space that editors put after a pill.
const space = `[\s\p{Zs}]`

// namesOf is a pattern for all that a user is called, without the @. FluffyChat puts a name in brackets.
func namesOf(in *room, user id.UserID, pills []pill) string {
	names := []string{user.String(), user.Localpart(), in.nameOf(user), in.names[user], "[" + in.names[user] + "]"}
	if i := slices.IndexFunc(pills, func(one pill) bool { return one.user == user }); i >= 0 {
		names = append(names, pills[i].label)
	}
	slices.SortFunc(names, func(a, b string) int { return len(b) - len(a) }) // the first that matches wins
	var patterns []string
	for _, name := range names {
		if name = strings.TrimPrefix(name, "@"); name != "" {
			patterns = append(patterns, regexp.QuoteMeta(strings.ToValidUTF8(name, "")))
		}
	}
	return `(?:` + strings.Join(patterns, "|") + `)`
}

// salutation matches a name at the start of a message. Without a real mention it
// takes an @, a colon or a comma to tell talking to someone from talking about them.
func salutation(names string, mentioned bool) *regexp.Regexp {
	at := "@"
	if mentioned {
		at = "@?"
	}
	return regexp.MustCompile(`(?i)^(?:@?` + names + space + `*[:,]|` + at + names + `)(?:` + space + `+|$)`)
}
