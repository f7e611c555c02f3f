package slack

import (
	_ "embed" // for the manifest
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/slack-go/slack"
)

// Manifest describes the Slack app that chief needs, with just the scopes that it uses.
//
//go:embed manifest.json
var Manifest string

var agentLine = regexp.MustCompile(`(?m)^ *"(agent_view|assistant:write|agent_session_stopped)".*\n`)

// PlainManifest is the Manifest without the agent view, which some workspaces lack, and which keeps guests from replying to chief.
func PlainManifest() string { return agentLine.ReplaceAllString(Manifest, "") }

// missingScopes compares the manifest with a comma-separated list of granted scopes.
func missingScopes(granted string) []string {
	var manifest slack.Manifest
	if granted == "" || json.Unmarshal([]byte(PlainManifest()), &manifest) != nil {
		return nil
	}
	have := strings.Split(strings.ReplaceAll(granted, " ", ""), ",")
	return slices.DeleteFunc(manifest.OAuthConfig.Scopes.Bot, func(scope string) bool { return slices.Contains(have, scope) })
}
