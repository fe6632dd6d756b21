package adapters

import (
	"strings"
	"time"
)

// ReplyKind tells what a reply is, and so what reactions to it mean.
type ReplyKind string

// The reply kinds.
const (
	// Answer takes votes.
	Answer ReplyKind = "answer"
	// Question and Card take a yes or a no.
	Question ReplyKind = "question"
	Card     ReplyKind = "card"
	Notice   ReplyKind = "notice"
)

// Reply is a message from the bot. It is stored as JSON.
type Reply struct {
	// ID is unique, and stays the same when the reply is sent again.
	ID      string    `json:"id"`
	Kind    ReplyKind `json:"kind"`
	Channel string    `json:"channel"`
	Thread  string    `json:"thread,omitempty"`
	// Event is the id of the event that caused the reply, if one did.
	Event string `json:"event,omitempty"`
	// Text is Markdown that people and models had a hand in. An adapter shows
	// its formatting, and lets nothing in it ping anyone or act as HTML.
	Text string `json:"text"`
	// Skills names what an answer relied on.
	Skills []string `json:"skills,omitempty"`
	// Sources names the documents that an answer cites. Its text lists them.
	Sources []string `json:"sources,omitempty"`
	// Broken has the ids of the rules that an answer couldn't keep. Its text names them.
	Broken []string `json:"broken,omitempty"`
	// Files go with an answer, and have their Data. An [Uploader] gets them apart from it.
	Files []File `json:"files,omitempty"`
	// Remark is plain text about how an answer came about.
	Remark string `json:"remark,omitempty"`
	// Yes and No label the buttons of a question or card.
	Yes string `json:"yes,omitempty"`
	No  string `json:"no,omitempty"`
	// Up and Down label the feedback buttons of an answer, and Undo the button of a notice about what was learned.
	Up   string `json:"up,omitempty"`
	Down string `json:"down,omitempty"`
	Undo string `json:"undo,omitempty"`
	// Notify has the people for whom the message waits, as a question or a reminder does. An
	// adapter sees to it that those who are in the channel hear of it.
	Notify []string `json:"notify,omitempty"`
	// Proposal is the id of a card's proposal.
	Proposal string `json:"proposal,omitempty"`
	// Replaces makes the reply an edit of the bot's message with that id.
	Replaces string `json:"replaces,omitempty"`
	// Partial marks an answer that is still being written. An adapter may refuse
	// such an edit to keep within its rate limits.
	Partial bool `json:"partial,omitempty"`
	// Stored is when the reply was made. Again says that an earlier attempt to
	// send it may have got through.
	Stored time.Time `json:"stored"`
	Again  bool      `json:"-"`
}

// Footer is the plain text to show quietly below the reply. It may be empty.
func (r Reply) Footer() string {
	var parts []string
	if len(r.Skills) > 0 {
		parts = append(parts, "Skills: "+strings.Join(r.Skills, ", "))
	}
	if r.Remark != "" {
		parts = append(parts, r.Remark)
	}
	return strings.Join(parts, " · ")
}
