//go:build goolm

package e2e

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
	mx "maunium.net/go/mautrix/event"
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

// A nioClient is a device of a colleague on which matrix-nio runs.
type nioClient struct {
	t       *testing.T
	orders  *json.Encoder
	results *json.Decoder
}

func startNio(t *testing.T, owner *colleague) *nioClient {
	process := python(t, "interop/nio_client.py", owner.HomeserverURL.String(), owner.UserID.String(), owner.password, t.TempDir())
	in, err := process.StdinPipe()
	require.NoError(t, err)
	out, err := process.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, process.Start())
	t.Cleanup(func() {
		require.NoError(t, in.Close())
		require.NoError(t, process.Wait())
	})
	client := &nioClient{t: t, orders: json.NewEncoder(in), results: json.NewDecoder(out)}
	var ready string
	require.NoError(t, client.results.Decode(&ready))
	return client
}

func (n *nioClient) do(order fields, result any) {
	require.NoError(n.t, n.orders.Encode(order))
	require.NoError(n.t, n.results.Decode(result))
}

func (n *nioClient) send(room string, kind mx.Type, content any) (message string) {
	n.do(fields{"do": "send", "room": room, "type": kind.Type, "content": content}, &message)
	return message
}

// highlights is the count on a room's red badge.
func (n *nioClient) highlights(room string) (count int) {
	n.do(fields{"do": "highlights", "room": room}, &count)
	return count
}
