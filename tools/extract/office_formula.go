package extract

import (
	"cmp"
	"strings"
	"unicode"
)

// formulaMarks spell a part of an equation on one line, so that a twelfth does not read as 112.
func formulaMarks(e, parent *element) (before, after string) {
	properties := e.child(e.XMLName.Local + "Pr")
	switch e.XMLName.Local {
	case "f": // It may follow a whole number, or come before a factor.
		return " ", " "
	case "num":
		return grouped("", e)
	case "den":
		return grouped("/", e)
	case "sup", "deg":
		return grouped("^", e)
	case "sub", "lim":
		return grouped("_", e)
	case "rad":
		return "√", ""
	case "nary":
		return cmp.Or(properties.value("chr"), "∫"), ""
	case "d":
		return bracket(properties, "begChr", "("), bracket(properties, "endChr", ")")
	case "mr":
		return "[", "]"
	case "e":
		return operandMarks(e, parent)
	}
	return "", ""
}

func operandMarks(e, parent *element) (before, after string) {
	switch parent.XMLName.Local {
	case "rad", "nary", "func":
		return "(", ")"
	case "d", "mr", "eqArr":
		if e != parent.Children[len(parent.Children)-1] {
			return "", ", "
		}
	}
	return "", ""
}

func bracket(properties *element, name, usual string) string {
	if properties.child(name) == nil {
		return usual
	}
	return properties.value(name)
}

// grouped puts brackets around all but a single number or letter.
func grouped(operator string, e *element) (before, after string) {
	terms := find(nil, e, "r", "f", "d", "rad", "nary")
	if len(terms) == 0 {
		return "", ""
	}
	if t := terms[0].child("t"); len(terms) == 1 && t != nil && (len([]rune(t.Text)) == 1 || strings.TrimFunc(t.Text, unicode.IsDigit) == "") {
		return operator, ""
	}
	return operator + "(", ")"
}
