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
	address, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	schema := "test_" + strings.ToLower(rand.Text())
	exec(t, server, "CREATE SCHEMA "+schema)
	t.Cleanup(func() { exec(t, server, "DROP SCHEMA "+schema+" CASCADE") })
	query := address.Query()
	query.Set("search_path", schema)
	query.Set("application_name", schema)
	address.RawQuery = query.Encode()
	return address.String()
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

func exec(t testing.TB, server, statement string) {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, server)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(ctx) //nolint:errcheck // The statement has been answered.
	if _, err := conn.Exec(ctx, statement); err != nil {
		t.Fatal(err)
	}
}
