package tools

import (
	"context"
	"slices"
	"strings"

	"chief/core"
	"chief/storage"
	"chief/words"
)

const (
	maxQueryTerms = 12
	filesRecalled = 10
	passagesShown = 6
	// Window is how much of a text the model gets at a time, in characters.
	Window = 100_000
	// teamFile begins the id of a file in the team's knowledge folder.
	teamFile = "team:"
)

var recall = spec{name: "recall", doing: "Recalling", readOnly: true, snapshot: (*Session).notesSnapshot, bind: typed((*Session).recall)}

type recallInput struct {
	Query  string `json:"query,omitempty"`
	ID     string `json:"id,omitempty"`
	Offset int    `json:"offset,omitempty"`
}

type recalled struct {
	ID         string `json:"id"`
	Title      string `json:"title,omitempty"`
	Text       string `json:"text,omitempty"`
	NextOffset int    `json:"next_offset,omitempty"`
}

type recallOutput struct {
	Notes     []recalled `json:"notes"`
	Documents []recalled `json:"documents"`
	Team      []recalled `json:"team_files,omitempty"`
}

func (s *Session) recall(ctx context.Context, in recallInput) (commit, error) {
	if in.ID != "" {
		whole, err := s.recallOne(ctx, in.ID)
		whole.Text, whole.NextOffset = WindowOf(whole.Text, in.Offset)
		return output(whole), err
	}
	terms := queryTerms(in.Query)
	out := recallOutput{Notes: []recalled{}, Documents: []recalled{}}
	r := s.Store.Read(ctx)
	notes, err := r.Notes(s.actor.Audience())
	if err != nil {
		return nil, err
	}
	for _, note := range notes {
		if len(terms) == 0 || mentions(note.Text, terms) {
			out.Notes = append(out.Notes, recalled{ID: note.ID, Text: note.Text})
		}
	}
	if out.Documents, err = s.recallFiles(r, terms); err != nil {
		return nil, err
	}
	var passages []string
	if out.Team, err = s.recallTeam(ctx, in.Query); err != nil {
		return nil, err
	}
	for _, passage := range out.Team {
		passages = append(passages, passage.Text)
	}
	return func(tx *storage.Tx) (any, error) { return out, Trust(tx, s.run, words.Lines(passages...)) }, nil
}

// WindowOf returns the part of a text that begins at offset, and where the next begins, or zero.
func WindowOf(text string, offset int) (part string, next int) {
	start, n := len(text), 0
	for i := range text {
		switch n {
		case max(offset, 0):
			start = i
		case max(offset, 0) + Window:
			return text[start:i], n
		}
		n++
	}
	return text[start:], 0
}

var fillers = strings.Fields("a about an and are did do does for from how i in is it me my of on or our that the this to was we what when where which who with you")

// queryTerms are the telling words of a query, with a plural's ending cut off.
func queryTerms(query string) []string {
	terms := slices.DeleteFunc(storage.Terms(query), func(term string) bool { return slices.Contains(fillers, term) })
	for i, term := range terms {
		if len(term) > 3 {
			terms[i] = strings.TrimSuffix(term, "s")
		}
	}
	return terms[:min(len(terms), maxQueryTerms)]
}

func mentions(text string, terms []string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(terms, func(term string) bool { return strings.Contains(text, term) })
}

func (s *Session) recallFiles(r storage.Reader, terms []string) ([]recalled, error) {
	infos, err := r.Files(s.actor.Audience(), 0, 3*filesRecalled)
	if len(terms) > 0 {
		infos, err = r.SearchFiles(s.actor.Audience(), terms, filesRecalled)
	}
	if err != nil {
		return nil, err
	}
	found := []recalled{}
	for _, info := range infos {
		entry := recalled{ID: info.ID, Title: info.Title}
		if info.Kind == storage.Document && len(terms) > 0 {
			file, err := r.File(info.FileRef)
			if err != nil {
				return nil, err
			}
			lines := strings.Split(file.Markdown, "\n")
			entry.Text = words.Line(lines[max(0, slices.IndexFunc(lines, func(line string) bool { return mentions(line, terms) }))], 300)
		}
		found = append(found, entry)
	}
	return found, nil
}

func (s *Session) mayUseKnowledge(ctx context.Context) (bool, error) {
	if s.Knowledge == nil {
		return false, nil
	}
	return s.onlyInsidersRead(ctx)
}

func (s *Session) recallTeam(ctx context.Context, query string) ([]recalled, error) {
	if strings.TrimSpace(query) == "" {
		return nil, nil
	}
	if allowed, err := s.mayUseKnowledge(ctx); err != nil || !allowed {
		return nil, err
	}
	passages, err := s.Knowledge.Search(ctx, query, passagesShown)
	var found []recalled
	for _, p := range passages {
		found = append(found, recalled{ID: teamFile + p.File, Title: p.Heading, Text: p.Text})
	}
	return found, err
}

func (s *Session) recallOne(ctx context.Context, id string) (recalled, error) {
	if name, ok := strings.CutPrefix(id, teamFile); ok {
		if allowed, err := s.mayUseKnowledge(ctx); err != nil {
			return recalled{}, err
		} else if !allowed {
			return recalled{}, core.Refusef("File %q was not found.", id)
		}
		text, err := s.Knowledge.Read(ctx, name)
		if err != nil {
			return recalled{}, refuse(ctx, err)
		}
		return recalled{ID: id, Text: text}, nil
	}
	r := s.Store.Read(ctx)
	info, err := r.FindFile(s.actor.Audience(), id)
	if err != nil {
		return recalled{}, err
	}
	whole := recalled{ID: info.ID, Title: info.Title}
	if info.Kind != storage.Document && info.Kind != storage.Upload && !info.Shared {
		whole.Text = shapeOf(info).Text()
		return whole, nil
	}
	file, err := r.File(info.FileRef)
	if whole.Text = file.Markdown; err == nil && whole.Text == "" {
		err = core.Refusef("%s has no text to read again. Ask for it to be attached once more.", info.Name)
	}
	return whole, err
}
