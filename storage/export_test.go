package storage

import "context"

// WaitingWrites counts the writes that are in line for the next commit.
func (s *Store) WaitingWrites() int {
	s.writes.mu.Lock()
	defer s.writes.mu.Unlock()
	return len(s.writes.waiting)
}

func (s *Store) Lease(ctx context.Context, name string) (bool, error) {
	return s.cluster.lease(ctx, name)
}
