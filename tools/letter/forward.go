package letter

import (
	"net/mail"
	"regexp"
	"slices"
	"strings"
)

// No list of words covers every program and language, but the shapes are the same in all: a title between dashes,
// lines of "label: value" with an address or a time, and a line with both that ends in a colon.

// subjectKind is what a mail's header says about where its text comes from.
type subjectKind int

const (
	fresh      subjectKind = iota
	following              // it answers a mail, or has a prefix that may mean anything
	forwarding             // some of its text is somebody else's
)

const subjectTags = `^(\[[^\]]*\] *)*`

var (
	forwardSubject = regexp.MustCompile(`(?i)` + subjectTags + `(\[?fwd?|wg|tr|rv|enc|doorst|vb|vl|vs|i|pd|fs|trs|[iİ]lt|` +
		`továbbítás|пересл|πρθ|הועבר|إعادة توجيه|ส่งต่อ|chuyển tiếp|转发|轉寄|轉發|転送|전달) ?[:：]|\(fwd\)$`)
	prefixedSubject = regexp.MustCompile(subjectTags + `[\pL\pM.]{1,12}( [\pL\pM]{1,12})? ?[:：]`)
	replySubject    = regexp.MustCompile(`(?i)` + subjectTags + `re ?:`)
	// "VS:" forwards in Danish and Norwegian, and answers in Finnish.
	finnishReply = regexp.MustCompile(`(?is)` + subjectTags + `vs:.*\n[> *]*lähettäjä:`)
)

func kindOf(header mail.Header, subject, text string) subjectKind {
	switch {
	case header.Get("X-Forwarded-Message-Id") != "",
		forwardSubject.MatchString(subject) && !replySubject.MatchString(subject) && !finnishReply.MatchString(subject+"\n"+text):
		return forwarding
	case len(thread(header)) > 0 || prefixedSubject.MatchString(subject):
		return following
	}
	return fresh
}

const (
	label   = `\*?\pL[\pL\pM\p{Cf} .'’/-]{0,24}\*? ?[:：]`
	dashes  = `(?:-{3,}|={3,}|—{2,}|>>>)`
	banner  = dashes + ` ?["\pL].+?` + dashes
	address = `[^\s<>@]+@[^\s<>@]+\.\pL+`
	date    = `(\p{Nd}{4}|\p{Nd}[./-]\p{Nd}{1,2}[./-]\p{Nd}{2})`
	clock   = `\p{Nd}[:.h時]\p{Nd}{2}`
	moment  = date + `.*` + clock + `|` + clock + `.* ` + date
)

var (
	fieldLine      = regexp.MustCompile(`^` + label + `($|[^/])`)
	recipientField = field(`to|cc|bcc`)
	// requestField has labels that requests use, and that a mail's header has in no language.
	requestField = field(`when|where|who|what|title|name|phone|due|wann|wo|wer|quand|où|qui|cuándo|dónde|quién`)
	// stampedBanner is GroupWise's, or that of Notes, which names the sender as "Dana Ray/Acme".
	stampedBanner  = regexp.MustCompile(`(^>>>|\pL/\pL).*(` + moment + `)`)
	bannerLine     = regexp.MustCompile(`^` + banner + `$`)
	hasAddress     = regexp.MustCompile(address)
	hasNamedSender = regexp.MustCompile(`[<\[] ?` + address)
	hasMoment      = regexp.MustCompile(moment)
	anyAttribution = regexp.MustCompile(`(` + moment + `).*<` + address + `>.{0,30}[:：]$|<` + address + `>.*(` + moment + `).{0,30}[:：]$`)

	bareAttribution = regexp.MustCompile(`(?i)\s` + wrote + ` ?[:：]$`)

	runOnBanner      = regexp.MustCompile(`(` + banner + `) ?(` + label + `.*` + address + `)`)
	runOnAttribution = regexp.MustCompile(`(?i)(?:^|\s)(` + opener + ` .{0,30}` + date + `.*<` + address + `> ?` + wrote + ` ?:) *\S`)
)

// unfold gives lines of their own to the marks that some programs run into the text, as Yahoo and Samsung do.
func unfold(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if !strings.Contains(line, "@") || quoteLine.MatchString(line) {
			continue
		}
		if at := runOnBanner.FindStringSubmatchIndex(line); at != nil {
			lines[i] = line[:at[2]] + "\n" + line[at[2]:at[3]] + "\n" + line[at[4]:]
		} else if at := runOnAttribution.FindStringSubmatchIndex(line); at != nil {
			lines[i] = line[:at[2]] + "\n" + line[at[2]:at[3]] + "\n" + line[at[3]:]
		}
	}
	return strings.Join(lines, "\n")
}

// hasShapeOfForward reports whether lines begin with another mail's header, in any language.
func hasShapeOfForward(lines []string, kind subjectKind) bool {
	lines = lines[:min(len(lines), maxHeaderLines)]
	first := marker(lines[0])
	if !bannerLine.MatchString(first) && !rule.MatchString(first) {
		return isHeader(lines, kind == forwarding)
	}
	if bannerLine.MatchString(first) && (kind == forwarding || hasAddress.MatchString(first) || stampedBanner.MatchString(first)) {
		return true
	}
	lines = lines[1:]
	lines = lines[countWhile(lines, isBlank):]
	// A header that was run into one line may be longer than a marker.
	return len(lines) > 0 && !recipientField.MatchString(lines[0]) &&
		(fieldLine.MatchString(lines[0]) && hasNamedSender.MatchString(lines[0]) || isHeader(lines, true))
}

// isHeader tells a mail's header from a request that lists things, such as "To: lee@example.com" and "Subject: Hello".
// It asks for less where a header is expected.
func isHeader(lines []string, expected bool) bool {
	if !fieldLine.MatchString(marker(lines[0])) {
		return false
	}
	fields, rest := leadingFields(lines)
	from, dated := fields[0], slices.IndexFunc(fields, hasMoment.MatchString)
	has := func(label *regexp.Regexp) bool {
		return slices.ContainsFunc(lines, func(line string) bool { return label.MatchString(marker(line)) })
	}
	switch {
	// A request may well say "From: Paris" and "Date: Monday".
	case fromField.MatchString(from) && (has(subjectField) || expected && has(dateField)):
		return true
	case fromField.MatchString(from) && hasAddress.MatchString(from):
		return expected || len(fields) > 1 || hasNamedSender.MatchString(from)
	case len(fields) < 2 || recipientField.MatchString(from):
		return false
	case expected:
		return dated >= 0 || fullDate.MatchString(fields[1]) || slices.ContainsFunc(fields, hasAddress.MatchString)
	case slices.ContainsFunc(fields[:min(len(fields), 3)], requestField.MatchString): // Lower down, an invitation has them.
		return false
	case hasAddress.MatchString(from):
		return len(fields) > 2 && (dated > 0 || hasNamedSender.MatchString(from))
	}
	// Between colleagues Outlook writes no addresses: a name, the date, the recipients, the subject, and then the text.
	return len(fields) > 3 && (dated == 1 || fullDate.MatchString(fields[1])) && slices.ContainsFunc(rest, func(line string) bool { return marker(line) != "" })
}

// leadingFields returns the first lines that are "label: value", past single lines into which one was wrapped.
func leadingFields(lines []string) (fields, rest []string) {
	for i, line := range lines {
		if line = marker(line); fieldLine.MatchString(line) {
			fields, rest = append(fields, line), lines[i+1:]
		} else if len(lines)-i < len(rest) || line == "" && !hasAddress.MatchString(fields[0]) {
			break
		}
	}
	return fields, rest
}
