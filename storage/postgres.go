package storage

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/jmoiron/sqlx"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
)

const (
	postgresDriver = "pgx"
	// postgresReaders is shared by reads, the queue and the heartbeat. A replica has three more connections.
	postgresReaders = 8
	// A replica that freezes inside a transaction would hold up all the others, so the server ends it after this.
	maxIdleInTransaction = "3s"
)

// OpenPostgres opens a PostgreSQL database, migrating it as needed. Any number of replicas may share it.
func OpenPostgres(ctx context.Context, url string, now func() time.Time, log *slog.Logger) (*Store, error) {
	config, err := postgresConfig(url)
	if err != nil {
		return nil, err
	}
	config.ConnConfig.RuntimeParams["idle_in_transaction_session_timeout"] = maxIdleInTransaction
	config.ConnConfig.RuntimeParams["synchronous_commit"] = "on"
	listeners, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
	if err != nil {
		return nil, err
	}
	s := &Store{writer: connectPostgres(config, 1), readers: connectPostgres(config, postgresReaders), replica: rand.Text(), now: now, log: log}
	s.cluster = &cluster{Store: s, config: config.ConnConfig, outgoing: make(chan notice, noticeBuffer)}
	s.driver = riverdatabasesql.NewWithPgxListener(s.readers.DB, listeners)
	s.closers = []func() error{s.writer.Close, s.readers.Close, func() error { listeners.Close(); return nil }}
	if err := s.cluster.prepare(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the database that CHIEF_DATABASE_URL names: %w", Explain(err)), s.Close())
	}
	return s, nil
}

func postgresConfig(url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil { // Its text may quote the password.
		return nil, errors.New("CHIEF_DATABASE_URL is malformed: write it as postgres://user:password@host:5432/database")
	}
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, 5*time.Second)
	return config, nil
}

func connectPostgres(config *pgxpool.Config, connections int) *sqlx.DB {
	db := sqlx.NewDb(stdlib.OpenDB(*config.ConnConfig), postgresDriver)
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db
}

// cluster is what lets replicas share a database.
type cluster struct {
	*Store
	config *pgx.ConnConfig
	// scope keeps the locks and notices of installations apart that use different schemas of one database.
	scope    int32
	outgoing chan notice
	leave    func()
}

// The advisory locks of a scope.
const (
	writeLock = iota
	migrationLock
)

// prepare lets one replica migrate at a time.
func (c *cluster) prepare(ctx context.Context) error {
	conn, err := pgx.ConnectConfig(ctx, c.config)
	if err != nil {
		return err
	}
	defer conn.Close(ctx) //nolint:errcheck // However it ends, the lock goes with it.
	if err := conn.QueryRow(ctx, `SELECT hashtext('chief ' || current_schema())`).Scan(&c.scope); err != nil {
		return err
	}
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock($1, $2)`, c.scope, migrationLock); err != nil {
		return err
	}
	return c.Store.prepare(ctx, c.readers.DB)
}

// takeTurn waits until no other replica is writing. On SQLite, beginning the transaction did that.
func (c *cluster) takeTurn(tx *Tx) error {
	if c == nil {
		return nil
	}
	return tx.exec(`SELECT pg_advisory_xact_lock($1, $2)`, c.scope, writeLock)
}

// outside is for statements that need neither a transaction nor a turn.
func (c *cluster) outside(ctx context.Context) *Tx { return &Tx{Reader: c.Read(ctx)} }
