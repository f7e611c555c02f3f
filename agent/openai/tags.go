package openai

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// reasoningTags enclose the reasoning that some servers leave at the start of the content.
var reasoningTags = [][2]string{
	{thinkOpen, thinkClose},
	{"<thinking>", "</thinking>"},
	{"<thought>", "</thought>"},
	{"<reasoning>", "</reasoning>"},
	{"<seed:think>", "</seed:think>"},
	{"<|channel>thought", "<channel|>"},
	{"[THINK]", "[/THINK]"},
	{"◁think▷", "◁/think▷"},
}

const thinkOpen, thinkClose = "<think>", "</think>"

// namesWhatFollows matches an answer that is about to quote a tag: it stops within a sentence, or at an opening mark.
var namesWhatFollows = regexp.MustCompile("([^\\s.!?] |[`\"'(“‘*])$")

// A chat template may open the <think> itself, so that only the closing tag is sent. Until a reply has shown whether
// that is so, one is held back if its model's name is of a family with such templates, or if it begins as reasoning does.
var (
	thinkingFamily = regexp.MustCompile(`(?i)think|reason|deepseek|\br1\b|qwq|qwen|glm|minimax|nemotron|olmo|exaone`)
	musings        = []string{
		"Okay", "Ok,", "Alright", "Hmm", "So,", "So the", "First,", "Let me", "Let's", "I need", "I should", "We need", "We have", "We are",
		"The user", "User ", "Thinking", "Here's a thinking", "好的", "嗯", "用户", "首先",
	}
)

// sieve parts streamed content into leading reasoning and the answer, wherever its chunks are cut.
type sieve struct {
	// untagged means that the content may begin inside a <think> that is not sent, so nothing can be shown before it closes.
	untagged bool
	// unproven means that no reply has shown whether it does, and suspect that the model's name suggests so.
	unproven, suspect bool

	content strings.Builder
	// The reasoning is content[:start]. The answer has been shown up to shown, and closer is sought from searched.
	start, shown, searched int
	closer                 string
}

// add returns what can be shown now.
func (s *sieve) add(delta string) string {
	s.content.WriteString(delta)
	all := s.content.String()
	if s.shown == 0 && !s.skipReasoning(all) {
		return ""
	}
	from := max(s.start, s.shown)
	s.shown = len(all)
	return all[from:]
}

// skipReasoning reports whether the answer has begun.
func (s *sieve) skipReasoning(all string) bool {
	for {
		if s.closer != "" {
			at := strings.Index(all[s.searched:], s.closer)
			if at < 0 {
				s.searched = max(s.searched, len(all)-len(s.closer))
				return false
			}
			s.start, s.closer = s.searched+at+len(s.closer), ""
		}
		rest := strings.TrimLeftFunc(all[s.start:], unicode.IsSpace)
		s.searched = len(all) - len(rest)
		if s.start > 0 {
			s.start = s.searched
		}
		closer, undecided := opening(rest)
		if closer == "" && !undecided && s.untagged && s.start == 0 {
			closer = thinkClose
		}
		if s.closer = closer; closer == "" {
			return !undecided && (s.start > 0 || !s.mayBeReasoning(rest))
		}
	}
}

func (s *sieve) mayBeReasoning(text string) bool {
	return s.unproven && (s.suspect || slices.ContainsFunc(musings, func(musing string) bool {
		return strings.HasPrefix(text, musing) || strings.HasPrefix(musing, text)
	}))
}

// opening returns the closing tag of the reasoning that text opens, or whether more text may yet open some.
func opening(text string) (closer string, undecided bool) {
	for _, tags := range reasoningTags {
		if strings.HasPrefix(text, tags[0]) {
			return tags[1], false
		}
		undecided = undecided || strings.HasPrefix(tags[0], text)
	}
	return "", undecided
}

// split judges the whole content. It notes if that began with reasoning and no opening tag.
func (s *sieve) split(truncated bool) (reasoning, answer string) {
	all := s.content.String()
	if closer, _ := opening(strings.TrimSpace(all[s.start:])); closer != "" || truncated && s.closer != "" {
		return all, "" // It never got to an answer.
	}
	before, after, closed := strings.Cut(all, thinkClose)
	if s.start == 0 && closed && !strings.Contains(before, thinkOpen) && (after == "" || after[0] == '\n' || !namesWhatFollows.MatchString(before)) {
		s.untagged, s.start = true, len(all)-len(strings.TrimLeftFunc(after, unicode.IsSpace))
	}
	return all[:s.start], all[s.start:]
}
