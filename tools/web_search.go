package tools

import (
	"cmp"
	"context"

	"chief/storage"
	"chief/tools/search"
)

var webSearch = spec{
	name: "web_search", doing: "Searching", readOnly: true,
	offered: func(s *Session) bool { return s.Search != nil },
	bind:    typed((*Session).webSearch),
}

type searchInput struct {
	Query string      `json:"query"`
	Kind  search.Kind `json:"kind,omitempty" enum:"web,news"`
}

type searchOutput struct {
	Results []search.Result `json:"results"`
	Hint    string          `json:"what_next,omitempty"`
}

func (s *Session) webSearch(ctx context.Context, in searchInput) (commit, error) {
	results, err := s.Search.Search(ctx, in.Query, cmp.Or(in.Kind, search.Web))
	if err != nil {
		return nil, refuse(ctx, err)
	}
	return func(tx *storage.Tx) (any, error) {
		var urls []string
		for _, result := range results {
			urls = append(urls, result.URL)
		}
		output := searchOutput{Results: append([]search.Result{}, results...)}
		if len(results) > 0 {
			output.Hint = "Snippets can be partial or out of date. Call read_page on the best result before you answer."
		}
		return output, note(tx, s.run.AddressScope(), urls, true)
	}, nil
}
