package knowledge

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/jmoiron/sqlx"
)

// Scoring every match of a common word would take seconds. So a search first ranks passages by which terms they have,
// from the index alone, and then computes BM25 for the best of them.
const (
	shortlistLength = 300
	// maxPostings bounds the first step. The commonest terms, which tell least, are left to the second.
	maxPostings = 100_000
	topicBonus  = 0.5

	// The usual constants of BM25.
	saturation    = 1.2
	lengthPenalty = 0.75
)

// Search returns the passages that best match a question or some words, best first. Not every word has to match.
func (x *Index) Search(ctx context.Context, query string, limit int) ([]Passage, error) {
	var passages []Passage
	err := x.transact(ctx, func(tx *sqlx.Tx) error {
		s := search{tx: tx}
		if err := s.weigh(ctx, QueryTerms(query)); err != nil {
			return err
		}
		shortlist, err := s.shortlist(ctx)
		if err != nil {
			return err
		}
		passages, err = s.rank(ctx, shortlist, max(limit, 0))
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("search the knowledge index: %w", err)
	}
	return passages, nil
}

type search struct {
	tx            *sqlx.Tx
	terms         []weightedTerm // rarest first
	averageLength float64
}

type weightedTerm struct {
	text     string
	passages int
	weight   float64
}

func (s *search) weigh(ctx context.Context, terms []string) error {
	var total float64
	err := s.tx.QueryRowContext(ctx, `SELECT passages, 1.0 * length / max(passages, 1) FROM summary`).Scan(&total, &s.averageLength)
	if err != nil {
		return err
	}
	for _, text := range terms {
		var n int
		if err := s.tx.GetContext(ctx, &n, `SELECT coalesce(sum(documents), 0) FROM vocabulary WHERE term = ? AND col = '*'`, text); err != nil {
			return err
		} else if n > 0 {
			s.terms = append(s.terms, weightedTerm{text, n, math.Log(1 + (total-float64(n)+0.5)/(float64(n)+0.5))})
		}
	}
	slices.SortStableFunc(s.terms, func(a, b weightedTerm) int { return cmp.Compare(a.passages, b.passages) })
	return nil
}

type scored[T any] struct {
	item  T
	score float64
}

func (s *search) shortlist(ctx context.Context) ([]int, error) {
	var scores []scored[int] // in order of id
	postings := 0
	for i, term := range s.terms {
		if postings += term.passages; i > 0 && postings > maxPostings {
			break
		}
		anywhere, err := s.matches(ctx, term.text)
		if err != nil {
			return nil, err
		}
		inTopic, err := s.matches(ctx, "topic:"+term.text)
		if err != nil {
			return nil, err
		}
		scores = credit(credit(scores, anywhere, term.weight), inTopic, term.weight*topicBonus)
	}
	slices.SortFunc(scores, func(a, b scored[int]) int { return cmp.Compare(b.score, a.score) })
	return items(scores[:min(len(scores), shortlistLength)]), nil
}

// matches returns the ids of the matching passages, in order. One row for all is several times faster than one each.
func (s *search) matches(ctx context.Context, match string) (ids []int, err error) {
	var row string
	err = s.tx.GetContext(ctx, &row, `SELECT coalesce(group_concat(docid, ' '), '') FROM search WHERE search MATCH ?`, match)
	for text := range strings.FieldsSeq(row) {
		id, _ := strconv.Atoi(text) // A docid is an integer.
		ids = append(ids, id)
	}
	slices.Sort(ids)
	return ids, err
}

// credit adds weight to the scores of ids, by merging two lists that are in order of id.
func credit(scores []scored[int], ids []int, weight float64) []scored[int] {
	merged := make([]scored[int], 0, len(scores)+len(ids))
	for _, id := range ids {
		for len(scores) > 0 && scores[0].item < id {
			merged, scores = append(merged, scores[0]), scores[1:]
		}
		score := weight
		if len(scores) > 0 && scores[0].item == id {
			score, scores = score+scores[0].score, scores[1:]
		}
		merged = append(merged, scored[int]{id, score})
	}
	return append(merged, scores...)
}

func (s *search) rank(ctx context.Context, shortlist []int, limit int) ([]Passage, error) {
	ids, _ := json.Marshal(shortlist) // Numbers never fail.
	var rows []struct {
		Passage
		Terms string
	}
	err := s.tx.SelectContext(ctx, &rows, `
		SELECT files.name AS file, passages.heading, passages.text, search.terms
		FROM json_each(?) AS chosen
		CROSS JOIN passages ON passages.id = chosen.value
		CROSS JOIN search ON search.docid = passages.id
		CROSS JOIN files ON files.id = passages.file
		ORDER BY files.name, chosen.key`, string(ids))
	scores := make([]scored[Passage], len(rows))
	for i, row := range rows {
		scores[i] = scored[Passage]{row.Passage, s.bm25(strings.Fields(row.Terms))}
	}
	slices.SortStableFunc(scores, func(a, b scored[Passage]) int { return cmp.Compare(b.score, a.score) })
	return items(scores[:min(len(scores), limit)]), err
}

func (s *search) bm25(passage []string) (score float64) {
	damping := saturation * (1 - lengthPenalty + lengthPenalty*float64(len(passage))/s.averageLength)
	for _, term := range s.terms {
		hits := 0.0
		for _, word := range passage {
			if word == term.text {
				hits++
			}
		}
		score += term.weight * hits * (saturation + 1) / (hits + damping)
	}
	return score
}

func items[T any](all []scored[T]) []T {
	plain := make([]T, len(all))
	for i, s := range all {
		plain[i] = s.item
	}
	return plain
}
