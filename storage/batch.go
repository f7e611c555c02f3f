package storage

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"

	"github.com/jackc/pgx/v5"
	"github.com/jmoiron/sqlx"
)

// A round trip to PostgreSQL costs more than most of chief's statements do. So they travel in batches: those of one
// write (pipeline.go), of one job's parts (strand.go), and of many people's reads (sharing.go) and writes (convoy.go).

// statement is one of a batch, and what it came to. It is the driver.Rows of a query.
type statement struct {
	sql  string
	args []any

	// It has ended once it has arrived, which means that it was carried out, or has an error.
	arrived bool
	err     error
	// count is how many rows it changed or found.
	count   int64
	columns []string
	rows    [][]any
}

func (s *statement) ended() bool { return s.arrived || s.err != nil }

// send makes one round trip. The statements from the first that fails on do not arrive.
func send(ctx context.Context, conn *pgx.Conn, statements []*statement) error {
	var batch pgx.Batch
	for _, s := range statements {
		batch.Queue(s.sql, s.args...).Query(s.read)
	}
	return conn.SendBatch(ctx, &batch).Close()
}

// fail gives an error to the statements that have not ended.
func fail(statements []*statement, err error) {
	for _, s := range statements {
		if !s.ended() {
			s.err = err
		}
	}
}

func (s *statement) read(rows pgx.Rows) (err error) {
	s.columns = make([]string, len(rows.FieldDescriptions()))
	for i, field := range rows.FieldDescriptions() {
		s.columns[i] = field.Name
	}
	s.rows, err = pgx.CollectRows(rows, pgx.CollectableRow.Values)
	s.arrived, s.count = err == nil, rows.CommandTag().RowsAffected()
	return err
}

func (s *statement) Columns() []string { return s.columns }
func (s *statement) Close() error      { return nil }

func (s *statement) Next(into []driver.Value) (err error) {
	if len(s.rows) == 0 {
		return io.EOF
	}
	for i := 0; err == nil && i < len(into); i++ {
		into[i], err = driver.DefaultParameterConverter.ConvertValue(s.rows[0][i])
	}
	s.rows = s.rows[1:]
	return err
}

// replayer is a driver that turns an ended statement, given as a query's argument, into what database/sql would have made of it.
type replayer struct{}

func newReplays() *sqlx.DB {
	replays := sqlx.NewDb(sql.OpenDB(replayer{}), postgresDriver)
	replays.SetMaxIdleConns(1000) // They are empty structs.
	return replays
}

func (replayer) QueryContext(_ context.Context, _ string, args []driver.NamedValue) (driver.Rows, error) {
	s := args[0].Value.(*statement)
	return s, s.err
}

func (r replayer) Connect(context.Context) (driver.Conn, error) { return r, nil }
func (replayer) Driver() driver.Driver                          { return nil }
func (replayer) CheckNamedValue(*driver.NamedValue) error       { return nil }

func (replayer) Prepare(string) (driver.Stmt, error) { return nil, errors.ErrUnsupported }
func (replayer) Begin() (driver.Tx, error)           { return nil, errors.ErrUnsupported }
func (replayer) Close() error                        { return nil }
