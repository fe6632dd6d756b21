package console

import (
	"strings"
	"sync"

	"azubi/bot/internal/learn"
)

// A notice tells on the next page what a form has done.
type notice struct {
	Text string
	// Problems are the parts that didn't work.
	Problems []string
	// Changes are those that its Undo button takes back, and Proposals those that wait for a reviewer.
	Changes   []uint64
	Proposals []string
	// Removal says that the button brings back sources.
	Removal bool

	// next is that page, unless it is the form's own.
	next string
}

// noticeOf tells of changes, of which any may have become a proposal.
func (v *visit) noticeOf(done string, outcomes ...learn.Outcome) (n notice) {
	n.Changes, n.Proposals = learn.Split(outcomes)
	switch {
	case len(n.Proposals) == 0:
		n.Text = done
	case len(n.Changes) == 0:
		n.Text = v.say("That needs a reviewer, so it is a proposal now.")
	default:
		n.Text = v.say("A part is done. The rest needs a reviewer, so it is a proposal now.")
	}
	return n
}

// A noticeBox has each login's notice until its next page.
type noticeBox struct{ byLogin sync.Map }

func (b *noticeBox) put(login string, n notice) {
	if strings.TrimSpace(n.Text) != "" || len(n.Problems) > 0 {
		b.byLogin.Store(login, &n)
	}
}

func (b *noticeBox) take(login string) *notice {
	stored, _ := b.byLogin.LoadAndDelete(login)
	n, _ := stored.(*notice)
	return n
}
