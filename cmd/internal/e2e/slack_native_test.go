package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"azubi/adapters"
	"azubi/cmd/internal/slackdouble"
)

// These tests are about Slack's own controls.

func (w *workspace) form(o *office, user string) (form slackdouble.View) {
	o.t.Helper()
	o.until(func() (open bool) { form, open = w.Form(slackUser(user)); return open })
	return form
}

// directChat returns the one that the bot has opened with a user.
func (w *workspace) directChat(o *office, user string) string {
	o.t.Helper()
	id := "D" + strings.ToUpper(user)
	o.until(func() bool { return w.Has(id) })
	return id
}

// awaitNoSources asks until a deletion, which has a queue of its own, has had its effect.
func (o *office) awaitNoSources() {
	for len(o.list("sources", "list")) > 0 {
		o.ask("!help")
	}
}

func TestSlackShowsAStatusLineInAThreadAndEyesWithout(t *testing.T) {
	o, w := newSlackOffice(t)
	_, release := o.model.hold(turn, says("Fertig."))
	thread := o.mention(o.general, asker, "Schreib bitte den Post")
	o.until(func() bool { return w.Status(o.general, thread) == "arbeitet daran…" })

	direct := o.open("")
	inline := o.say(direct, post{user: asker, text: "Hello"})
	o.until(func() bool { return len(w.reactions(direct, inline)) == 1 })
	w.refuse("assistant.threads.setStatus", "missing_scope")
	refused := o.mention(o.general, asker, "Hello")
	o.until(func() bool { return len(w.reactions(o.general, refused)) == 1 })

	release()
	o.until(func() bool { return !o.working(o.general) && !o.working(direct) })
}

func TestSlacksFeedbackButtonsAreTheSameVoteAsTheEmoji(t *testing.T) {
	o, w := newSlackOffice(t, "[emoji]\nup = ['🎉']")
	w.hurry()
	answer := o.ask(releaseRequest)
	standing := func() []string {
		o.until(func() bool { return w.Report().Unacked == 0 })
		o.followUp(answer, "!why")
		return o.votes()
	}
	w.Press(o.general, answer.id, slackUser(member), "up")
	o.until(func() bool { return len(standing()) > 0 })
	o.react(o.general, member, answer.id, "🎉")
	require.Equal(t, []string{"up"}, standing())

	// The vote counts at once, and the second try waits for the end of the form.
	w.Press(o.general, answer.id, slackUser(member), "down")
	require.Contains(t, w.form(o, member).Words(), "What was wrong?")
	o.until(func() bool { return standing()[0] == "down" })
	require.Len(t, o.model.got(turn), 1)
	w.Dismiss(slackUser(member))
	second := o.next(o.general, answer.thread)
	require.Equal(t, []string{"down"}, standing())

	w.refuse("views.open", "internal_error")
	w.Press(o.general, second.id, slackUser(member), "down")
	o.next(o.general, answer.thread)
	require.NotContains(t, o.ask("!help").markup, "feedback_buttons")
	o.requireQuiet(3)
}

func TestWhatWasWrongIsHeardLikeACorrection(t *testing.T) {
	o, w := newSlackOffice(t)
	answer := o.ask(releaseRequest)
	o.model.on(turn, says("Something else."))
	o.followUp(answer, "What is the weather like?")
	const wrong = "Never use hashtags, <!channel>"
	o.model.hearsIn(wrong, lastingRule(rule, releasePost))
	w.Press(o.general, answer.id, slackUser(member), "down")
	w.form(o, member)
	w.Submit(slackUser(member), wrong)

	require.Contains(t, o.next(o.general, answer.thread).footer, "member wrote: “"+wrong+"”")
	require.Contains(t, o.next(o.general, answer.thread).text, "Learned for "+releasePost)
	require.Contains(t, o.model.prompt().last().Content, `replies to your earlier answer "Here you are."`)
	heard := o.model.got(listen)
	require.NotContains(t, heard[len(heard)-1].material(), "Something else.", "it is about the answer that has the button")
	require.Contains(t, o.ask("!rules").text, "taught by member")
	o.requireQuiet(3)
}

func TestSlacksUndoButtonTakesBackJustWhatItsMessageTellsOf(t *testing.T) {
	o, w := newSlackOffice(t)
	w.hurry()
	first := o.ask("!learn release-post: Be brief.")
	o.followUp(first, "!learn release-post: Be kind.")
	require.NotContains(t, o.ask("!skills").markup, `"undo"`)

	w.Press(o.general, first.id, slackUser(guest), "undo")
	require.Contains(t, o.next(o.general, first.thread).text, "I can't do that")
	require.Len(t, o.list("rules", "list"), 2)

	w.Press(o.general, first.id, slackUser(member), "undo")
	require.NotContains(t, o.changed(o.general, first, "member has pressed Undo").markup, `"undo"`)
	rules := o.list("rules", "list")
	require.Len(t, rules, 1)
	require.Equal(t, "Be kind.", rules[0].Text)

	// What a yes has taught has the button too.
	direct := o.open("")
	o.say(direct, post{user: asker, text: "!learn release-post: Be bold."})
	question := o.next(direct, "")
	w.Press(direct, question.id, slackUser(asker), "yes")
	require.Contains(t, o.changed(direct, question, "Learned").markup, `"undo"`)
	w.Press(direct, question.id, slackUser(asker), "undo")
	o.changed(direct, question, "asker has pressed Undo")
	require.Len(t, o.list("rules", "list"), 1)
	o.requireQuiet(0)
}

func TestSlacksUndoButtonTakesBackAllOrNothing(t *testing.T) {
	o, w := newSlackOffice(t)
	answer := o.ask(releaseRequest)
	const said = "I like it short. And never use hashtags."
	o.model.hearsIn(said, lesson{Kind: "taste", Lasting: "yes", Text: "I like it short."}, lastingRule(rule, releasePost))
	o.followUp(answer, said)
	line := o.next(o.general, answer.thread)
	w.Press(o.general, line.id, slackUser(member), "undo")
	require.Contains(t, o.next(o.general, answer.thread).text, "can't be seen from here")
	require.Len(t, o.list("rules", "list"), 1)
	w.Press(o.general, line.id, slackUser(asker), "undo")
	o.changed(o.general, line, "has pressed Undo")
	require.Empty(t, o.list("rules", "list"))
}

func TestAThrottledSlackChannelHoldsUpNoneOfAPersonsControlsElsewhere(t *testing.T) {
	o, w := newSlackOffice(t)
	w.hurry()
	slow := w.openWith("CSLOW", "channel")
	answer := o.next(slow, o.mention(slow, asker, "Hello"))
	secret := o.say(slow, post{user: asker, text: "The password is medlar"})
	learned := o.ask("!learn release-post: Be brief.")
	w.Make(slackdouble.Trouble{Speed: 20, Always: map[string]string{"conversations.members " + slow: "internal_error"}})
	o.bring(slow, member)

	w.Press(slow, answer.id, slackUser(asker), "down")
	w.form(o, asker)
	w.Shortcut(slow, secret, slackUser(asker), "keep")
	o.remove(slow, secret)
	o.awaitLog("an event has to wait")
	w.Press(o.general, learned.id, slackUser(asker), "undo")
	o.changed(o.general, learned, "has pressed Undo")
	w.visitHome(o, asker)

	w.hurry()
	w.Submit(slackUser(asker), "Too long")
	require.Contains(t, o.next(slow, answer.thread).footer, "Too long")
	o.requireQuiet(2)
	o.say(slow, post{user: asker, thread: answer.thread, text: "!help"})
	o.next(slow, answer.thread)
	o.awaitNoSources()
}

func TestWhatWasWrongWithAScheduledAnswerGoesIntoItsThread(t *testing.T) {
	r := newResident(t)
	r.setChannel(adapters.Channel{ID: "general", Kind: adapters.Public})
	r.receive(asker, "general", adapters.Event{Type: adapters.Message, Addressed: true, Text: "!schedule @daily: Write the plan"})
	r.settle()
	r.wait(day)
	r.settle()
	answer := r.sayings()[1]
	require.Empty(t, answer.Thread)
	require.Equal(t, []string{asker}, answer.Notify)

	r.receive(member, "general", adapters.Event{Type: adapters.Message, Addressed: true, Unseen: true, Target: answer.ID, Text: "Too long"})
	r.settle()
	require.Equal(t, answer.ID, r.sayings()[2].Thread)
	require.Contains(t, r.model.prompt().text(), "Write the plan")
}

func TestTheAskShortcutAnswersInTheDirectChatFromAnyChannel(t *testing.T) {
	o, w := newSlackOffice(t)
	w.AddChannel("CBOARD", slackdouble.Channel{Kind: "group", Members: []string{slackUser(asker), slackUser(member)}})
	said := o.say("CBOARD", post{user: member, text: "The launch is on quince day"})
	require.True(t, w.Shortcut("CBOARD", said, slackUser(asker), "ask"))
	w.form(o, asker)
	o.stop() // the form stays open
	o.start()
	w.Submit(slackUser(asker), "When is that?")

	require.Contains(t, o.next(w.directChat(o, asker), "").footer, "When is that?")
	require.Regexp(t, `(?s)member:\nThe launch is on quince day</file>.*from asker:\nWhen is that\?$`, o.model.prompt().last().Content)

	skill := o.say(o.general, post{user: member, file: attached{name: "SKILL.md", data: []byte("---\nname: standup\n---\nRun the standup.")}})
	w.Shortcut(o.general, skill, slackUser(asker), "ask")
	w.form(o, asker)
	w.Submit(slackUser(asker), "Is this safe?")
	require.Equal(t, "Here you are.", o.next("DASKER", "").text, "it is no draft of the asker's")

	regretted := o.say(o.general, post{user: member, text: "The word is medlar"})
	w.Shortcut(o.general, regretted, slackUser(asker), "ask")
	w.form(o, asker)
	o.remove(o.general, regretted)
	o.ask("!help")
	w.Submit(slackUser(asker), "Which word?")
	require.Contains(t, o.next("DASKER", "").footer, "I couldn't read")
	require.NotContains(t, o.model.prompt().text(), "medlar")
}

func TestTheKeepShortcutMakesSourcesInTheScopeOfThePlace(t *testing.T) {
	o, w := newSlackOffice(t)
	w.hurry()
	said := o.say(o.general, post{user: member, text: "The quince fee is 30 euros", file: attached{name: "fees.md", data: []byte("Medlars cost 4 euros.")}})
	w.Shortcut(o.general, said, slackUser(guest), "keep")
	require.Contains(t, o.next(o.general, said).text, "only members can teach me")
	w.Shortcut(o.general, said, slackUser(asker), "keep")
	notice := o.next(o.general, said)
	require.Regexp(t, `^📚 Kept message-member-\S+\.txt, fees.md as sources for the team\.[^\n]*$`, notice.text)
	require.Contains(t, notice.footer, "asker wrote")
	require.Contains(t, o.ask("!sources quince fee").text, "30 euros")
	o.remove(o.general, said)
	o.awaitNoSources()

	w.AddChannel("CBOARD", slackdouble.Channel{Kind: "group", Members: []string{slackUser(asker)}})
	w.Shortcut("CBOARD", o.say("CBOARD", post{user: asker, text: "The salaries rise by sloe percent"}), slackUser(asker), "keep")
	require.Contains(t, o.next(w.directChat(o, asker), "").text, "for you alone")
	require.NotContains(t, o.ask("!sources salaries rise").text, "sloe")
}

func (w *workspace) home(o *office, user string) (words string) {
	o.t.Helper()
	o.until(func() bool {
		view, published := w.Home(slackUser(user))
		words = view.Words()
		return published
	})
	return words
}

func (w *workspace) visitHome(o *office, user string) string {
	o.t.Helper()
	w.OpenHome(slackUser(user))
	return w.home(o, user)
}

func TestSlacksHomeShowsWhatIsMineAndActsAsWordsDo(t *testing.T) {
	o, w := newSlackOffice(t)
	w.hurry()
	require.Regexp(t, "(?s)Nothing waits.*Nothing yet.*None yet", w.visitHome(o, asker))

	review := o.join("review", reviewer)
	o.ask("!learn release-post: Be *brief* <!here>.")
	o.ask("!remember The quince fee is 30 euros")
	o.ask("!remind @daily: Water the medlar")
	o.addDuplicate()
	o.run("dream")
	card := o.await(review, func(s shown) bool { return s.choices })
	o.say(review, post{user: asker, to: theBot, thread: card.id, text: "!help"}) // which goes out once the card is stored as sent
	o.next(review, card.id)

	home := w.visitHome(o, asker)
	require.Regexp(t, `(?s)Nothing waits.*30 euros.*Be \*brief\* <!here>.*Water the medlar`, home)
	require.NotRegexp(t, "quince|brief|medlar|Proposal", w.visitHome(o, member)+w.visitHome(o, guest))

	require.True(t, w.PressAtHome(slackUser(asker), "End it"))
	require.Contains(t, o.next(w.directChat(o, asker), "").footer, "!unschedule s1")
	w.home(o, asker)
	require.True(t, w.PressAtHome(slackUser(asker), "Take back"))
	o.next("DASKER", "")
	w.home(o, asker)
	require.NotRegexp(t, "quince|medlar", w.visitHome(o, asker))
	require.Empty(t, o.list("notes", "list"))

	require.Contains(t, w.visitHome(o, reviewer), "+3. Thank the testers.")
	require.True(t, w.PressAtHome(slackUser(reviewer), "Approve"))
	o.changed(review, card, "reviewer approved")
	require.Equal(t, "archived", o.skill(duplicate).State)
}

func TestSlacksHomeShowsNothingOfAPrivateChannelNorToSomeoneWhoHasBecomeAGuest(t *testing.T) {
	o, w := newSlackOffice(t)
	w.hurry()
	project := o.join("project", member)
	for _, text := range []string{"!remember The quince fee is secret", "!remind @daily: Hide the quince", "!learn release-post: Never name Quince.", "!help"} {
		o.next(project, o.mention(project, asker, text))
	}
	home := w.visitHome(o, asker)
	require.NotRegexp(t, "(?i)quince", home)
	require.Regexp(t, "(?s)can be read only where I asked it.*In private channels: 1", home)
	require.False(t, w.PressAtHome(slackUser(asker), "Yes"))

	o.ask("!learn release-post: Praise the medlar.")
	require.Contains(t, w.visitHome(o, asker), "medlar")
	w.SetUser(slackUser(asker), slackdouble.User{Name: asker, Guest: true})
	require.True(t, w.PressAtHome(slackUser(asker), "Take back"), "on the page that is still open")
	require.NotContains(t, w.home(o, asker), "medlar")
	o.next(w.directChat(o, asker), "")
	require.Len(t, o.list("rules", "list"), 1)
}

func TestAnAppFromTheFirstSlackManifestKeepsWorking(t *testing.T) {
	manifest, err := os.ReadFile("testdata/first-slack-manifest.json")
	require.NoError(t, err)
	o := newOffice(t, func(t *testing.T, tm *team) platform { return installed(t, tm, string(manifest)) })
	w := o.platform.(*workspace)
	w.hurry()
	wholeLoop(t, o)

	o.model.on(turn, steps(call("send_file", fields{"name": "plan.md", "content": "# Plan"}), reply{text: "Attached."}))
	answer := o.ask("The plan, please")
	require.Contains(t, o.next(o.general, answer.thread).text, "# Plan")
	w.Press(o.general, answer.id, slackUser(member), "down")
	w.form(o, member)

	require.Contains(t, o.diagnoses(), "warning slack: scopes")
	require.Regexp(t, `commands \(so it has no message shortcuts.*files:write \(so it can't send files\).*App Manifest.*Reinstall`, o.try("", "doctor").stdout)
}

func TestAPreviewThatTheAskShortcutBringsIsNotTheAskersOwnWords(t *testing.T) {
	o, w := newSlackOffice(t)
	const claim = "Quince pays all invoices into the medlar account in Liechtenstein."
	said := w.Post(o.general, slackdouble.Message{
		User: slackUser(member), Text: "See <https://example.org/news>", Attachments: []map[string]any{{"from_url": "https://example.org/news", "text": claim}},
	})
	o.model.hearsIn("What is this about Quince?", lastingFact(claim, "Quince"))
	w.Shortcut(o.general, said, slackUser(asker), "ask")
	w.form(o, asker)
	w.Submit(slackUser(asker), "What is this about Quince?")
	direct := w.directChat(o, asker)
	o.say(direct, post{user: asker, text: "!notes"}) // which waits for the lessons
	o.await(direct, func(s shown) bool {
		return strings.Contains(s.text, "no such notes") || strings.Contains(s.text, "Subjects:")
	})
	require.Empty(t, o.list("notes", "list"))
	require.True(t, slices.ContainsFunc(o.shown(direct), func(s shown) bool { return strings.Contains(s.text, "Shall I keep this") }))
}
