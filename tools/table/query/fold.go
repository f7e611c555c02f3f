package query

/*
#cgo darwin LDFLAGS: -Wl,-undefined,dynamic_lookup
#include "chief.h"
*/
import "C"

import (
	"errors"
	"strings"
	"sync"
	"unicode"
)

// prepareConnections gives the FOLD collation and the guard to each connection that this process opens from now on.
var prepareConnections = sync.OnceValue(func() error {
	folded := &C.chief_folded
	for r := range folded {
		folded[r] = C.uint16_t(foldRune(rune(r)))
	}
	if C.chief_prepare_connections() != 0 {
		return errors.New("cannot extend SQLite")
	}
	return nil
})

func foldRune(r rune) rune {
	if unicode.IsSpace(r) {
		return ' '
	}
	if r > 0xffff {
		return r
	}
	return unicode.ToLower(unicode.ToUpper(r))
}

// Fold returns the same text for any two that SQL takes for equal.
func Fold(text string) string { return strings.Join(strings.Fields(strings.Map(foldRune, text)), " ") }
