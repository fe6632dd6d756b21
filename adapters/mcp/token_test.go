package mcp

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"
)

// expired returns a keeper whose token is due, at an authorization server that answers so, and the requests that this gets.
func expired(t *testing.T, status int, body string) (keeper, *[]url.Values) {
	var asked []url.Values
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = r.ParseForm()
		asked = append(asked, r.PostForm)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(cmp.Or(status, http.StatusOK))
		_, _ = w.Write([]byte(body))
	}))
	t.Cleanup(issuer.Close)
	k := keeper{Server{URL: "http://127.0.0.1:1/mcp", LoginFile: filepath.Join(t.TempDir(), "logins", "s.json")}}
	_, err := k.changeLogin(func(stored *login) error {
		*stored = login{
			ID: "1", URL: k.URL, Resource: k.URL, ClientID: "azubi", TokenURL: issuer.URL, AuthStyle: oauth2.AuthStyleInParams,
			Token: &oauth2.Token{AccessToken: "old", RefreshToken: "refresh", Expiry: time.Unix(1, 0)},
		}
		return nil
	})
	require.NoError(t, err)
	return k, &asked
}

func TestATokenIsRefreshedOnceForAllWhoWaitAndForItsResource(t *testing.T) {
	k, asked := expired(t, 0, `{"access_token":"new","expires_in":3600}`)
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() { _, _ = k.TokenSource(t.Context()) })
	}
	calls.Wait()
	require.Equal(t, []url.Values{{"grant_type": {"refresh_token"}, "refresh_token": {"refresh"}, "resource": {k.URL}, "client_id": {"azubi"}}}, *asked)
	require.Equal(t, []string{"new", "refresh", ""}, k.storedLogin().secrets())
}

func TestALoginLapsesOnARefusalAndNotInAnOutage(t *testing.T) {
	k, _ := expired(t, http.StatusServiceUnavailable, `{"error":"temporarily_unavailable","error_description":"about refresh"}`)
	_, err := k.TokenSource(t.Context())
	require.EqualError(t, err, "the login couldn't be refreshed just now (status 503)")
	require.NotNil(t, k.storedLogin().Token)

	k, asked := expired(t, http.StatusBadRequest, `{"error":"invalid_grant"}`)
	for range 2 {
		source, err := k.TokenSource(t.Context())
		require.NoError(t, err)
		require.Nil(t, source)
	}
	require.Len(t, *asked, 1)
}

func TestATokenGoesToNoOtherAddress(t *testing.T) {
	k, asked := expired(t, 0, `{"access_token":"new"}`)
	k.URL = "http://127.0.0.1:2/mcp"
	source, err := k.TokenSource(t.Context())
	require.NoError(t, err)
	require.Nil(t, source)
	require.Empty(t, *asked)
}
