package slack

import "context"

// CheckToken finds out whether Slack still takes the bot token. The socket has a token of its own, and stays up without.
func (s *Surface) CheckToken(ctx context.Context) error {
	if s.roster.inbox.Load() == nil {
		return nil // Signing in is checking it.
	}
	ctx, cancel := context.WithTimeout(ctx, lookUpTimeout)
	defer cancel()
	switch _, err := s.api.AuthTestContext(ctx); {
	case badToken(code(err)):
		if refusal := badBotToken(err); s.refusal.Swap(&refusal) == nil {
			return refusal // Once is enough for the log.
		}
	case err == nil && s.refusal.Swap(nil) != nil:
		s.log.Info("Slack takes SLACK_BOT_TOKEN again")
		s.catchUpRoster()
	}
	return nil
}
