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
		return searchOutput{append([]search.Result{}, results...)}, note(tx, s.run.AddressScope(), urls, true)
	}, nil
}
