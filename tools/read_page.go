package tools

import (
	"context"

	"chief/storage"
)

var readPage = spec{name: "read_page", doing: "Reading", readOnly: true, bind: typed((*Session).readPage)}

type pageInput struct {
	URL    string `json:"url"`
	Offset int    `json:"offset,omitempty"`
}

type pageOutput struct {
	URL        string `json:"url"`
	Title      string `json:"title,omitempty"`
	Text       string `json:"text"`
	NextOffset int    `json:"next_offset,omitempty"`
}

func (s *Session) readPage(ctx context.Context, in pageInput) (commit, error) {
	var address storage.Address
	err := s.Store.Write(ctx, func(tx *storage.Tx) (err error) {
		address, err = s.admit(tx, in.URL)
		return err
	})
	if err != nil {
		return nil, err
	}
	// The address is opened as it was seen: even the model's spelling of it could carry data.
	page, err := s.Pages.Read(ctx, address.URL, in.Offset)
	if err != nil {
		return nil, refuse(ctx, err)
	}
	return func(tx *storage.Tx) (any, error) {
		output := pageOutput{URL: address.URL, Title: page.Title, Text: page.Text, NextOffset: page.Next}
		return output, note(tx, s.run.AddressScope(), page.Links, false)
	}, nil
}
