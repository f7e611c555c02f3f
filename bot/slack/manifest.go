package slack

import (
	_ "embed" // for the manifest
	"encoding/json"
	"slices"
	"strings"

	"github.com/slack-go/slack"
)

// Manifest describes the Slack app that chief needs, with just the scopes that it uses.
//
//go:embed manifest.json
var Manifest string

// missingScopes compares the manifest with a comma-separated list of granted scopes.
func missingScopes(granted string) []string {
	var manifest slack.Manifest
	if granted == "" || json.Unmarshal([]byte(Manifest), &manifest) != nil {
		return nil
	}
	have := strings.Split(strings.ReplaceAll(granted, " ", ""), ",")
	return slices.DeleteFunc(manifest.OAuthConfig.Scopes.Bot, func(scope string) bool { return slices.Contains(have, scope) })
}
