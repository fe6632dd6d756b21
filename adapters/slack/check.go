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
	findings = append(findings, a.checkScopes(), a.clock.Check("Slack"))
	if reviewChannel != "" {
		findings = append(findings, adapters.Finding{What: "review channel", Fault: a.checkReviewChannel(ctx, reviewChannel)})
	}
	return findings
}

const (
	uploadScope = "files:write"
	howToGrant  = "at api.slack.com/apps, paste what `azubi init` prints under App Manifest, and then choose Install App → Reinstall"
)

// optionalScopes says what an app loses without a scope that isn't needed for all else.
var optionalScopes = map[string]string{
	uploadScope: "it can't send files",
	"commands":  "it has no message shortcuts, and an app that old has no Home tab",
}

func (a *Adapter) checkScopes() adapters.Finding {
	var app slack.Manifest
	finding := adapters.Finding{What: "scopes", Fault: json.Unmarshal([]byte(manifest), &app)}
	var needed, wanted []string
	for _, scope := range app.OAuthConfig.Scopes.Bot {
		switch loss, optional := optionalScopes[scope]; {
		case !a.lacks(scope):
		case optional:
			wanted = append(wanted, scope+" (so "+loss+")")
		default:
			needed = append(needed, scope)
		}
	}
	if missing := slices.Concat(needed, wanted); len(missing) > 0 {
		finding.Fault, finding.Minor = fmt.Errorf("the app lacks %s; %s", strings.Join(missing, ", "), howToGrant), len(needed) == 0
	}
	return finding
}

func (a *Adapter) checkReviewChannel(ctx context.Context, id string) error {
	if in, err := a.isIn(ctx, id); err == nil && !in {
		return fmt.Errorf("the bot isn't in %s; check slack.review_channel, and type /invite @Azubi there", id)
	}
	channel, err := a.channel(ctx, id)
	if channel.Outsiders {
		return errors.New("guests can read it, and cards show the team's skills; choose a channel without them")
	}
	return err
}
