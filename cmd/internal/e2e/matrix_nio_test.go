//go:build goolm

package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestInteropWithNioInAnEncryptedRoom(t *testing.T) {
	o := newOffice(t, onMatrix(synapse, true))
	r := o.platform.(*rooms)
	output, err := python(t, "interop/nio_colleague.py", synapse.address(t), r.user(reviewer).String(), r.people[reviewer].password, r.user(theBot).String(), t.TempDir()).Output()
	require.NoError(t, err)

	read := decodeLines[line](t, string(output))
	require.Len(t, read, 6)
	for i, want := range []string{"I'm Azubi", "for the whole team?", "reviewer has decided", "Skills: " + releasePost, "Here you are.", "Here you are."} {
		require.Contains(t, read[i].Text, want)
	}
	require.Contains(t, o.model.prompt().last().Content, "quince")
	require.Equal(t, []string{"down"}, o.votes())
}
