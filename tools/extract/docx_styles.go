package extract

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

const listLevels = 9

// paragraphStyle is what a paragraph's properties say about its role.
type paragraphStyle struct {
	heading int // from 1
	list    string
	level   int
	basedOn string
}

func styleOf(properties *element) paragraphStyle {
	list := properties.child("numPr")
	style := paragraphStyle{
		list: list.value("numId"), level: min(max(list.number("ilvl"), 0), listLevels-1), basedOn: properties.value("pStyle"),
	}
	if level := properties.number("outlineLvl"); properties.child("outlineLvl") != nil && level >= 0 && level < listLevels {
		style.heading = level + 1
	}
	return style
}

// styles holds the named styles by id. Ids are translated with Word's menus; names are always English.
type styles map[string]paragraphStyle

func readStyles(part *element) styles {
	all := styles{}
	for _, definition := range part.children() {
		style, name := styleOf(definition.child("pPr")), strings.ToLower(definition.value("name"))
		if level, err := strconv.Atoi(strings.TrimPrefix(name, "heading ")); err == nil && level > 0 && strings.HasPrefix(name, "heading ") {
			style.heading = level
		} else if name == "title" {
			style.heading = 1
		}
		style.basedOn = definition.value("basedOn")
		all[definition.attr("styleId")] = style
	}
	return all
}

// resolve fills in what a paragraph inherits.
func (s styles) resolve(style paragraphStyle) paragraphStyle {
	const maxAncestors = 10
	for range maxAncestors {
		parent := s[style.basedOn]
		if style.list == "" {
			style.list, style.level = parent.list, cmp.Or(style.level, parent.level)
		}
		style.heading, style.basedOn = cmp.Or(style.heading, parent.heading), parent.basedOn
	}
	return style
}

// list numbers items as Word shows them, so that "see clause 4.2" can be followed.
type list struct {
	levels [listLevels]listLevel
	counts *[listLevels]int // shared by lists that continue each other
}

type listLevel struct {
	start           int
	format, pattern string
	font            string
}

func readLists(part *element) map[string]list {
	abstract, lists := map[string]list{}, map[string]list{}
	for _, definition := range part.children() {
		if definition.XMLName.Local == "abstractNum" {
			abstract[definition.attr("abstractNumId")] = list{}.restarted(definition)
		}
	}
	for _, definition := range part.children() {
		if l, ok := abstract[definition.value("abstractNumId")]; ok {
			if definition.child("lvlOverride") != nil {
				l = l.restarted(definition)
			}
			lists[definition.attr("numId")] = l
		}
	}
	return lists
}

// restarted returns a list that counts by itself, with the levels that definition sets or overrides.
func (l list) restarted(definition *element) list {
	const maxPattern = 60
	l.counts = new([listLevels]int)
	for _, level := range definition.children() {
		at, err := strconv.Atoi(level.attr("ilvl"))
		if err != nil || at < 0 || at >= listLevels {
			continue
		}
		if own := cmp.Or(level.child("lvl"), level); own.XMLName.Local == "lvl" {
			l.levels[at] = listLevel{own.number("start"), own.value("numFmt"), fmt.Sprintf("%.*s", maxPattern, own.value("lvlText")), fontOf(own)}
		}
		if level.child("startOverride") != nil {
			l.levels[at].start = level.number("startOverride")
		}
	}
	return l
}

// next counts an item and returns its marker.
func (l list) next(level int) string {
	l.counts[level]++
	clear(l.counts[level+1:])
	if l.levels[level].format == "bullet" {
		if box := inFont(l.levels[level].font, l.levels[level].pattern); strings.ContainsAny(box, tickMarks) {
			return "- " + box
		}
		return "-"
	}
	marker := l.levels[level].pattern
	for i, outer := range l.levels {
		marker = strings.Replace(marker, "%"+strconv.Itoa(i+1), numeral(outer.start+max(l.counts[i], 1)-1, outer.format), 1)
	}
	return marker
}

func numeral(n int, format string) string {
	text := strconv.Itoa(n)
	switch {
	case format == "none":
		return ""
	case strings.HasSuffix(format, "Letter") && n >= 1 && n <= 26:
		text = string(rune('a' + n - 1))
	case strings.HasSuffix(format, "Roman") && n >= 1 && n < 40:
		text = strings.Repeat("x", n/10) + []string{"", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"}[n%10]
	}
	if strings.HasPrefix(format, "upper") {
		return strings.ToUpper(text)
	}
	return text
}
