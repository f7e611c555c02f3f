package letter

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A mail copied from a web page has no labels: its sender, its time and its recipients each have a line.

const towards = `(to|an|à|a|para|aan|till?|do|кому)`

var (
	viewSender = regexp.MustCompile(`^[^<>:]{0,60}<` + address + `>`)
	viewName   = regexp.MustCompile(`^\pL.{0,60}[\pL\pM)]$`)
	viewTime   = regexp.MustCompile(`^.{0,120}` + clock + `.{0,40}$`)
	// viewAge is "9:00 AM (2 days ago)" and "09:00 (vor 2 Tagen)".
	viewAge        = regexp.MustCompile(clock + `.{0,8} ?\((\pL+ ){0,3}\p{Nd}+ ?\pL[\pL\pM ]*\)$`)
	viewRecipients = regexp.MustCompile(`^(?i:` + towards + `):? (\p{Lu}|\S+$|\S+,)`)
	viewToMe       = regexp.MustCompile(`(?i)^` + towards + `:? (.*, )?(me|mich|moi|mí|mim|mij|mig|meg|mnie|мне)(,|$)`)
	// viewLabel stands between the subject and the sender.
	viewLabel = regexp.MustCompile(`^(External|Extern|Externe|Inbox|Posteingang|Boîte de réception|Recibidos|Caixa de entrada|Posta in arrivo)$`)
)

// isPastedView reports whether lines begin with a mail as Gmail or Outlook shows it in a browser, perhaps from its subject on.
func isPastedView(lines []string) bool {
	if isBlank(lines[0]) {
		return false
	}
	var top []string
	for _, line := range lines[:min(len(lines), maxHeaderLines)] {
		if line = marker(line); line != "" {
			top = append(top, line)
		}
	}
	if len(top) < 3 {
		return false
	}
	if labels := countWhile(top[1:], viewLabel.MatchString); labels > 0 && len(top) > labels+3 {
		top = top[1+labels:]
	}
	if top = top[:3]; viewSender.MatchString(top[0]) {
		return slices.ContainsFunc(top, viewAge.MatchString) ||
			slices.ContainsFunc(top, viewTime.MatchString) && slices.ContainsFunc(top[1:], viewRecipients.MatchString)
	}
	return viewName.MatchString(top[0]) && viewTime.MatchString(top[1]) &&
		(viewToMe.MatchString(top[2]) || viewAge.MatchString(top[1]) && viewRecipients.MatchString(top[2]))
}

var (
	salutation = regexp.MustCompile(`(?i)^(?:hi|hello|hey|dear|good \pL+|hallo|liebe[r]?|sehr geehrter?|bonjour|salut|ch[eè]re?|hola|estimad[oa]|` +
		`ciao|gentile|olá|prezad[oa]|beste|hoi|hej),? (?:(?:mrs?|ms|dr|herr|frau|monsieur|madame|sra?)\.? )?([\pL\pM'’-]+)(?: [\pL\pM'’-]+)?(?:[,!:.]|$)`)
	// What follows an announcement's verb may say from whom or when, and so "I got this wrong:" is none.
	announcement = regexp.MustCompile(`(?i)\b(?:(?:got|received) this|(?:e?-?mail|message) (?:that )?I (?:just )?(?:got|received)|sent me this|(?:she|he|they) wrote)` +
		`(?:(?:,| (?:e?-?mail|message|note|letter|reply|answer|one|from|via|this|the following|back|to|today|yesterday|just|earlier|last|on)\b)[^.:]{0,60})? ?:$`)
)

// CutPasted parts what someone of this name wrote from a mail that they pasted without its header.
// That begins where a line greets them, or below one that announces it, and nothing shows where it ends.
func CutPasted(text, name string) (own, pasted string) {
	at, above := 0, ""
	for raw := range strings.Lines(text) {
		line := marker(raw)
		if greets(line, name, above) {
			break
		}
		if at += len(raw); announcement.MatchString(line) {
			break
		}
		above = cmp.Or(line, above)
	}
	return strings.TrimSpace(text[:at]), strings.TrimSpace(text[at:])
}

// greets reports whether a line greets someone, and not a namesake to whom the line above has them write: "Send Dana this:".
func greets(line, name, above string) bool {
	greeted := salutation.FindStringSubmatch(line)
	has := func(text string) bool {
		words := strings.FieldsFunc(text, func(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune(",.:@", c) })
		return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, greeted[1]) })
	}
	return greeted != nil && has(name) && (!strings.HasSuffix(above, ":") || !has(above))
}
