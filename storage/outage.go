package storage

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/mattn/go-sqlite3"
)

// IsOutage tells a database that cannot work just now from a wrong statement.
func IsOutage(err error) bool {
	if failure, ok := errors.AsType[sqlite3.Error](err); ok {
		return slices.Contains([]sqlite3.ErrNo{
			sqlite3.ErrBusy, sqlite3.ErrLocked, sqlite3.ErrFull, sqlite3.ErrIoErr,
			sqlite3.ErrNomem, sqlite3.ErrCantOpen, sqlite3.ErrReadonly,
		}, failure.Code)
	}
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		// Connections, an ended or read-only transaction, deadlocks, resources, operators, the system.
		return slices.Contains([]string{"08", "25", "40", "53", "57", "58"}, failure.Code[:2]) && failure.Code != "25P02"
	}
	_, unreachable := errors.AsType[*pgconn.ConnectError](err)
	_, network := errors.AsType[net.Error](err)
	lost := []error{driver.ErrBadConn, sql.ErrConnDone, sql.ErrTxDone, io.EOF, io.ErrUnexpectedEOF, context.DeadlineExceeded}
	return unreachable || network || pgconn.SafeToRetry(err) || slices.ContainsFunc(lost, func(e error) bool { return errors.Is(err, e) })
}

// DiskFull reports whether an error means that the database has no room left.
func DiskFull(err error) bool {
	if failure, ok := errors.AsType[sqlite3.Error](err); ok {
		return failure.Code == sqlite3.ErrFull || failure.ExtendedCode == sqlite3.ErrIoErrWrite || failure.ExtendedCode == sqliteNoRoomForIndex
	}
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && failure.Code == "53100"
}

// sqliteNoRoomForIndex is SQLITE_IOERR_SHMSIZE.
var sqliteNoRoomForIndex = sqlite3.ErrIoErr.Extend(19)

// Explain adds to a database's error what an operator can do about it, where that is known.
func Explain(err error) error {
	if DiskFull(err) {
		return fmt.Errorf("the database's disk is full; free some space, and chief carries on by itself (%w)", err)
	}
	return err
}
