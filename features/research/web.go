package research

import (
	"context"
	"strings"

	"chief/core"
	"chief/scheduler"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools"
	"chief/tools/search"
	"chief/words"
)

const maxShownAddress = 200

type searchInput struct {
	Query string      `json:"query"`
	Kind  search.Kind `json:"kind,omitempty" enum:"web,news"`
}

type searchOutput struct {
	Results []search.Result `json:"results"`
	Hint    string          `json:"what_next,omitempty"`
}

func (w Web) search(ctx context.Context, s *tools.Session, in searchInput) (tools.Commit, error) {
	if err := s.Disclose(ctx, "Searched the web for: "+in.Query); err != nil {
		return nil, err
	}
	results, err := w.Search.Search(ctx, in.Query, in.Kind)
	if err != nil {
		return nil, tools.Refuse(ctx, err)
	}
	return func(tx *storage.Tx) (any, error) {
		var urls []string
		for _, result := range results {
			urls = append(urls, result.URL)
		}
		output := searchOutput{Results: append([]search.Result{}, results...)}
		if len(results) > 0 {
			if output.Hint, err = s.Prompts.Render("read_on", nil); err != nil {
				return nil, err
			}
		}
		return output, tools.NoteAddresses(tx, s.Run.AddressScope(tx.Reader), urls, true)
	}, nil
}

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

func (w Web) readPage(ctx context.Context, s *tools.Session, in pageInput) (tools.Commit, error) {
	var address ledger.Address
	err := s.Store.WriteIn(ctx, s.Run.Scope(), func(tx *storage.Tx) (err error) {
		address, err = s.Admit(tx, in.URL)
		return err
	})
	if err != nil {
		return nil, err
	}
	fetch := w.Pages.ReadWindow
	if s.Run.TaskID != "" { // A watch compares whole pages.
		fetch = w.Pages.Read
	}
	// The address is opened as it was seen: even the model's spelling of it could carry data.
	page, err := fetch(ctx, address.URL, in.Offset)
	if err != nil {
		return nil, tools.Refuse(ctx, err)
	}
	return func(tx *storage.Tx) (any, error) {
		output := pageOutput{URL: address.URL, Title: page.Title, Text: page.Text, NextOffset: page.Next}
		read := core.Effect{Sources: []core.Source{{Title: page.Title, URL: address.URL}}}
		if err := showRemarks(tx, s, address.URL, page.Remarks); err != nil {
			return nil, err
		}
		if err := scheduler.NotePage(tx, s.Run, address.URL, page); err != nil {
			return nil, err
		}
		return tools.With(output, read), tools.NoteAddresses(tx, s.Run.AddressScope(tx.Reader), page.Links, false)
	}, nil
}

// showRemarks tells a person who waits for the answer what a page lacked, once however many of its windows are read.
// A task would send the same note at each run, so there it is left to the model, whose text begins with it.
func showRemarks(tx *storage.Tx, s *tools.Session, url string, remarks []string) error {
	if len(remarks) == 0 || !s.Run.Grant.Allows(core.Attendance) {
		return nil
	}
	subject := "page:" + storage.IndexKey(url)
	if err := ledger.DropReceipt(tx, s.Run.ID, subject); err != nil {
		return err
	}
	remark := words.Line(url, maxShownAddress) + ": " + strings.Join(remarks, " ")
	return ledger.Receipt(tx, s.Actor, ledger.Card{Subject: subject, Face: core.Face{Remarks: []string{remark}}})
}
