//go:build goolm

package e2e

import (
	"context"
	"crypto/rand"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/stretchr/testify/require"
	"maunium.net/go/mautrix"
)

// Dendrite's defaults federate and ask public key servers. These settings contact nothing.
const dendriteSettings = `
version: 2
global:
  server_name: localhost
  private_key: key.pem
  disable_federation: true
  trusted_third_party_id_servers: []
  report_stats:
    enabled: false
  jetstream:
    in_memory: true
    storage_path: .
client_api:
  registration_disabled: false
  rate_limiting:
    enabled: false
logging:
  - type: std
    level: error
federation_api:
  key_perspectives: []
  database:
    connection_string: file:federation.db
user_api:
  bcrypt_cost: 4
  account_database:
    connection_string: file:accounts.db
media_api:
  base_path: media
  database:
    connection_string: file:media.db
`

// So do these. Only the limits that would slow the set-up down are lifted.
const synapseSettings = `
server_name: localhost
report_stats: false
signing_key_path: signing.key
macaroon_secret_key: test
media_store_path: media
database: {name: sqlite3, args: {database: ":memory:"}}
trusted_key_servers: []
federation_domain_whitelist: []
enable_registration: true
enable_registration_without_verification: true
bcrypt_rounds: 4
presence: {enabled: false}
log_config: log.yaml
rc_message: &free {per_second: 1000, burst_count: 1000}
rc_registration: *free
rc_room_creation: *free
rc_login: {address: *free, account: *free}
rc_joins: {local: *free}
rc_invites: {per_room: *free, per_user: *free, per_issuer: *free}
listeners:
  - {port: %s, bind_addresses: [127.0.0.1], type: http, resources: [{names: [client]}]}
`

// A homeserver is a program that tests start on loopback.
type homeserver struct {
	// variable names the program, and target is the make target that sets it.
	variable, target string
	// setUp returns the files to write, and the program's arguments.
	setUp func(address string) (files map[string]string, args []string)

	// shared servers are slow to start, and serve all tests. Dendrite's SQLite locks up under several.
	shared bool

	once sync.Once
	url  string
	err  error
}

var dendrite = &homeserver{variable: "AZUBI_TEST_DENDRITE", target: "test", setUp: func(address string) (map[string]string, []string) {
	settings := dendriteSettings
	for _, part := range []string{"key_server", "mscs", "relay_api", "room_server", "sync_api"} {
		settings += fmt.Sprintf("%s:\n  database:\n    connection_string: file:%[1]s.db\n", part)
	}
	key := pem.Block{Type: "MATRIX PRIVATE KEY", Headers: map[string]string{"Key-ID": "ed25519:test"}, Bytes: []byte(rand.Text() + rand.Text())[:32]}
	return map[string]string{"dendrite.yaml": settings, "key.pem": string(pem.EncodeToMemory(&key))},
		[]string{"-http-bind-address", address, "-really-enable-open-registration"}
}}

var synapse = &homeserver{variable: pythonVariable, target: "test-interop", shared: true, setUp: func(address string) (map[string]string, []string) {
	_, port, _ := net.SplitHostPort(address)
	return map[string]string{
		"synapse.yaml": fmt.Sprintf(synapseSettings, port), "signing.key": "ed25519 test " + (rand.Text() + rand.Text())[:43],
		"log.yaml": "{version: 1, root: {level: CRITICAL}}",
	}, []string{"-m", "synapse.app.homeserver", "-c", "synapse.yaml"}
}}

func (h *homeserver) program(t *testing.T) string {
	if os.Getenv(h.variable) == "" {
		t.Skipf("`make %s` installs the server and names it in %s", h.target, h.variable)
	}
	return os.Getenv(h.variable)
}

func (h *homeserver) address(t *testing.T) string {
	program := h.program(t)
	if !h.shared {
		url, err := h.start(program, t.TempDir(), t.Output(), t.Cleanup)
		require.NoError(t, err)
		return url
	}
	h.once.Do(func() {
		h.url, h.err = h.start(program, filepath.Dir(binary), os.Stderr, func(stop func()) { atExit = append(atExit, stop) })
	})
	require.NoError(t, h.err)
	return h.url
}

func (h *homeserver) start(program, dir string, log io.Writer, atEnd func(func())) (string, error) {
	ctx := context.Background()
	address, err := freeAddress(ctx)
	if err != nil {
		return "", err
	}
	files, args := h.setUp(address)
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	server := exec.CommandContext(ctx, program, args...)
	server.Dir, server.Stderr = dir, log
	if err = errors.Join(err, server.Start()); err != nil {
		return "", err
	}
	atEnd(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})

	client, _ := mautrix.NewClient("http://"+address, "", "")
	_, err = backoff.Retry(ctx, func() (*mautrix.RespVersions, error) { return client.Versions(ctx) },
		backoff.WithBackOff(backoff.NewConstantBackOff(50*time.Millisecond)), backoff.WithMaxElapsedTime(patience))
	return "http://" + address, err
}

var portsTried atomic.Int32

// freeAddress takes its ports from below those that the system hands out, or
// another test could get one before the homeserver has bound it.
func freeAddress(ctx context.Context) (address string, err error) {
	for range 100 {
		var probe net.Listener
		address = fmt.Sprint("127.0.0.1:", 20000+(os.Getpid()*100+int(portsTried.Add(1)))%10000)
		if probe, err = new(net.ListenConfig).Listen(ctx, "tcp", address); err == nil {
			return address, probe.Close()
		}
	}
	return "", err
}
