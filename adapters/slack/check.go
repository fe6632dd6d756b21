package slack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"azubi/adapters"
)

// Connected implements [adapters.Checker].
func (a *Adapter) Connected() bool { return a.online.Load() && a.connected.Load() }

// Check implements [adapters.Checker].
func (a *Adapter) Check(ctx context.Context, reviewChannel string) []adapters.Finding {
	self, err := a.api.AuthTestContext(ctx)
	if deadToken(err) {
		err = botTokenError(err)
	}
	findings := []adapters.Finding{{What: "bot token", Fault: err}}
	if _, _, err = a.api.StartSocketModeContext(ctx); deadToken(err) || refusedAs(err, "missing_scope") {
		err = appTokenError(err)
	}
	if findings = append(findings, adapters.Finding{What: "app token", Fault: err}); findings[0].Fault != nil {
		return findings
	}
	a.self = *self
	findings = append(findings, checkScopes(self.Header.Get("X-OAuth-Scopes")))
	if reviewChannel != "" {
		findings = append(findings, adapters.Finding{What: "review channel", Fault: a.checkReviewChannel(ctx, reviewChannel)})
	}
	return findings
}

func checkScopes(granted string) adapters.Finding {
	const mend = "give it the manifest that `azubi init` prints, and install it again"
	var app slack.Manifest
	finding := adapters.Finding{What: "scopes", Fault: json.Unmarshal([]byte(manifest), &app)}
	have := strings.FieldsFunc(granted, func(r rune) bool { return r == ',' || r == ' ' })
	missing := slices.DeleteFunc(app.OAuthConfig.Scopes.Bot, func(scope string) bool { return slices.Contains(have, scope) })
	if finding.Minor = slices.Equal(missing, []string{uploadScope}); finding.Minor {
		finding.Fault = fmt.Errorf("the app lacks %s, so it can't send files; %s", uploadScope, mend)
	} else if len(missing) > 0 {
		finding.Fault = fmt.Errorf("the app lacks %s; %s", strings.Join(missing, ", "), mend)
	}
	return finding
}

func (a *Adapter) checkReviewChannel(ctx context.Context, id string) error {
	c, err := a.conversation(ctx, id)
	absent := err == nil && !slices.Contains(c.members, a.self.UserID)
	if refusedAs(err, "channel_not_found", "not_in_channel") || absent {
		return fmt.Errorf("the bot isn't in %s; check slack.review_channel, and type /invite @Azubi there", id)
	}
	channel, err := a.channel(ctx, id)
	if channel.Outsiders {
		return errors.New("guests can read it, and cards show the team's skills; choose a channel without them")
	}
	return err
}
