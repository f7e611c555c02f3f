package slack

import "context"

// PersonAt returns the id of the user with a mail address, or "" if there is none.
func (s *Surface) PersonAt(ctx context.Context, address string) (id string, err error) {
	err = patiently(ctx, func() error {
		user, err := s.api.GetUserByEmailContext(ctx, address)
		if err == nil {
			id = user.ID
		}
		return err
	})
	if code(err) == "users_not_found" {
		return "", nil
	}
	return id, fault(err)
}
