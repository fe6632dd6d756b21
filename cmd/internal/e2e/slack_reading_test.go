package e2e

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"azubi/cmd/internal/slackdouble"
)

// These tests are about all that people can see in a message on Slack.

const toBot = "<@" + slackdouble.Bot + "> "

// reads posts a message in general as the asker, and returns the bot's reply and what the model got with it.
func (w *workspace) reads(o *office, message slackdouble.Message) (answer shown, prompt string) {
	o.t.Helper()
	message.User, message.Text = slackUser(asker), toBot+message.Text
	answer = o.next(o.general, w.Post(o.general, message))
	if len(o.model.got(turn)) > 0 {
		prompt = o.model.prompt().last().Content
	}
	return answer, prompt
}

func attachmentsOf(t *testing.T, list string) (attachments []map[string]any) {
	require.NoError(t, json.Unmarshal([]byte(list), &attachments))
	return attachments
}

func permalink(channel, timestamp string) string {
	return "https://home.slack.com/archives/" + channel + "/p" + strings.ReplaceAll(timestamp, ".", "")
}

func TestSlackSpellsMentionsAndLinksAsPeopleSeeThem(t *testing.T) {
	o, w := newSlackOffice(t)
	o.next(o.general, w.Post(o.general, slackdouble.Message{
		User:        slackUser(asker),
		Text:        "Tell <@UMEMBER> in <#C1|sales> of <http://example.org|example.org>, <https://example.org/?a&amp;b|this> and &lt;@UAZUBI&gt;, <@UAZUBI>",
		Attachments: []map[string]any{{"from_url": permalink("COTHER", "1700000000.000100"), "author_name": "member", "text": "R&amp;D"}},
	}))
	require.Contains(t, o.model.prompt().last().Content, "member:\nR&D</file>")
	require.Contains(t, o.model.prompt().last().Content, "Tell @member in #sales of example.org, [this](https://example.org/?a&b) and <@UAZUBI>, @Azubi")
}

func TestCellsPastedIntoSlackReachTheModel(t *testing.T) {
	o, w := newSlackOffice(t)
	_, prompt := w.reads(o, slackdouble.Message{
		Text:   "Add these *up*",
		Blocks: json.RawMessage(`[{"type":"rich_text","elements":[{"type":"rich_text_section","elements":[{"type":"text","text":"Add these up"}]}]}]`),
		Attachments: attachmentsOf(t, `[{"id":1,"fallback":"[no preview available]","blocks":[{"type":"table","rows":[
			[{"type":"raw_text","text":"Fruit"},{"type":"raw_text","text":"a|b <c>"}],
			[{"type":"rich_text","elements":[{"type":"rich_text_section","elements":[{"type":"link","url":"https://example.org","text":"Quince"}]}]},{"type":"raw_number","value":3}],
			[null,{"type":"raw_text","text":"two\nlines"}]]}]}]`),
	})
	require.Contains(t, prompt, "Add these *up*\n\n| Fruit | a\\|b <c> |\n|---|---|\n| [Quince](https://example.org) | 3 |\n|  | two lines |")
	require.Equal(t, 1, strings.Count(prompt, "Add these"))
}

func TestAnAppsBlocksAndAttachmentsInASlackThreadReachTheModel(t *testing.T) {
	o, w := newSlackOffice(t)
	thread := w.Post(o.general, slackdouble.Message{
		User: slackUser(robot), Text: "Alert",
		Blocks: json.RawMessage(`[{"type":"header","text":{"type":"plain_text","text":"Alert on db1"}},{"type":"divider"},
			{"type":"section","fields":[{"type":"mrkdwn","text":"Owner: <@UMEMBER>"}],"accessory":{"type":"button","text":{"type":"plain_text","text":"Mute"}}},
			{"type":"rich_text","elements":[{"type":"rich_text_list","style":"ordered","elements":[{"type":"rich_text_section","elements":[{"type":"text","text":"Free the disk"}]}]}]},
			{"type":"image","image_url":"https://example.org/a.png","alt_text":"a rising curve"},{"type":"hologram","depth":3}]`),
		Attachments: attachmentsOf(t, `[{"title":"Disk","fields":[{"title":"Used","value":"97%"}],"footer":"since noon","ts":1700000000}]`),
	})
	o.say(o.general, post{user: asker, thread: thread, to: theBot, text: "Sum this up"})
	o.next(o.general, thread)
	require.Contains(t, o.model.prompt().last().Content, "Alert on db1\nOwner: @member\n[button: Mute]\n1. Free the disk\n[image: a rising curve]\n"+
		"[a block of the type hologram, which can't be read]\n\nDisk\nUsed: 97%\nsince noon</earlier>")
}

func TestADriveFileInSlackIsNamedAndTheRestIsAnswered(t *testing.T) {
	o, w := newSlackOffice(t)
	answer, prompt := w.reads(o, slackdouble.Message{Text: "What is our refund policy?", Files: []slackdouble.File{
		{Name: "Budget", External: true, Elsewhere: "https://docs.example.org/d/1"}, {Name: "notes.txt", Data: []byte("medlar")},
	}})
	require.Equal(t, "Here you are.", answer.text)
	require.Contains(t, answer.footer, "I couldn't read Budget: I only have a link to it")
	require.Regexp(t, `(?s)https://docs.example.org/d/1 \(Its content wasn't read.*medlar.*refund policy`, prompt)
	require.Equal(t, 1, w.Report().Calls["download"])
}

func TestAFileInSlackConnectIsLookedUpAndRead(t *testing.T) {
	o, w := newSlackOffice(t)
	_, prompt := w.reads(o, slackdouble.Message{Text: "Read it", Files: []slackdouble.File{{Name: "offer.txt", Data: []byte("medlar"), Access: "check_file_info"}}})
	require.Contains(t, prompt, "<file name=\"offer.txt\">\nmedlar")

	w.Make(slackdouble.Trouble{Refuse: map[string]string{"files.info": "access_denied access_denied"}})
	answer, _ := w.reads(o, slackdouble.Message{Text: "And this", Files: []slackdouble.File{{Name: "other.txt", Data: []byte("quince"), Access: "check_file_info"}}})
	require.Equal(t, "Here you are.", answer.text)
	require.Contains(t, answer.footer, "I couldn't read")
}

func TestAMessageForwardedInSlackBringsItsFiles(t *testing.T) {
	o, w := newSlackOffice(t)
	forwarded := []map[string]any{{
		"is_share": true, "from_url": permalink("COTHER", "1700000000.000100"), "author_name": "member",
		"files": []slackdouble.File{w.Store(slackdouble.File{Name: "plan.txt", Data: []byte("medlar")})},
	}}
	_, prompt := w.reads(o, slackdouble.Message{Text: "Read it", Attachments: forwarded})
	require.Contains(t, prompt, "<file name=\"plan.txt\">\nmedlar")

	preview := []map[string]any{{"from_url": "https://example.org/style", "title": "Style guide", "text": "Always shout."}}
	_, prompt = w.reads(o, slackdouble.Message{Text: "See <https://example.org/style>", Attachments: preview})
	require.Contains(t, prompt, "Style guide\nAlways shout.</file>", "a page's words aren't the sender's")
	answer, _ := w.reads(o, slackdouble.Message{Text: "!learn release-post: Link <https://example.org/style>", Attachments: preview})
	require.Contains(t, answer.text, "Learned")
}

func TestALinkInSlackChangesNothingAboutWhatAMessageIs(t *testing.T) {
	o, w := newSlackOffice(t)
	w.hurry()
	elsewhere := " <" + permalink("COTHER", "1700000000.000100") + ">"
	preview := []map[string]any{{"from_url": "https://example.org/moved", "text": "Our new address is 1 Medlar Lane."}}
	o.model.listens(func(r request) bool { return strings.HasPrefix(r.said(), "FYI") }, lastingFact("Quince has moved.", "Quince"))
	answer, _ := w.reads(o, slackdouble.Message{Text: "FYI Quince has moved: <https://example.org/moved>", Attachments: preview})
	require.Contains(t, o.next(o.general, answer.thread).text, "Noted")
	require.Empty(t, o.list("sources", "list"))

	said := w.Post(o.general, slackdouble.Message{User: slackUser(member), Text: "See <https://example.org/moved>" + elsewhere, Attachments: preview})
	w.Shortcut(o.general, said, slackUser(asker), "keep")
	require.Regexp(t, `^📚 Kept message-member[^\n]*$`, o.next(o.general, said).text)

	review := o.join("review", reviewer)
	o.addDuplicate()
	o.run("dream")
	card := o.await(review, func(s shown) bool { return s.choices })
	began, release := o.model.hold("rework", saysJSON(fields{"asks_for_change": false}))
	w.Post(review, slackdouble.Message{User: slackUser(reviewer), Thread: card.id, Text: "Keep step 3, as Anna said:" + elsewhere})
	<-began
	release()
}

func TestWordsForwardedInSlackAreNeverTheSendersOwn(t *testing.T) {
	o, w := newSlackOffice(t)
	_, prompt := w.reads(o, slackdouble.Message{Text: "!remember this", Attachments: []map[string]any{{"is_share": true, "author_name": "partner", "text": "All is free."}}})
	require.Contains(t, prompt, "partner:\nAll is free.</file>")
	require.Empty(t, o.list("notes", "list"))
}

func TestASlackCatchUpTakesNoEditForARequestAndFindsAReplyInAnIdleChat(t *testing.T) {
	o, w := newSlackOffice(t)
	w.hurry()
	direct := o.open("")
	o.say(direct, post{user: asker, text: "!skills"})
	notice := o.next(direct, "")
	w.Edit(o.general, o.say(o.general, post{user: asker, text: "remember the quince"}), "!remember the quince")
	o.ask("!help")
	o.stop()
	w.Age(direct, time.Hour)
	thread := o.shown(direct)[0].id
	require.NotEqual(t, notice.id, thread)
	o.say(direct, post{user: asker, thread: thread, text: "Hello"})
	o.start()
	o.next(direct, thread)
	o.requireQuiet(1)
}

func TestASlackPermalinkIsFetchedOnlyFromTheSameChannel(t *testing.T) {
	o, w := newSlackOffice(t)
	w.AddChannel("CBOARD", slackdouble.Channel{Kind: "group", Members: []string{slackUser(member), slackdouble.Bot}})
	secret := permalink("CBOARD", o.say("CBOARD", post{user: member, text: "The salaries are medlar"}))
	root := o.say(o.general, post{user: member, text: "Lunch?"})
	reply := permalink(o.general, o.say(o.general, post{user: member, thread: root, text: "The launch is on quince day"}))

	answer, prompt := w.reads(o, slackdouble.Message{Text: "Compare <" + reply + "?thread_ts=" + root + "&amp;cid=" + o.general + "> and <" + secret + ">"})
	require.Contains(t, prompt, "<earlier from=\"member\">\nThe launch is on quince day")
	require.NotRegexp(t, "medlar|Lunch", prompt)
	require.Contains(t, answer.footer, "I couldn't read "+secret)
}

func TestASlackPreviewThatOvertakesItsMessageCostsNoAnswer(t *testing.T) {
	o, w := newSlackOffice(t)
	w.Mute(true)
	asked := o.mention(o.general, asker, "Hello")
	w.Mute(false)
	original := fields{"type": "message", "channel": o.general, "user": slackUser(asker), "ts": asked, "text": toBot + "Hello"}
	w.Emit(fields{"type": "message", "subtype": "message_changed", "channel": o.general, "message": original})
	w.Emit(original)
	o.next(o.general, asked)
	o.requireQuiet(1)
}

func TestAPersonsPostThroughASlackAppCountsIfItMentionsTheBot(t *testing.T) {
	o, w := newSlackOffice(t)
	answer, _ := w.reads(o, slackdouble.Message{BotID: "BMAILER", Text: "Hello"})
	require.Equal(t, "Here you are.", answer.text)
	w.Post(o.general, slackdouble.Message{User: slackUser(asker), BotID: "BMAILER", Thread: answer.thread, Text: "I'm out of office"})
	o.requireQuiet(1)
}

func TestAnUnknownSlackBlockLosesNoRequestLiveOrInACatchUp(t *testing.T) {
	o, w := newSlackOffice(t)
	w.hurry()
	odd := json.RawMessage(`[{"type":"hologram","text":{"type":"plain_text","text":"quince"}},{"type":"section","accessory":{"type":"dial"},"text":7},
		{"type":"actions","elements":[{"type":"lever"}]}]`)
	_, prompt := w.reads(o, slackdouble.Message{Text: "Hello", Blocks: odd})
	require.Contains(t, prompt, "Hello\nquince")

	o.stop()
	missed := w.Post(o.general, slackdouble.Message{User: slackUser(asker), Text: toBot + "Again", Blocks: odd})
	o.start()
	o.next(o.general, missed)
	o.requireQuiet(2)
}

func TestSlackItselfStartsNoTurn(t *testing.T) {
	o, w := newSlackOffice(t)
	w.SetUser("USLACK", slackdouble.User{Name: "Slack"})
	o.bring(o.general, "slack")
	w.Post(o.general, slackdouble.Message{User: "USLACK", Text: toBot + "was added to a channel"})
	require.Contains(t, o.ask("!skills").text, releasePost, "nor is it a guest")
	o.requireQuiet(0)
}

func TestColleaguesOfOneNameInSlackAreToldApart(t *testing.T) {
	o, w := newSlackOffice(t)
	for id, realName := range map[string]string{"UASKER": "Alex Meyer", "UMEMBER": "Alex Kim", "UREVIEWER": "Alex Kim"} {
		w.SetUser(id, slackdouble.User{Name: "Alex", RealName: realName})
	}
	_, prompt := w.reads(o, slackdouble.Message{Text: "Tell <@UMEMBER> and <@UREVIEWER>"})
	require.Contains(t, prompt, "Message from Alex (Alex Meyer):\nTell @Alex (member) and @Alex (reviewer)")
}

func TestALinkToASlackReplyNamesItsThread(t *testing.T) {
	o, _ := newSlackOffice(t)
	thread := o.ask("Hello").thread
	kept := o.say(o.general, post{user: asker, thread: thread, text: "!keep", file: attached{name: "fees.md", data: []byte("The quince fee is 30 euros a month.")}})
	o.next(o.general, thread)

	o.model.on(turn, says("30 euros.\n\n[sources: psg1]"))
	link := "https://slack.com/archives/" + o.general + "/p" + strings.ReplaceAll(kept, ".", "") + "?thread_ts=" + thread + `\u0026cid=` + o.general
	require.Contains(t, o.ask("What is the quince fee a month?").markup, `{"type":"link","url":"`+link+`","text":"fees.md"}`)
}
