package e2e

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func picture(t *testing.T) []byte {
	var encoded bytes.Buffer
	require.NoError(t, png.Encode(&encoded, image.NewGray(image.Rect(0, 0, 2, 2))))
	return encoded.Bytes()
}

func file(name string, data []byte) map[string]string {
	return map[string]string{"name": name, "data": base64.StdEncoding.EncodeToString(data)}
}

func transcript(lines int) []byte {
	text := []byte("WEBVTT\n\n")
	for i := range lines {
		text = fmt.Appendf(text, "00:00:01.000 --> 00:00:02.000\n<v Speaker %d>Point %d. is one that takes a good many words to make.</v>\n\n", i%2, i)
	}
	return text
}

func TestALongTranscriptIsWorkedThroughInParts(t *testing.T) {
	s := newTeamWithSkills(t).chat()
	point := regexp.MustCompile(`Point \d+\.`)
	s.model.on(turn, func(r request) reply {
		if points := point.FindAllString(r.last().Content, -1); len(r.Tools) == 0 {
			return reply{text: fmt.Sprintf("From %s to %s", points[0], points[len(points)-1])}
		}
		return reply{text: "Minutes."}
	})
	answer := s.one(event{ID: "m1", Text: "Write the meeting minutes", File: file("call.vtt", transcript(2000))})
	require.Equal(t, "I read call.vtt in 4 parts", answer.Remark)
	seen := 0
	for _, part := range s.model.got(turn)[:4] {
		seen += len(point.FindAllString(part.last().Content, -1))
		require.Contains(t, part.last().Content, "Write the meeting minutes")
	}
	require.Equal(t, 2000, seen)
	require.Regexp(t, `(?s)part 1 of 4:\nFrom Point 0\..*part 4 of 4:\nFrom .* to Point 1999\.`, s.model.prompt().last().Content)

	s.model.on(turn, calls("read_attachment", map[string]any{"name": "call.vtt"}))
	require.Contains(t, s.followUp(answer, "What exactly came first?").Text, "Speaker 0: Point 0.")
	s.send(event{Type: "deletion", Target: "m1"})
	require.Contains(t, s.followUp(answer, "And now?").Text, "no such attachment")
}

func TestAFileThatCantBeReadWholeIsRefusedAndNeverCut(t *testing.T) {
	tm := newTeam(t)
	tm.configure("[model]\ncontext_tokens = 4096")
	s := tm.chat()
	require.Regexp(t, `more than the \d+ KB of text`, s.one(event{File: file("call.vtt", transcript(2000))}).Text)
	require.Regexp(t, `more than the \d+ KB of text`, s.one(event{Text: "Sum it up", File: file("call.vtt", transcript(2000))}).Text)
	require.Contains(t, s.one(event{File: file("a.csv", []byte("MZ\x90\x00\x03"))}).Text, "binary file or a damaged one")
	require.Empty(t, s.model.got(turn))

	s.model.on(turn, func(request) reply { return reply{status: http.StatusUnauthorized} })
	require.Contains(t, s.one(event{Text: "Read the call", File: file("call.vtt", transcript(100))}).Text, "refused the key")
}

func TestAFileThatCantBeReadIsNamedAndTheRestIsAnswered(t *testing.T) {
	s := newTeam(t).chat()
	answer := s.one(event{Text: "Was ist das, und wie spät ist es?", File: file("a.csv", []byte("MZ\x90\x00\x03"))})
	require.Equal(t, "Here you are.", answer.Text)
	require.Regexp(t, "a.csv.*binär oder beschädigt", answer.Remark)
	require.Regexp(t, `(?s)a.csv.*wasn't read.*wie spät`, s.model.prompt().last().Content)
}

func TestAModelThatTakesNoImagesAnswersWithout(t *testing.T) {
	s := newTeam(t).chat()
	s.model.on(turn, func(r request) reply {
		if len(r.last().Images) > 0 {
			return reply{status: http.StatusBadRequest}
		}
		return reply{text: "I can't see it."}
	})
	answer := s.one(event{Text: "What is this?", File: file("photo", picture(t))})
	require.Equal(t, "I can't see it.", answer.Text)
	require.Contains(t, answer.Remark, "didn't take the images")
	require.True(t, strings.HasPrefix(s.model.got(turn)[0].last().Images[0], "data:image/png;base64,"))
}

func TestADeletedMessageLeavesNoCopyInPromptsOrRecall(t *testing.T) {
	s := newTeamWithSkills(t).chat()
	before := s.search("quince")
	answer := s.one(event{ID: "m1", Text: "A release post about quince"})
	s.react("u2", answer, "👍")
	second := s.react("u3", answer, "👎")[0]
	s.react("u2", second, "👍")
	require.NotEqual(t, before, s.search("quince"))

	s.send(event{Type: "deletion", Target: "m1"})
	require.Equal(t, before, s.search("quince"))
	require.Empty(t, s.react("u4", second, "👎"), "there is no request left to reconsider")
	s.followUp(second, "And now?")
	require.NotContains(t, s.model.prompt().text(), "quince")
	require.Len(t, s.votes(), 4)

	began := s.model.hang()
	running := s.start(event{Text: "Oops"})
	<-began
	s.start(event{Type: "deletion", Target: running})
	require.Empty(t, s.until(running), "a message that is deleted at once gets no answer")
}

func TestTheTeamChoosesItsEmoji(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.configure("[emoji]\nup = [':tada:', 'shipit']")
	s := tm.chat()
	answer := s.ask("u1", releaseRequest)
	for i, emoji := range []string{"🎉", "shipit", "👍"} {
		s.react(fmt.Sprint("u", i), answer, emoji)
	}
	require.Equal(t, []string{"up", "up"}, s.votes())
}

func TestItsOwnWordsAreInTheLanguageItWasAskedIn(t *testing.T) {
	tm := newTeamWithSkills(t)
	tm.withoutModel()
	s := tm.chat()
	require.Contains(t, s.ask("u1", "Wie rechne ich Reisekosten ab?").Text, "Am besten passt")
	require.Contains(t, s.ask("u1", "!skill quitte").Text, `Das geht nicht: es gibt keinen Skill namens "quitte".`)
	require.Contains(t, s.ask("u1", "!history reisekosten").Text, "Revision 1, aktiv")
	require.Contains(t, s.ask("u2", "!skill quince").Text, "there is no skill called")
	require.Contains(t, s.ask("u1", "How do I write the release post?").Text, "The best match is")
}
