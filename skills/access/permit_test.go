package access

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEachActionNeedsItsRole(t *testing.T) {
	const self, other, nobody = UserID("test:self"), UserID("test:other"), Admin + 1
	channel := ChannelScope("test", "board")
	for _, c := range []struct {
		action Action
		target Target
		least  Role
	}{
		{Propose, Target{Scope: Team}, Machine},
		{Vote, Target{Scope: Team}, Guest},
		{Teach, Target{Scope: Team}, Member},
		{Draft, Target{Scope: Team, Owner: self}, Member},
		{Draft, Target{Scope: Team, Owner: other}, Reviewer},
		{Maintain, Target{Scope: Team, Owner: self}, Member},
		{Maintain, Target{Scope: Team, Owner: other}, Reviewer},
		{Maintain, Target{Scope: channel, Owner: other}, Member},
		{Restructure, Target{Scope: Team, Owner: self}, Reviewer},
		{Restructure, Target{Scope: channel}, Member},
		{Govern, Target{Scope: Team, Owner: self}, Reviewer},
		{Govern, Target{Scope: channel, Owner: self}, Reviewer},
		{Consent, Target{Scope: channel, Owner: self}, Guest},
		{Consent, Target{Scope: channel, Owner: other}, nobody},
		{Countersign, Target{Scope: Team, Owner: other}, Reviewer},
		{Countersign, Target{Scope: Team, Owner: self}, nobody},
		{Administer, Target{Scope: Team}, Admin},
		{Observe, Target{Scope: Team}, Machine},
		{Propose, Target{Scope: PersonScope(other)}, nobody},
		{"unknown", Target{Scope: Team}, nobody},
	} {
		for role := range Admin + 1 {
			err := Permit(Actor{ID: self, Role: role, Audience: Within(Team, channel)}, c.action, c.target)
			if role >= c.least && (c.action != Observe || role != Guest) {
				require.NoError(t, err, "%+v as %d", c, role)
			} else {
				require.ErrorIs(t, err, ErrDenied, "%+v as %d", c, role)
			}
		}
	}
}

func TestZeroValuesGrantNothing(t *testing.T) {
	require.False(t, Audience{}.Sees(Team))
	require.False(t, Audience{Scopes: []Scope{""}, Operator: true}.Sees(""))
	require.False(t, Scope("").FlowsTo(Team))
	require.Error(t, Permit(Actor{Role: Admin, Audience: Within(Team)}, Vote, Target{Scope: Team}))
}
