package storage

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"maps"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/jmoiron/sqlx"
	"golang.org/x/sync/singleflight"
)

const (
	postgresDriver = "pgx"
	// postgresReaders are for reads and the queue, and postgresWriters for writes with a Scope. A replica has five more connections.
	postgresReaders = 7
	postgresWriters = 12
	// pingAfter is how long a connection lies unused before it is tried first. An idle chief uses its own more often than that.
	pingAfter = lookAhead + heartbeat
	// A replica that freezes inside a transaction would hold up all the others, so the server ends it after this.
	maxIdleInTransaction = "3s"
	// networkPatience bounds work that no caller can cancel, since the network may have gone.
	networkPatience = time.Minute
)

// openPostgres connects to a PostgreSQL database, which any number of replicas may share.
func openPostgres(ctx context.Context, at Location, o Options) (*Store, error) {
	config, err := pgxpool.ParseConfig(at.URL)
	if err != nil { // Its text may quote the password.
		return nil, errors.New("CHIEF_DATABASE_URL is malformed: write it as postgres://user:password@host:5432/database")
	}
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, 5*time.Second)
	config.ConnConfig.RuntimeParams["synchronous_commit"] = "on"
	writing := config.Copy()
	writing.ConnConfig.RuntimeParams["idle_in_transaction_session_timeout"] = maxIdleInTransaction
	writing.ConnConfig.RuntimeParams["default_transaction_isolation"] = "read committed" // A write must see what it waited for.
	impatient := config.Copy()
	impatient.ConnConfig.RuntimeParams["lock_timeout"] = "500ms"
	s := newStore(at, o, pool(connector(writing), 1), pool(connector(config), postgresReaders))
	c := &cluster{
		Store: s, config: config, replays: newReplays(), outgoing: make(chan notice, noticeBuffer), news: make(chan struct{}, 1),
		writers: pool(pipelines{connector(plannedOnce(writing))}, postgresWriters), pulse: pool(connector(impatient), 1), lookout: pool(connector(plannedOnce(config)), 1),
	}
	c.shared, c.taking = share(s.readers, c.replays, nil), share(s.readers, c.replays, byKey)
	c.convoys = map[traffic]*gathering[*scopedWrite]{live: c.newConvoys(), sweeping: c.newConvoys()}
	c.held.locks = map[int64]*heldLock{}
	s.cluster, s.closers = c, append(s.closers, c.writers.Close, c.pulse.Close, c.lookout.Close, c.replays.Close)
	if s.cluster.scope, err = One[int32](s.Read(ctx), `SELECT hashtext('chief ' || current_schema())`); err != nil {
		return nil, s.Abandon(err)
	}
	return s, nil
}

// plannedOnce is for statements that an index answers whatever their arguments are. Planning one takes many times as long as running it.
func plannedOnce(config *pgxpool.Config) *pgxpool.Config {
	config = config.Copy()
	maps.Copy(config.ConnConfig.RuntimeParams, map[string]string{"plan_cache_mode": "force_generic_plan", "enable_seqscan": "off", "jit": "off"})
	return config
}

func connector(config *pgxpool.Config) driver.Connector {
	unused := func(_ context.Context, conn stdlib.ShouldPingParams) bool { return conn.IdleDuration > pingAfter }
	return stdlib.GetConnector(*config.ConnConfig, stdlib.OptionShouldPing(unused))
}

func pool(connector driver.Connector, connections int) *sqlx.DB {
	db := sqlx.NewDb(sql.OpenDB(connector), postgresDriver)
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db
}

// cluster is what lets replicas share a database.
type cluster struct {
	*Store
	config *pgxpool.Config
	// writers are pipelines. Both shared and taking are the store's readers, the second for changes to allowances.
	writers        *sqlx.DB
	shared, taking *sharing
	replays        *sqlx.DB
	convoys        map[traffic]*gathering[*scopedWrite]
	held           heldLocks
	// pulse is for the heartbeat and leases, which must not queue behind a burst of reads.
	pulse *sqlx.DB
	// lookout is for the queries that look for all that is due.
	lookout *sqlx.DB
	// scope keeps the locks and notices of installations apart that use different schemas of one database.
	scope int32
	// outgoing has the notices that wait to be sent, while forwarding is set.
	outgoing   chan notice
	forwarding atomic.Bool
	// unrest is rung by a heartbeat that finds something to take over, or cannot tell.
	unrest bell
	// asking has the look-ups of allowances that are under way.
	asking singleflight.Group
	// changesHeard counts the notices of other replicas, and news signals them.
	changesHeard atomic.Int64
	news         chan struct{}
}

// The advisory locks of a scope.
const (
	writeLock = iota
	migrationLock
)

// Migrating runs a migration on one replica at a time.
func (s *Store) Migrating(ctx context.Context, migrate func() error) error {
	if s.cluster == nil {
		return migrate()
	}
	conn, err := pgx.ConnectConfig(ctx, s.cluster.config.ConnConfig)
	if err != nil {
		return err
	}
	defer conn.Close(ctx) //nolint:errcheck // However it ends, the lock goes with it.
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock($1, $2)`, s.cluster.scope, migrationLock); err != nil {
		return err
	}
	return migrate()
}

// takeTurn waits until nobody else is writing. On SQLite, beginning the transaction did that.
func (c *cluster) takeTurn(tx *Tx) error {
	if c == nil {
		return nil
	}
	return tx.Exec(`SELECT pg_advisory_xact_lock($1, $2)`, c.scope, writeLock)
}

// outside is for statements that need neither a transaction nor a turn.
func (c *cluster) outside(ctx context.Context) *Tx { return &Tx{Reader: c.reader(ctx, c.readers)} }

// promptly is the same for those that show this replica to be alive.
func (c *cluster) promptly(ctx context.Context) *Tx { return &Tx{Reader: c.reader(ctx, c.pulse)} }
