package listener

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheCuesOverruleASmallModelsSlips(t *testing.T) {
	for _, c := range []struct {
		model, want kind
		message     string
	}{
		{rule, rule, "We never use exclamation marks in these."},
		{rule, rule, "Support replies are signed by the team, not with a name."},
		{rule, none, "Super, das schicke ich gleich so raus."},
		{rule, rule, "Thanks, but always put the date first."},
		{rule, once, "Diesmal bitte auf Englisch."},
		{taste, none, "Ha, if they never pay we'll send the office dog after them."},
		{problem, none, "They will be in trouble when the auditor comes."},
		{problem, problem, "The price list is out of date."},
		{unsure, once, "Ups, ich meinte den Hocker."},
		{unsure, rule, "Reminders need our address. Please remember that."},
		{unsure, unsure, "Too formal."},
		{procedure, fact, "Die Firma Kranich ist übrigens nur vormittags erreichbar."},
		{procedure, rule, "Vor den Betreff gehört grundsätzlich [Hauspost]."},
	} {
		require.Equal(t, c.want, weigh(c.model, c.message, true, false), c.message)
	}
}

func TestARuleHasToKeepAddressesAndQuotedText(t *testing.T) {
	const message = `Sign with „Eure Crew“, and name billing@example.org.`
	require.NoError(t, keepsLiterals(`Sign with "Eure Crew" and name billing@example.org.`, message))
	require.ErrorContains(t, keepsLiterals(`Sign with "Eure Crew" and name the address.`, message), "billing@example.org")
	require.ErrorContains(t, keepsLiterals(`Sign it, and name billing@example.org.`, message), "Eure Crew")
}
