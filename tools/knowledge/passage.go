package knowledge

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	maxPassageBytes  = 1500
	maxHeadingLength = 120
)

// Passage is a piece of a file. Heading is the headings above it, as in "Travel › Hotels", or "".
type Passage struct{ File, Heading, Text string }

// terms returns all that a passage is found by, and those among them that it is about.
func (p Passage) terms() (all, topic []string) {
	const oftenRepeated = 3
	topic = Terms(strings.TrimSuffix(p.File, path.Ext(p.File)) + " " + p.Heading)
	body := Terms(p.Text)
	all = slices.Concat(topic, Terms(p.Heading), body) // A heading counts twice.
	counts := map[string]int{}
	for _, term := range body {
		if counts[term]++; counts[term] == oftenRepeated {
			topic = append(topic, term)
		}
	}
	return all, topic
}

var (
	headingLine = regexp.MustCompile(`^(#{1,6})[ \t]+(\S.*?)(?:[ \t]+#+)?\s*$`)
	underline   = regexp.MustCompile(`^(={3,}|-{3,})\s*$`)
	tableHeader = regexp.MustCompile(`(?m)^\|.*\n\|[-:| ]+\n`)
)

// section is the text under a heading, up to the next one.
type section struct {
	level       int
	title, text string
}

// split cuts Markdown into passages at its headings, and a long section between paragraphs.
func split(file, text string) []Passage {
	var passages []Passage
	var trail [7]string
	all := sections(text)
	for i, s := range all {
		trail[s.level] = fmt.Sprintf("%.*s", maxHeadingLength, s.title)
		clear(trail[s.level+1:])
		heading := strings.Join(slices.DeleteFunc(slices.Clone(trail[:]), func(title string) bool { return title == "" }), " › ")
		hasSubsection := i+1 < len(all) && all[i+1].level > s.level
		if trail[s.level] != s.title || strings.TrimSpace(s.text) == "" && !hasSubsection {
			s.text = s.title + "\n" + s.text // These words would be in no passage otherwise.
		}
		for _, piece := range pieces(s.text) {
			passages = append(passages, Passage{file, heading, piece})
		}
	}
	return passages
}

func sections(text string) []section {
	lines := strings.Split(text, "\n")
	all := []section{{}}
	start, inCode := 0, false
	for i := 0; i < len(lines); i++ {
		if strings.HasPrefix(lines[i], "```") || strings.HasPrefix(lines[i], "~~~") {
			inCode = !inCode
		}
		if next, length := headingAt(lines, i); length > 0 && !inCode {
			all[len(all)-1].text = strings.Join(lines[start:i], "\n")
			all, start, i = append(all, next), i+length, i+length-1
		}
	}
	all[len(all)-1].text = strings.Join(lines[start:], "\n")
	return all
}

// headingAt returns the section that starts at a line, and how many lines its heading takes: none if it is not one.
func headingAt(lines []string, i int) (section, int) {
	if match := headingLine.FindStringSubmatch(lines[i]); match != nil {
		return section{level: len(match[1]), title: match[2]}, 1
	}
	title := strings.TrimSpace(lines[i])
	if title == "" || i > 0 && lines[i-1] != "" || i+1 == len(lines) || !underline.MatchString(lines[i+1]) {
		return section{}, 0
	}
	if lines[i+1][0] == '=' {
		return section{level: 1, title: title}, 2
	}
	return section{level: 2, title: title}, 2
}

// pieces cuts text to the size of a passage. A piece that continues a table starts with its header again.
func pieces(text string) []string {
	var all []string
	header := ""
	for text = strings.TrimSpace(text); text != ""; {
		end := pieceEnd(text)
		piece := header + text[:end]
		all, header = append(all, strings.TrimSpace(piece)), ""
		if headers := tableHeader.FindAllString(piece, -1); len(headers) > 0 && strings.HasPrefix(text[end:], "|") && !strings.HasSuffix(piece, "\n\n") {
			if last := headers[len(headers)-1]; len(last) < maxPassageBytes/3 {
				header = last
			}
		}
		text = strings.TrimSpace(text[end:])
	}
	return all
}

func pieceEnd(text string) int {
	if len(text) <= maxPassageBytes {
		return len(text)
	}
	for _, boundary := range []string{"\n\n", "\n", ". ", "。", " "} {
		if at := strings.LastIndex(text[:maxPassageBytes], boundary); at > maxPassageBytes/3 {
			return at + len(boundary)
		}
	}
	end := maxPassageBytes
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return end
}
