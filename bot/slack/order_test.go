package slack

import (
	"slices"
	"sync"
	"testing"
)

func TestAPlaceKeepsItsOrderAndHoldsUpNoOther(t *testing.T) {
	o, release, other := inOrder{last: map[string]chan struct{}{}}, make(chan struct{}), make(chan struct{})
	var all sync.WaitGroup
	var got []int
	all.Go(o.inTurn("C1", func() { <-release }))
	for i := range 50 {
		all.Go(o.inTurn("C1", func() { got = append(got, i) }))
	}
	all.Go(o.inTurn("C2", func() { close(other) }))
	<-other
	close(release)
	all.Wait()
	if len(got) != 50 || !slices.IsSorted(got) || len(o.last) != 0 {
		t.Errorf("ran %v, and kept %d places", got, len(o.last))
	}
}
