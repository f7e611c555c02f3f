package storage

import (
	"context"
	"os"

	"golang.org/x/sys/unix"
)

// watchFile signals writes to a file until ctx ends, or returns nil if it cannot. Writes that come before a signal is taken share the next.
func watchFile(ctx context.Context, path string) <-chan struct{} {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil
	}
	events := os.NewFile(uintptr(fd), path)
	context.AfterFunc(ctx, func() { _ = events.Close() }) // It was only read.
	if _, err := unix.InotifyAddWatch(fd, path, unix.IN_MODIFY); err != nil {
		return nil
	}
	written := make(chan struct{})
	go func() {
		defer close(written) // Whoever waits must then keep looking.
		for buffer := make([]byte, 1024); ; {
			if _, err := events.Read(buffer); err != nil {
				return
			}
			select {
			case written <- struct{}{}:
			case <-ctx.Done():
			}
		}
	}()
	return written
}
