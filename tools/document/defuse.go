package document

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

var (
	commonMark = parserWithoutHTML()

	tagStart     = regexp.MustCompile(`^<[A-Za-z/!?]`)
	liveAutolink = regexp.MustCompile(`^<((?i:https?://|mailto:)[^\s<>]*|[\w.+-]+@[A-Za-z0-9.-]+)>`)
	liveTarget   = regexp.MustCompile(`^[ \t]*<?((?i:https?://|mailto:)|#)`)
	inlineImage  = regexp.MustCompile(`^!\[((?:[^][\n]|\[[^][\n]*\])*)\]\( *<?([^\s<>()[]+)>?(?: +"[^"\n]*")? *\)`)
	altMarkup    = regexp.MustCompile("[][<>`|\\\\\r\n]")
)

// defuse rewrites Markdown so that someone else's viewer keeps to this package's rules. It changes only the
// characters that would start a tag, an image or a link that may not be live, and leaves code alone.
func defuse(markdown string, images ...Image) string {
	// An escape can change what counts as code, so the text is done only when a pass finds nothing.
	const maxPasses = 5
	defused := markdown
	for range maxPasses {
		next := defuseOnce(defused, images, Image.placeholder)
		if next == defused {
			return defuseOnce(defused, images, Image.dataURI)
		}
		defused = next
	}
	return indent(strings.TrimRight(markdown, "\n"), "    ", "    ") + "\n" // As one code block, all of it is text.
}

func defuseOnce(markdown string, images []Image, target func(Image) string) string {
	source := []byte(markdown)
	// Viewers with and without tables can disagree on what is code. Only what both see as code is.
	gfmCode, gfmDead := survey(gfm.Parser(), source)
	plainCode, plainDead := survey(commonMark, source)

	var out strings.Builder
	for i := 0; i < len(markdown); i++ {
		rest := markdown[i:]
		switch image, alt, length := leadingImage(rest, images); {
		case gfmCode[i] && plainCode[i]:
			out.WriteByte(rest[0])
		case length > 0:
			out.WriteString("![" + alt + "](" + target(image) + ")")
			i += length - 1
		case rest[0] == '\\' && len(rest) > 1 && strings.IndexByte(`\<!`, rest[1]) >= 0:
			out.WriteString(rest[:2])
			i++
		case rest[0] == '<' && tagStart.MatchString(rest) && !liveAutolink.MatchString(rest):
			out.WriteString("&lt;")
		case strings.HasPrefix(rest, "![") && startsWord(markdown, i): // Without its mark, an image is a link.
		case strings.HasPrefix(rest, "!["):
			out.WriteString(`\!`)
		case opensDeadTarget(rest, gfmDead || plainDead):
			out.WriteString(`]\`)
		default:
			out.WriteByte(rest[0])
		}
	}
	return out.String()
}

// leadingImage reads the supplied image that text starts with, if any, and leaves no markup in its description.
func leadingImage(text string, images []Image) (image Image, alt string, length int) {
	if !strings.HasPrefix(text, "![") {
		return Image{}, "", 0
	}
	match := inlineImage.FindStringSubmatch(text)
	if match == nil {
		return Image{}, "", 0
	}
	image, ok := findImage(images, match[2])
	if !ok {
		return Image{}, "", 0
	}
	return image, cmp.Or(altMarkup.ReplaceAllString(match[1], ""), altMarkup.ReplaceAllString(image.Name, "")), len(match[0])
}

func startsWord(s string, i int) bool { return i == 0 || strings.IndexByte(" \t\n[(|", s[i-1]) >= 0 }

// opensDeadTarget reports whether rest starts with "](" or "]:" and a target that may not be live. The second is
// mostly prose, as in "[1]: see above", so it counts only in a text that really defines such a target.
func opensDeadTarget(rest string, hasDeadDefinition bool) bool {
	opens := strings.HasPrefix(rest, "](") || (hasDeadDefinition && strings.HasPrefix(rest, "]:"))
	return opens && !liveTarget.MatchString(rest[2:])
}

// survey marks the bytes that p reads as code, and reports whether a link definition's target may not be live.
func survey(p parser.Parser, source []byte) (code []bool, hasDeadDefinition bool) {
	code = make([]bool, len(source))
	mark := func(segment text.Segment) {
		for i := segment.Start; i < segment.Stop; i++ {
			code[i] = true
		}
	}
	pc := parser.NewContext()
	for _, node := range descendants(p.Parse(text.NewReader(source), parser.WithContext(pc))) {
		switch node := node.(type) {
		case *ast.CodeBlock, *ast.FencedCodeBlock:
			for i := range node.Lines().Len() {
				mark(node.Lines().At(i))
			}
		case *ast.Text:
			if node.Parent().Kind() == ast.KindCodeSpan {
				mark(node.Segment)
			}
		}
	}
	return code, slices.ContainsFunc(pc.References(), func(r parser.Reference) bool {
		return !liveTarget.Match(r.Destination())
	})
}
