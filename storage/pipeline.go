package storage

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"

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

// pipeline is a connection that is used only for transactions. It keeps their statements
// back, from BEGIN on, until someone needs an answer or the transaction commits.
type pipeline struct {
	*stdlib.Conn
	ctx     context.Context
	waiting pgx.Batch
	bytes   int
	// failed is the transaction's first fault, and the answer to all that follows: earlier statements may never have left.
	failed error
}

func (p *pipeline) BeginTx(ctx context.Context, _ driver.TxOptions) (driver.Tx, error) {
	p.ctx, p.waiting, p.bytes, p.failed = ctx, pgx.Batch{}, 0, nil
	p.add(`BEGIN`, nil)
	return p, nil
}

func (p *pipeline) add(statement string, named []driver.NamedValue) *reply {
	args, bytes := make([]any, len(named)), 0
	for i, arg := range named {
		args[i] = settled(arg.Value)
		bytes += sizeOf(args[i])
	}
	if p.bytes+bytes > maxPipelined {
		_ = p.flush() // The next flush reports it again.
	}
	p.bytes += bytes
	return enqueue(&p.waiting, statement, args)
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

func (p *pipeline) flush() error {
	if p.failed == nil && p.waiting.Len() > 0 {
		p.failed = p.Conn.Conn().SendBatch(p.ctx, &p.waiting).Close()
	}
	p.waiting, p.bytes = pgx.Batch{}, 0
	return p.failed
}

func (p *pipeline) ExecContext(_ context.Context, statement string, args []driver.NamedValue) (driver.Result, error) {
	return promise{p, p.add(statement, args)}, nil
}

func (p *pipeline) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (rows driver.Rows, _ error) {
	if p.waiting.Len() == 0 && p.failed == nil {
		rows, p.failed = p.Conn.QueryContext(ctx, query, args)
		return rows, p.failed
	}
	rows = p.add(query, args)
	return rows, p.flush()
}

func (p *pipeline) Commit() error {
	if p.failed == nil && p.Conn.Conn().PgConn().TxStatus() == 'E' { // The server would answer COMMIT by rolling back, with no error.
		p.failed = pgx.ErrTxCommitRollback
	}
	if p.add(`COMMIT`, nil); p.flush() != nil {
		_ = p.Rollback() // The first error is the one to report.
	}
	return p.failed
}

func (p *pipeline) Rollback() error {
	if p.waiting = (pgx.Batch{}); p.Conn.Conn().PgConn().TxStatus() == 'I' {
		return nil
	}
	_, err := p.Conn.ExecContext(p.ctx, `ROLLBACK`, nil)
	if err != nil {
		_ = p.Close() // Otherwise its locks would stay for as long as it lay in the pool.
	}
	return err
}

// promise is the result of a statement that may not have left yet.
type promise struct {
	*pipeline
	*reply
}

func (p promise) LastInsertId() (int64, error) { return 0, errors.ErrUnsupported }

// RowsAffected speaks of its own statement alone: a later one may have failed, or a rollback may have dropped it unsent.
func (p promise) RowsAffected() (int64, error) {
	if !p.arrived {
		if err := p.flush(); !p.arrived {
			return 0, cmp.Or(err, sql.ErrTxDone)
		}
	}
	return p.count, nil
}
