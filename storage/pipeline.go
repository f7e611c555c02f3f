package storage

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// maxPipelined bounds the bytes that wait in a pipeline, so that one write to the network sends them. The server
// ends the transaction of a replica that freezes between batches, but would wait for one that froze within a batch.
const maxPipelined = 32 << 10

// pipelines opens connections for the writes with a Scope.
type pipelines struct{ driver.Connector }

func (p pipelines) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := p.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &pipeline{Conn: conn.(*stdlib.Conn)}, nil
}

// pipeline is a connection that is used only for transactions. It keeps the statements of
// its strand back, from BEGIN on, until someone needs an answer or the transaction commits.
type pipeline struct {
	*stdlib.Conn
	ctx     context.Context
	waiting []*statement
	bytes   int
	// failed is the transaction's first fault, and the answer to all that follows: earlier statements may never have left.
	failed error
	// shared is set if the transaction is a convoy's.
	shared bool
	// reserved are the names that its writes have reserved. The server would grant each of them the same lock.
	reserved []string
}

// errBulky breaks up a convoy, whose other writes must not wait for a large file.
var errBulky = errors.New("the statement is too large to share a transaction")

// errBrokenUp is what a convoy's writes see of its fault, which may be another's. It is no outcome: they are run again.
var errBrokenUp = fmt.Errorf("the convoy was broken up: %w", context.Canceled)

// begin starts a transaction, which lasts until ctx ends at the latest. The sql.Tx is for ending it, and for libraries.
func begin(ctx context.Context, conn *sql.Conn, shared bool) (p *pipeline, _ *sql.Tx, _ error) {
	tx, err := conn.BeginTx(context.WithoutCancel(ctx), nil) // Or database/sql might roll back while the strand is in use.
	if err != nil {
		return nil, nil, fmt.Errorf("storage: begin: %w", err)
	}
	_ = conn.Raw(func(raw any) error { p = raw.(*pipeline); return nil }) // The transaction keeps it open.
	*p = pipeline{Conn: p.Conn, ctx: ctx, waiting: []*statement{{sql: `BEGIN`}}, shared: shared}
	return p, tx, nil
}

func (p *pipeline) BeginTx(context.Context, driver.TxOptions) (driver.Tx, error) { return p, nil }

func (p *pipeline) keep(s *statement) {
	bytes := 0
	s.args = slices.Clone(s.args)
	for i, arg := range s.args {
		s.args[i] = settled(arg)
		bytes += sizeOf(s.args[i])
	}
	if p.shared && bytes > maxPipelined {
		p.failed = cmp.Or(p.failed, errBulky)
	}
	if p.bytes+bytes > maxPipelined {
		p.flush()
	}
	p.waiting, p.bytes = append(p.waiting, s), p.bytes+bytes
}

// settled is an argument as it stands now. Its caller may change what it refers to before it leaves.
func settled(arg any) any {
	if value, err := driver.DefaultParameterConverter.ConvertValue(arg); err == nil {
		return value
	}
	return arg // It is for pgx to take or refuse.
}

func sizeOf(arg any) int {
	const overhead = 16
	switch value := arg.(type) {
	case string:
		return overhead + len(value)
	case []byte:
		return overhead + len(value)
	}
	return overhead
}

func (p *pipeline) flush() {
	if p.failed == nil {
		p.failed = send(p.ctx, p.Conn.Conn(), p.waiting)
	}
	if p.failed != nil && p.shared {
		fail(p.waiting, errBrokenUp)
	}
	fail(p.waiting, p.failed)
	p.waiting, p.bytes = nil, 0
}

func (p *pipeline) Commit() error {
	if p.failed == nil && p.Conn.Conn().PgConn().TxStatus() == 'E' { // The server would answer COMMIT by rolling back, with no error.
		p.failed = pgx.ErrTxCommitRollback
	}
	p.keep(&statement{sql: `COMMIT`})
	if p.flush(); p.failed != nil {
		_ = p.Rollback() // The first error is the one to report.
	}
	return p.failed
}

func (p *pipeline) Rollback() error {
	if p.waiting = nil; p.Conn.Conn().PgConn().TxStatus() == 'I' {
		return nil
	}
	_, err := p.ExecContext(p.ctx, `ROLLBACK`, nil)
	if err != nil {
		_ = p.Close() // Otherwise its locks would stay for as long as it lay in the pool.
	}
	return err
}
