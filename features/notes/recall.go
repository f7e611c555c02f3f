package notes

import (
	"context"
	"slices"
	"strings"

	"chief/core"
	"chief/storage"
	"chief/storage/ledger"
	"chief/tools"
	"chief/tools/page"
	"chief/words"
)

const (
	maxQueryTerms = 12
	filesRecalled = 10
	passagesShown = 6
	// teamFile begins the id of a file in the team's knowledge folder.
	teamFile = "team:"
)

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

func (l Library) recall(ctx context.Context, s *tools.Session, in recallInput) (tools.Commit, error) {
	if in.ID != "" {
		whole, err := l.recallOne(ctx, s, in.ID)
		whole.Text, whole.NextOffset = tools.WindowOf(whole.Text, in.Offset)
		return tools.Output(tools.With(whole, consulted(whole))), err
	}
	terms := queryTerms(in.Query)
	out := recallOutput{Notes: []recalled{}, Documents: []recalled{}}
	r := s.Store.Read(ctx)
	notes, err := List(r, s.Actor.Audience())
	if err != nil {
		return nil, err
	}
	for _, note := range notes {
		if len(terms) == 0 || mentions(note.Text, terms) {
			out.Notes = append(out.Notes, recalled{ID: note.ID, Text: note.Text})
		}
	}
	if out.Documents, err = recallFiles(s, r, terms); err != nil {
		return nil, err
	}
	var passages []string
	if out.Team, err = l.recallTeam(ctx, s, in.Query); err != nil {
		return nil, err
	}
	for _, passage := range out.Team {
		passages = append(passages, passage.Text)
	}
	return func(tx *storage.Tx) (any, error) {
		return tools.With(out, consulted(out.Team[:min(1, len(out.Team))]...)), tools.Trust(tx, s.Run, words.Lines(passages...))
	}, nil
}

// consulted is the effect of reading something, if that is a file of the team's.
func consulted(read ...recalled) (effect core.Effect) {
	for _, text := range read {
		if name, ok := strings.CutPrefix(text.ID, teamFile); ok {
			effect.Consulted, effect.Links = append(effect.Consulted, name), page.Addresses(text.Text)
		}
	}
	return effect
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

func recallFiles(s *tools.Session, r storage.Reader, terms []string) ([]recalled, error) {
	infos, err := ledger.Files(r, s.Actor.Audience(), 0, 3*filesRecalled)
	if len(terms) > 0 {
		infos, err = ledger.SearchFiles(r, s.Actor.Audience(), terms, filesRecalled)
	}
	if err != nil {
		return nil, err
	}
	found := []recalled{}
	for _, info := range infos {
		entry := recalled{ID: info.ID, Title: info.Title}
		if info.Kind == ledger.Document && len(terms) > 0 {
			file, err := ledger.GetText(r, info.FileRef)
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

func (l Library) mayUseKnowledge(ctx context.Context, s *tools.Session) (bool, error) {
	if l.Knowledge == nil {
		return false, nil
	}
	return s.OnlyInsidersRead(ctx)
}

func (l Library) recallTeam(ctx context.Context, s *tools.Session, query string) ([]recalled, error) {
	if strings.TrimSpace(query) == "" {
		return nil, nil
	}
	if allowed, err := l.mayUseKnowledge(ctx, s); err != nil || !allowed {
		return nil, err
	}
	passages, err := l.Knowledge.Search(ctx, query, passagesShown)
	var found []recalled
	for _, p := range passages {
		found = append(found, recalled{ID: teamFile + p.File, Title: p.Heading, Text: p.Text})
	}
	return found, err
}

func (l Library) recallOne(ctx context.Context, s *tools.Session, id string) (recalled, error) {
	if name, ok := strings.CutPrefix(id, teamFile); ok {
		if allowed, err := l.mayUseKnowledge(ctx, s); err != nil {
			return recalled{}, err
		} else if !allowed {
			return recalled{}, core.Refusef("File %q was not found.", id)
		}
		text, err := l.Knowledge.Read(ctx, name)
		if err != nil {
			return recalled{}, tools.Refuse(ctx, err)
		}
		return recalled{ID: id, Text: text}, nil
	}
	r := s.Store.Read(ctx)
	info, err := ledger.FindFile(r, s.Actor.Audience(), id)
	if err != nil {
		return recalled{}, err
	}
	whole := recalled{ID: info.ID, Title: info.Title}
	if info.Kind != ledger.Document && info.Kind != ledger.Upload && !info.Shared {
		whole.Text = tools.ShapeOf(info).Text()
		return whole, nil
	}
	file, err := ledger.GetText(r, info.FileRef)
	if whole.Text = file.Markdown; err == nil && whole.Text == "" {
		err = core.Refusef("%s has no text to read again. Ask for it to be attached once more.", info.Name)
	}
	return whole, err
}
