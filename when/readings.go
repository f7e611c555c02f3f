package when

import (
	"errors"
	"slices"
)

// How many doubts and bytes a reminder can have, and still be offered in all its readings.
const (
	maxDoubts         = 2
	maxAmbiguousBytes = 1000
)

// Ambiguous is the error for a reminder that can be read in several ways, all of which are known.
type Ambiguous struct {
	error
	Readings []Reminder
}

// picks settles the doubts that a reader meets, in order: 0 takes the first reading, and 1 the second.
type picks []int

// unsettled is a doubt for which no pick was left.
type unsettled struct{ error }

// either returns the reading that the next pick takes. Without one it declines, with the doubt.
func either[T any](p *picks, doubt error, first, second T) (T, error) {
	if len(*p) == 0 {
		return first, unsettled{doubt}
	}
	pick := (*p)[0]
	*p = (*p)[1:]
	return []T{first, second}[pick], nil
}

// readings returns what read makes of each way to settle the doubts that remain after those made.
func readings(read func(picks) (Reminder, error), made picks) []Reminder {
	r, err := read(made)
	if err == nil {
		return []Reminder{r}
	} else if !errors.As(err, new(unsettled)) || len(made) == maxDoubts {
		return nil
	}
	return append(readings(read, slices.Concat(made, picks{0})), readings(read, slices.Concat(made, picks{1}))...)
}
