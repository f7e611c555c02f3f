package knowledge

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"

	"chief/memory"
	"chief/tools/extract"
)

// Sync brings the index up to date with the folder, opening only files whose size or time has changed. Each file is
// committed by itself, so searches go on meanwhile and an interrupted Sync keeps its work.
func (x *Index) Sync(ctx context.Context) error {
	x.syncing.Lock()
	defer x.syncing.Unlock()
	if err := x.repair(ctx); err != nil {
		return fmt.Errorf("repair the knowledge index: %w", err)
	}
	known, err := x.knownFiles(ctx)
	if err != nil {
		return fmt.Errorf("read the knowledge index: %w", err)
	}
	root, err := os.OpenRoot(x.dir)
	if err != nil {
		// What was taken away must not go on being quoted.
		return errors.Join(fmt.Errorf("open the knowledge folder: %w", err), x.forget(ctx, known, nil))
	}
	defer root.Close() //nolint:errcheck // It was only read.
	present, err := list(ctx, root)
	if err != nil {
		return fmt.Errorf("list the knowledge folder: %w", err)
	}
	if err := x.forget(ctx, known, present); err != nil {
		return fmt.Errorf("remove deleted files from the knowledge index: %w", err)
	}
	for _, name := range slices.Sorted(maps.Keys(present)) {
		if err := x.update(ctx, root, name, known[name], present[name]); err != nil {
			return fmt.Errorf("index %s: %w", name, err)
		}
	}
	return nil
}

func (x *Index) knownFiles(ctx context.Context) (map[string]fileState, error) {
	var files []struct{ Name, Stamp, Problem string }
	err := x.transact(ctx, func(tx *sqlx.Tx) error {
		return tx.SelectContext(ctx, &files, `SELECT name, stamp, problem FROM files`)
	})
	known := make(map[string]fileState, len(files))
	for _, f := range files {
		known[f.Name] = fileState{f.Stamp, f.Problem}
	}
	return known, err
}

// forget removes the known files that are no longer present.
func (x *Index) forget(ctx context.Context, known, present map[string]fileState) error {
	return x.transact(ctx, func(tx *sqlx.Tx) error {
		for name := range known {
			if _, ok := present[name]; ok {
				continue
			}
			if _, err := tx.ExecContext(ctx, `DELETE FROM files WHERE name = ?`, name); err != nil {
				return err
			}
		}
		return nil
	})
}

func (x *Index) update(ctx context.Context, root *os.Root, name string, before, now fileState) error {
	var content extract.Content
	if now.stamp != "" {
		if now.stamp == before.stamp {
			return nil
		}
		ctx, share, err := memory.Take(ctx, memory.Content, needOf(root, name))
		if err != nil {
			return err
		}
		defer share.Release()
		if data, err := readFile(root, name); err != nil {
			now = fileState{problem: explain(err)} // Without a stamp it is tried again, since access may be granted.
		} else if content, err = extract.Read(ctx, name, data); err != nil {
			now.problem = err.Error()
		} else {
			now.problem = strings.Join(content.Remarks, " ")
		}
	}
	if now == before || ctx.Err() != nil {
		return ctx.Err()
	}
	if err := x.transact(ctx, func(tx *sqlx.Tx) error { return store(ctx, tx, name, now, content.Text) }); err != nil {
		return err
	}
	switch {
	case now.problem == "" || now.problem == before.problem:
	case content.Text != "":
		x.log.WarnContext(ctx, "a knowledge file may not have been read in full", "file", name, "reason", now.problem)
	default:
		x.log.WarnContext(ctx, "a knowledge file cannot be read", "file", name, "reason", now.problem)
	}
	return nil
}

func store(ctx context.Context, tx *sqlx.Tx, name string, state fileState, text string) error {
	if _, err := tx.ExecContext(ctx, `DELETE FROM files WHERE name = ?`, name); err != nil {
		return err
	}
	var file int64
	err := tx.QueryRowContext(ctx, `INSERT INTO files (name, stamp, problem) VALUES (?, ?, ?) RETURNING id`,
		name, state.stamp, state.problem).Scan(&file)
	if err != nil || text == "" {
		return err
	}
	if _, err := tx.ExecContext(ctx, `INSERT INTO texts VALUES (?, ?)`, file, text); err != nil {
		return err
	}
	for _, passage := range split(name, text) {
		all, topic := passage.terms()
		_, err := tx.ExecContext(ctx, `
			INSERT INTO passages (file, length, heading, text) VALUES (?, ?, ?, ?);
			INSERT INTO search (docid, terms, topic) VALUES (last_insert_rowid(), ?, ?)`,
			file, len(all), passage.Heading, passage.Text, strings.Join(all, " "), strings.Join(topic, " "))
		if err != nil {
			return err
		}
	}
	return nil
}
