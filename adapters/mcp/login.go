package mcp

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
)

// Login says how to log in to a server.
type Login struct {
	// ClientID and ClientSecret are for a server that doesn't let clients register themselves.
	ClientID, ClientSecret string
	// Scopes, if there are any, take the place of those that the server suggests.
	Scopes []string
	// Redirect is the address to which the person's browser is sent afterwards.
	Redirect string
	// Visit has a person open a link, and returns the query of the address that they were sent back to.
	Visit func(ctx context.Context, link string) (url.Values, error)
}

// LogIn has a person authorize the bot, stores the result in the server's LoginFile, and returns its tools.
func LogIn(ctx context.Context, server Server, how Login) ([]Tool, error) {
	if !server.logsIn() {
		return nil, errors.New("only a server with a url, and without a token or an Authorization header, takes a login")
	}
	made := login{URL: server.URL}
	config := how.handlerConfig(&made)
	config.NewTokenSource = func(_ context.Context, client *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
		made.ID, made.Token = rand.Text(), token
		made.ClientID, made.ClientSecret, made.TokenURL, made.AuthStyle = client.ClientID, client.ClientSecret, client.Endpoint.TokenURL, client.Endpoint.AuthStyle
		_, err := server.changeLogin(func(stored *login) error { *stored = made; return nil })
		return oauth2.StaticTokenSource(token), err
	}
	handler, err := auth.NewAuthorizationCodeHandler(config)
	if err != nil {
		return nil, err
	}
	request, challenge, err := server.challenge(ctx) //nolint:bodyclose // Authorize does.
	if err != nil {
		return nil, err
	}
	if err := handler.Authorize(ctx, request, challenge); err != nil {
		return nil, err
	}
	return Probe(ctx, server)
}

// challenge returns the server's refusal of a request without a token, which says where to log in.
// A server that wants a token only for its tools refuses nothing yet, and the SDK then looks in the usual places.
func (s Server) challenge(ctx context.Context) (*http.Request, *http.Response, error) {
	const ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.URL, strings.NewReader(ping))
	if err != nil {
		return nil, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	client := s.httpClient()
	client.Timeout = refreshPatience
	response, err := client.Do(request)
	if err == nil {
		response.StatusCode = http.StatusUnauthorized // after a 403, the SDK would do nothing
	}
	return request, response, err
}

func (how Login) handlerConfig(made *login) *auth.AuthorizationCodeHandlerConfig {
	config := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: how.Redirect, RequestRefreshToken: true, AcceptUnadvertisedIss: true, Client: &http.Client{Timeout: refreshPatience},
		AuthorizationCodeFetcher: func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			link, err := url.Parse(args.URL)
			if err != nil {
				return nil, err
			}
			made.Resource = link.Query().Get("resource")
			back, err := how.Visit(ctx, args.URL)
			if refusal := back.Get("error"); refusal != "" {
				err = fmt.Errorf("the login was refused: %s", strings.TrimSpace(refusal+" "+back.Get("error_description")))
			} else if err == nil && back.Get("state") != link.Query().Get("state") {
				err = errors.New("that address belongs to another attempt to log in; start again, and use the new link")
			}
			return &auth.AuthorizationResult{Code: back.Get("code"), State: back.Get("state"), Iss: back.Get("iss")}, err
		},
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "Azubi", RedirectURIs: []string{how.Redirect}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}},
	}
	if len(how.Scopes) > 0 {
		config.ScopeFilter = func([]string) []string { return how.Scopes }
	}
	if how.ClientID != "" {
		config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: how.ClientID}
		if how.ClientSecret != "" {
			config.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: how.ClientSecret}
		}
	}
	return config
}
