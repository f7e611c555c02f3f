//go:build !linux

package storage

import "context"

// watchFile returns nil, since it cannot watch a file here.
func watchFile(context.Context, string) <-chan struct{} { return nil }
