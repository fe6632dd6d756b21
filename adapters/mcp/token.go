package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// A login is the content of a server's LoginFile. The bot and the commands share it, so it is read at each use.
type login struct {
	ID string `json:"id"`
	// URL is the only address that gets the token. Resource is what the authorization server calls it.
	URL      string `json:"url"`
	Resource string `json:"resource"`

	ClientID     string           `json:"client_id"`
	ClientSecret string           `json:"client_secret,omitempty"`
	TokenURL     string           `json:"token_url"`
	AuthStyle    oauth2.AuthStyle `json:"auth_style"`
	// Token is nil once the login has lapsed.
	Token *oauth2.Token `json:"token"`
}

func (l login) secrets() []string {
	if l.Token == nil {
		return nil
	}
	return []string{l.Token.AccessToken, l.Token.RefreshToken, l.ClientSecret}
}

func (s Server) logsIn() bool {
	for name := range s.Headers {
		if strings.EqualFold(name, "Authorization") {
			return false
		}
	}
	return s.URL != "" && s.LoginFile != ""
}

// storedLogin is zero if there is none for this address that can be read.
func (s Server) storedLogin() login {
	var stored login
	if !s.logsIn() {
		return stored
	}
	if data, err := os.ReadFile(s.LoginFile); err != nil || json.Unmarshal(data, &stored) != nil || stored.URL != s.URL {
		return login{}
	}
	return stored
}

// changeLogin holds a lock meanwhile, since a refresh token may work only once, and another process may be about to use it.
func (s Server) changeLogin(change func(*login) error) (login, error) {
	lock := flock.New(s.LoginFile + ".lock")
	if err := errors.Join(os.MkdirAll(filepath.Dir(s.LoginFile), 0o700), lock.Lock()); err != nil {
		return login{}, err
	}
	defer func() { _ = lock.Close() }()
	stored := s.storedLogin()
	if err := change(&stored); err != nil || stored.ID == "" {
		return stored, err
	}
	data, _ := json.Marshal(stored)
	if err := os.WriteFile(s.LoginFile+".new", data, 0o600); err != nil {
		return stored, err
	}
	return stored, os.Rename(s.LoginFile+".new", s.LoginFile)
}

// A keeper gives the SDK a stored login's token, and keeps that fresh. It never asks anyone to log in.
type keeper struct{ Server }

// TokenSource is nil without a login, since the server may need none.
func (k keeper) TokenSource(context.Context) (oauth2.TokenSource, error) {
	stored := k.storedLogin()
	var err error
	if stored.Token != nil && !stored.Token.Valid() {
		stored, err = k.renew(stored.Token.AccessToken)
	}
	if stored.Token == nil || err != nil {
		return nil, err
	}
	return oauth2.StaticTokenSource(stored.Token), nil
}

// Authorize is called when the server has refused a request, which the SDK then sends once more.
func (k keeper) Authorize(_ context.Context, request *http.Request, response *http.Response) error {
	_ = response.Body.Close()
	if response.StatusCode != http.StatusUnauthorized || k.storedLogin().Token == nil {
		return nil
	}
	_, err := k.renew(strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer "))
	return err
}

// renew replaces a token, unless someone else has just done so. If it can't ever be, the login lapses.
func (k keeper) renew(spent string) (login, error) {
	return k.changeLogin(func(stored *login) (err error) {
		if stored.Token == nil || stored.Token.AccessToken != spent {
			return nil
		}
		stored.Token, err = stored.refreshed()
		return err
	})
}

// errNoRefresh means that the authorization server is out of reach, so that the login may well be good.
var errNoRefresh = errors.New("the login couldn't be refreshed just now")

const refreshPatience = 30 * time.Second

// refreshed returns nil if the authorization server has ended the login.
func (l login) refreshed() (*oauth2.Token, error) {
	if l.Token.RefreshToken == "" {
		return nil, nil
	}
	// No caller may cancel this, or the server could spend the refresh token without us hearing of its successor.
	ctx, cancel := context.WithTimeout(context.Background(), refreshPatience)
	defer cancel()
	// The library's own refresh can't name the resource, which the MCP spec demands.
	token, err := (&clientcredentials.Config{
		ClientID: l.ClientID, ClientSecret: l.ClientSecret, TokenURL: l.TokenURL, AuthStyle: l.AuthStyle,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {l.Token.RefreshToken}, "resource": {l.Resource}},
	}).Token(context.WithValue(ctx, oauth2.HTTPClient, Server{}.httpClient()))
	refusal, refused := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case err == nil:
		return token, nil
	case !refused:
		return nil, fmt.Errorf("%w: %w", errNoRefresh, err)
	case strings.HasPrefix(refusal.ErrorCode, "invalid_") || refusal.ErrorCode == "unauthorized_client" || refusal.Response.StatusCode == http.StatusUnauthorized:
		return nil, nil
	}
	return nil, fmt.Errorf("%w (status %d)", errNoRefresh, refusal.Response.StatusCode) // the body can repeat the token
}
