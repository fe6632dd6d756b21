package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"azubi/adapters"
	"azubi/cmd/internal/slackdouble"
)

func newTeamThatDraws(t *testing.T, settings string) *session {
	tm, server := newTeamWithTools(t, "green = [\"draw\"]\n"+settings)
	server.addRaw("draw", `{"type":"object"}`, func(string) *sdk.CallToolResult {
		return &sdk.CallToolResult{Content: []sdk.Content{
			&sdk.ImageContent{MIMEType: "image/png", Data: picture(t)},
			&sdk.EmbeddedResource{Resource: &sdk.ResourceContents{URI: "file:///data.csv", Blob: []byte("a;b\n1;@SUM(A1)")}},
		}}
	})
	return tm.chat()
}

var draws = call("tools__draw", fields{})

func TestAToolsImageReachesTheModelWhichCanSendItOn(t *testing.T) {
	s := newTeamThatDraws(t, "")
	s.model.on(turn, steps(draws, call("send_file", fields{"name": "../chart.png", "from": "draw.png"}), call("send_file", fields{"name": "data.csv"}), reply{text: "Attached."}))
	answer := s.one(event{ID: "m1", Text: "Draw it"})
	require.Len(t, s.model.got(turn)[1].last().Images, 1)
	require.Len(t, answer.Files, 2)
	require.Equal(t, []any{"chart.png", picture(t), "a;b\n1;'@SUM(A1)"}, []any{answer.Files[0].Name, answer.Files[0].Data, string(answer.Files[1].Data)})
	require.Empty(t, s.followUp(answer, "Thanks").Files)
	require.Contains(t, s.model.prompt().text(), "The server of the tools tools__… says this")
	require.Equal(t, 1, strings.Count(s.model.prompt().text(), serverInstructions))

	s.send(event{Type: "deletion", Target: "m1"})
	require.NotContains(t, s.run("export"), "conversations.files")
}

func TestAModelThatSeesNoImagesCanStillSendOne(t *testing.T) {
	s := newTeamThatDraws(t, "[model]\nimages = false")
	s.model.on(turn, steps(draws, call("send_file", fields{"name": "draw.png"}), reply{text: "Attached."}))
	require.Equal(t, picture(t), s.ask("u1", "Draw it").Files[0].Data)
}

func TestWithoutBuiltInToolsAToolsFilesGoOutByThemselves(t *testing.T) {
	s := newTeamThatDraws(t, "[model]\nbuilt_in_tools = false")
	s.model.on(turn, steps(draws, reply{text: "Attached."}))
	require.Len(t, s.ask("u1", "Draw it").Files, 2)
}

func TestAFileThatCantGoOutIsRefusedToTheModel(t *testing.T) {
	s := newTeam(t).chat()
	for want, arguments := range map[string]fields{"has to end in .csv": {"name": "run.sh", "content": "ls"}, "there is none": {"name": "secret.txt"}} {
		s.model.on(turn, calls("send_file", arguments))
		answer := s.ask("u1", "A file, please")
		require.Contains(t, answer.Text, want)
		require.Empty(t, answer.Files)
	}
}

func TestAWrittenFileKeepsTheLearnedRules(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.model.checks("lacks", "#")
	tm.after(event{Text: "!learn release-post: " + rule})
	post := func(text string) reply { return call("send_file", fields{"name": "post.txt", "content": text}) }
	tm.model.on(turn, steps(post("Version 2.4 is out today, for all of you. #release"), post("Version 2.4 is out today, for all of you."), reply{text: "Attached."}))
	answer := only(t, "answer", tm.after(event{ID: "post", Text: releaseRequest}))
	require.Len(t, answer.Files, 1)
	require.NotContains(t, string(answer.Files[0].Data), "#")
}

func TestAFileObeysTheAudienceLikeItsAnswer(t *testing.T) {
	r := newResident(t)
	r.setChannel(adapters.Channel{ID: "general", Kind: adapters.Public})
	r.setChannel(chatWith(asker))
	r.model.on(turn, func(asked request) reply {
		if asked.last().Role != "tool" {
			return call("send_file", fields{"name": "pay.csv", "content": "a,b"})
		}
		r.setChannel(adapters.Channel{ID: "general", Kind: adapters.Public, Outsiders: true})
		return reply{text: "Attached."}
	})
	r.receive(asker, "general", adapters.Event{Type: adapters.Message, Addressed: true, Text: "The list, please"})
	r.settle()
	r.settle()
	files := map[string]int{}
	for _, said := range r.sayings() {
		files[said.Channel] += len(said.Files)
	}
	require.Equal(t, map[string]int{"general": 0, chatWith(asker).ID: 1}, files)
}

func TestOnSlackAFileIsSharedOnceOrShownAsText(t *testing.T) {
	o, w := newSlackOffice(t)
	sends := func(trouble slackdouble.Trouble) shown {
		w.Make(trouble)
		o.model.on(turn, steps(call("send_file", fields{"name": "plan.md", "content": "<!channel> plan"}), reply{text: "Attached."}))
		return o.next(o.general, o.ask("The plan, please").thread)
	}
	require.Equal(t, "plan.md", sends(slackdouble.Trouble{Lose: map[string]int{"files.completeUploadExternal": 1}}).file.name)
	o.requireQuiet(2)
	notice := sends(slackdouble.Trouble{Refuse: map[string]string{"files.getUploadURLExternal": "missing_scope"}})
	require.Regexp(t, `(?s)I couldn't attach plan.md.*<!channel> plan`, notice.text)
}

func TestImagesOutlastARefusalThatIsNotAboutThem(t *testing.T) {
	s := newTeam(t).chat()
	s.model.on(turn, func(request) reply {
		return reply{status: http.StatusBadRequest, text: "this revision isn't provisioned"}
	})
	answer := s.one(event{Text: "What is this?", File: file("photo", picture(t))})
	s.model.on(turn, says("A square."))
	s.followUp(answer, "Try again")
	require.Len(t, s.model.prompt().last().Images, 1)
}

func TestAnAnswerThatRunsIntoTheLimitIsSentAndMarked(t *testing.T) {
	s := newTeam(t).chat()
	long := "```\n" + strings.Repeat("a line of code\n", 1700) + "and th"
	s.model.on(turn, func(request) reply { return reply{text: long, finish: "length"} })
	answer := s.ask("u1", "Write it all")
	require.Equal(t, long+"\n```\n\n_That is as much as the model writes at once. Say so if you want the rest._", answer.Text)
	s.model.on(turn, says("e end"))
	s.followUp(answer, "Go on")
	require.Contains(t, s.model.prompt().text(), "and th")
}

func TestEachPromptOfAConversationBeginsLikeTheOneBefore(t *testing.T) {
	tm, server := newTeamWithTools(t, "[model]\ncontext_tokens = 400000")
	tm.model.on(turn, says("Here you are."))
	topics := strings.Fields("invoice holiday printer parking laptop badge budget lunch train hotel")
	for i := range 40 {
		server.add(fmt.Sprint(topics[i%10], i), strings.Repeat("Works with the "+topics[i%10]+". ", 30), true, strings.ToUpper)
	}
	s := tm.chat()
	answer := s.ask("u1", releaseRequest)
	for _, topic := range topics[1:] {
		s.followUp(answer, "And what about the "+topic+"?")
	}
	turns := s.model.got(turn)
	require.Len(t, turns, 10)
	for i, later := range turns[1:] {
		require.Equal(t, turns[0].Tools, later.Tools)
		before := strings.TrimSuffix(string(turns[i].body), "]}")
		require.True(t, strings.HasPrefix(string(later.body), before), "turn %d", i+2)
		require.Greater(t, len(before), len(later.body)*8/10)
	}
	require.Len(t, turns[0].Tools, 13+43)
}
