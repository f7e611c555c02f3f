package slack

import (
	"context"
	_ "embed" // for the manifest
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"chief/config"
)

// Manifest describes the Slack app that chief needs, with just the scopes that it uses.
//
//go:embed manifest.json
var Manifest string

var agentLine = regexp.MustCompile(`(?m)^ *"(agent_view|assistant:write|search:read\.public|agent_session_stopped)".*\n`)

// PlainManifest is the Manifest without the agent view, which some workspaces lack, and which keeps guests from replying to chief.
// Slack's search comes with that view.
func PlainManifest() string { return agentLine.ReplaceAllString(Manifest, "") }

const scopesHeader = "X-OAuth-Scopes"

func granted(self *slack.AuthTestResponse, scope string) bool {
	return slices.Contains(strings.Split(strings.ReplaceAll(self.Header.Get(scopesHeader), " ", ""), ","), scope)
}

// dmListScope only makes reading back quicker, and older apps lack it.
const dmListScope = "im:read"

// missingScopes lists those that chief cannot do without, and that the app lacks.
func missingScopes(self *slack.AuthTestResponse) []string {
	var manifest slack.Manifest
	if self.Header.Get(scopesHeader) == "" || json.Unmarshal([]byte(PlainManifest()), &manifest) != nil {
		return nil
	}
	return slices.DeleteFunc(manifest.OAuthConfig.Scopes.Bot, func(scope string) bool { return scope == dmListScope || granted(self, scope) })
}

// CheckBotToken returns who the bot is and where, if its token is good and has every scope that chief uses.
func CheckBotToken(ctx context.Context, cfg config.Slack) (string, error) {
	self, err := plainClient(cfg).AuthTestContext(ctx)
	if badToken(code(err)) {
		return "", badBotToken(err)
	} else if err != nil {
		return "", unanswered(err)
	}
	if missing := missingScopes(self); len(missing) > 0 {
		return "", fmt.Errorf("the Slack app lacks the scopes %s: update it from `chief manifest` and reinstall it", strings.Join(missing, ", "))
	}
	return "@" + self.User + " in " + self.Team, nil
}

// CheckAppToken asks for a socket's address, and does not connect: that would take events from a running chief.
func CheckAppToken(ctx context.Context, cfg config.Slack) error {
	_, _, err := plainClient(cfg).StartSocketModeContext(ctx)
	if code(err) != "" && (badToken(code(err)) || lasting(err)) {
		return badAppToken(err)
	} else if err != nil {
		return unanswered(err)
	}
	return nil
}

func plainClient(cfg config.Slack) *slack.Client {
	return slack.New(cfg.BotToken.Reveal(), slack.OptionAppLevelToken(cfg.AppToken.Reveal()), slack.OptionAPIURL(cfg.APIURL))
}

func unanswered(err error) error {
	if status, _ := errors.AsType[slack.StatusCodeError](err); status.Code == http.StatusNotFound {
		return errNotSlack
	}
	return fmt.Errorf("%w: check the network, and SLACK_API_URL if it is set", fault(err))
}
