// Package pgtest gives tests a PostgreSQL schema of their own, on the server that CHIEF_TEST_POSTGRES names.
package pgtest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// URL returns the address of a new, empty schema, or "" if the tests are to use SQLite.
func URL(t testing.TB) string {
	t.Helper()
	server := os.Getenv("CHIEF_TEST_POSTGRES")
	if server == "" {
		return ""
	}
	address, drop, err := NewSchema(server)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := drop(); err != nil {
			t.Fatal(err)
		}
	})
	return address
}

// NewSchema makes an empty schema on a server, and returns its address.
func NewSchema(server string) (schemaURL string, drop func() error, err error) {
	address, err := url.Parse(server)
	if err != nil {
		return "", nil, err
	}
	schema := "test_" + strings.ToLower(rand.Text())
	query := address.Query()
	query.Set("search_path", schema)
	query.Set("application_name", schema)
	address.RawQuery = query.Encode()
	return address.String(), func() error { return exec(server, "DROP SCHEMA "+schema+" CASCADE") }, exec(server, "CREATE SCHEMA "+schema)
}

// Require is URL for a test that is skipped without PostgreSQL.
func Require(t testing.TB) string {
	t.Helper()
	address := URL(t)
	if address == "" {
		t.Skip("CHIEF_TEST_POSTGRES is not set")
	}
	return address
}

func exec(server, statement string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, server)
	if err != nil {
		return err
	}
	defer conn.Close(ctx) //nolint:errcheck // The statement has been answered.
	_, err = conn.Exec(ctx, statement)
	return err
}
