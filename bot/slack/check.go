package slack

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/slack-go/slack"

	"chief/config"
)

// CheckBotToken returns who the bot is and where, if its token is good and has every scope that chief uses.
func CheckBotToken(ctx context.Context, cfg config.Slack) (string, error) {
	self, err := plainClient(cfg).AuthTestContext(ctx)
	if badToken(code(err)) {
		return "", badBotToken(err)
	} else if err != nil {
		return "", unanswered(err)
	}
	if missing := missingScopes(self.Header.Get("X-OAuth-Scopes")); len(missing) > 0 {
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
