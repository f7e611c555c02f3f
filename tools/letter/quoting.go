package letter

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const (
	signatureMark  = "-- "
	maxHeaderLines = 14
	maxMarkerBytes = 400     // a longer line was not written by a mail program
	maxSiftedBytes = 200_000 // looked at line by line. It is more than a request may have, and the rest counts as quoted
)

// What mail programs write around a quotation, in the languages that they most often use.
const (
	opener = `(on|am|le|el|il|em|op|den|på|w dniu|dne|在|\d+)`
	wrote  = `(wrote|schrieb|a écrit|escribió|ha scritto|escreveu|schreef|geschreven|skrev|napisał(\(a\)|a)?|napsal(\(a\))?|` +
		`kirjoitti|пишет|написал(\(а\)|а)?|写道|寫道|のメール|작성)`
	forwarded = `(forwarded message|weitergeleitete[nr]? nachricht|message (transféré|réexpédié)|mensaje reenviado|` +
		`messaggio inoltrato|mensagem (encaminhada|reencaminhada)|doorgestuurd bericht|转发的?邮件|転送されたメッセージ|` +
		`videresendt (besked|melding)|vidarebefordrat (mejl|meddelande)|välitetty viesti( alkaa)?|przekazywanej wiadomości|` +
		`переадресованного сообщения)`
	original = `(original message|ursprüngliche nachricht|message d'origine|mensaje original|messaggio originale|` +
		`mensagem original|oorspronkelijk bericht|原始邮件)`
)

var (
	attribution = regexp.MustCompile(`(?i)^` + opener + `.*` + wrote + ` ?[:：]$|^(am|op|den) .* ` + wrote + ` .*:$|` +
		`@\S+ ?>\)?( ?님이)? ?` + wrote + `? ?[:：]$`)
	startsAttribution = regexp.MustCompile(`(?i)^` + opener + `|^\S+, \d`)
	fullDate          = regexp.MustCompile(`(19|20)\d\d|\d[./-]\d\d?[./-]\d\d`)
	forwardLine       = regexp.MustCompile(`(?i)^(-{2,} ?` + forwarded + ` ?-{2,}|\S+ (\S+ )?` + forwarded + ` ?:)$`)
	originalLine      = regexp.MustCompile(`(?i)^-{2,} ?` + original + ` ?-{2,}$`)
	rule              = regexp.MustCompile(`^(_{8,}|-{4,}.*-{4,})$`)
	fromField         = field(`from|von|de|da|van|från|fra|od|от|lähettäjä|发件人|寄件者|差出人|보낸 ?사람|` +
		`de la|kimden|feladó|saatja|nuo|šalje|від|από|מאת|من|از|प्रेषक|จาก|từ|dari`)
	dateField = field(`sent|date|gesendet|datum|envoyé|enviad[oa](?: el| em)?|fecha|data|inviato|verzonden|skickat|sendt|dato|` +
		`wysłano|отправлено|дата|lähetetty|发送时间|日期|送信日時|보낸 ?날짜`)
	subjectField = field(`subject|betreff|objet|asunto|oggetto|assunto|onderwerp|ämne|emne|temat|тема|aihe|主题|主旨|件名|제목|` +
		`subiect|assumpte|konu|tárgy|teema|tema|předmět|predmet|zadeva|efni|относно|θέμα|נושא|الموضوع|موضوع|विषय|เรื่อง|chủ đề|perihal|subjek`)
	deviceLine = regexp.MustCompile(`(?i)^(sent from (my )?(iphone|ipad|android|galaxy|samsung|outlook|mail for|yahoo mail|gmail)|` +
		`get outlook for|von meinem i\w+ gesendet|envoyé de mon i|enviado desde mi i)[^.,?!]{0,30}( ?<\S+>)?\.?$`)
	// A line such as ">500 rows" or ">= 3" is the sender's own.
	quoteLine = regexp.MustCompile(`^ ?>($|[^\d=$€£])`)
)

func field(labels string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)^\*?(` + labels + `) ?[:：]`)
}

// splitText is a mail's text, told apart by who wrote it.
type splitText struct {
	own, quoted string
	forwarded   bool
	quotes      bool // quoted has more than a signature
	headed      bool // a forward begins with its header, which shows where the sender's words end
}

// split sets quotations and the signature apart. What it does not recognise stays the sender's own.
func split(text string, kind subjectKind) splitText {
	lines := strings.Split(unfold(text), "\n")
	var own, quoted []string
	answer := "" // the first own line since the last quotation
	inSignature, quotes, headed := false, false, false
	for sifted := 0; len(lines) > 0; {
		line, n := marker(lines[0]), quotationLength(lines, kind)
		if sifted > maxSiftedBytes {
			n = len(lines)
		}
		sifted += len(lines[0]) + 1
		switch {
		case n > 0:
			if quotes = true; kind == forwarding { // A line without its mark may be one that was wrapped.
				n, headed = len(lines), startsForward(lines)
			}
			if answer != "" {
				quoted = append(quoted, "[answered here: "+clip(answer, 60)+"]")
			}
			quoted, own = append(quoted, lines[:n]...), append(own, "")
			answer, inSignature = "", false
		case inSignature || line == "--":
			quoted, inSignature = append(quoted, lines[0]), true
		case deviceLine.MatchString(line):
			quoted = append(quoted, lines[0], "")
		default:
			own = append(own, lines[0])
			if answer == "" && len(quoted) > 0 {
				answer = strings.TrimSpace(lines[0])
			}
		}
		lines = lines[max(n, 1):]
	}
	return splitText{own: tidy(own), quoted: tidy(quoted), forwarded: opensWithForward(quoted), quotes: quotes, headed: headed}
}

// quotationLength returns how many of the first lines are a quotation, with the words that introduce it.
func quotationLength(lines []string, kind subjectKind) int {
	line := marker(lines[0])
	if headsMail(lines, kind) {
		return len(lines) // nothing shows where such a quotation ends
	}
	if quoteLine.MatchString(lines[0]) {
		return countWhile(lines, func(line string) bool { return strings.HasPrefix(strings.TrimPrefix(line, " "), ">") })
	}
	n := attributionLength(lines)
	if n == 0 && (kind != fresh && anyAttribution.MatchString(line) || kind == forwarding && bareAttribution.MatchString(line)) {
		n = 1
	}
	if n == 0 {
		return 0
	}
	n += countWhile(lines[n:], isBlank)
	if n < len(lines) && quoteLine.MatchString(lines[n]) {
		return n
	}
	return len(lines)
}

// headsMail reports whether lines begin with what a program puts above another mail.
func headsMail(lines []string, kind subjectKind) bool {
	line := marker(lines[0])
	return forwardLine.MatchString(line) || originalLine.MatchString(line) || hasShapeOfForward(lines, kind) || isPastedView(lines)
}

// startsForward tells a quotation that is the forwarded mail from an older one within it, above which that mail's own text stands.
func startsForward(lines []string) bool {
	if headsMail(lines, forwarding) {
		return true
	}
	if !quoteLine.MatchString(lines[0]) { // An attribution.
		below := lines[max(attributionLength(lines), 1):]
		below = below[countWhile(below, isBlank):]
		return len(below) > 0 && !quoteLine.MatchString(below[0])
	}
	var bare []string
	for _, line := range lines[:min(len(lines), maxHeaderLines)] {
		if line = strings.TrimLeft(line, "> "); !isBlank(line) {
			bare = append(bare, line)
		}
	}
	// The header may follow "Begin forwarded message:" in any language.
	introduced := len(bare) > 1 && strings.HasSuffix(marker(bare[0]), ":") && !fullDate.MatchString(bare[0])
	return len(bare) > 0 && headsMail(bare, forwarding) || introduced && headsMail(bare[1:], forwarding)
}

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

// attributionLength finds "On 5 Jan 2027, Dana <dana@example.com> wrote:", which may be wrapped over three lines.
func attributionLength(lines []string) int {
	joined := marker(lines[0])
	for n := 1; ; n++ {
		if !fullDate.MatchString(joined) || !startsAttribution.MatchString(joined) {
			return 0
		}
		if attribution.MatchString(joined) {
			return n
		}
		if n == 3 || n == len(lines) {
			return 0
		}
		// If the next line starts an attribution by itself, this one is the sender's.
		next := marker(lines[n])
		if next == "" || quoteLine.MatchString(next) || startsAttribution.MatchString(next) && fullDate.MatchString(next) {
			return 0
		}
		joined += " " + next
	}
}

// opensWithForward looks only above the first quoted text, as a reply may quote an earlier forward.
func opensWithForward(quoted []string) bool {
	for _, line := range quoted {
		text := marker(strings.TrimLeft(line, "> "))
		if forwardLine.MatchString(text) {
			return true
		}
		if text != "" && quoteLine.MatchString(line) || fromField.MatchString(text) {
			return false
		}
	}
	return false
}

// marker returns a line ready to be matched, or "" if it is too long to be one that a program wrote.
func marker(line string) string {
	if len(line) > maxMarkerBytes {
		return ""
	}
	return strings.TrimFunc(line, func(c rune) bool { return unicode.IsSpace(c) || unicode.Is(unicode.Bidi_Control, c) })
}

func countWhile(lines []string, holds func(string) bool) int {
	n := 0
	for n < len(lines) && holds(lines[n]) {
		n++
	}
	return n
}

// tidy joins lines, without trailing spaces or runs of empty lines.
func tidy(lines []string) string {
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \t")
	}
	lines = slices.CompactFunc(lines, func(a, b string) bool { return a == "" && b == "" })
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
