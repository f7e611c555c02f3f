package slack

import (
	"slices"
	"testing"
)

func TestAPlaceKeepsItsOrderAndHoldsUpNoOther(t *testing.T) {
	o, release, other := newInOrder(), make(chan struct{}), make(chan struct{})
	var got []int
	o.Go("C1", func() { <-release })
	for i := range 50 {
		o.Go("C1", func() { got = append(got, i) })
	}
	o.Go("C2", func() { close(other) })
	<-other
	close(release)
	o.all.Wait()
	if len(got) != 50 || !slices.IsSorted(got) || len(o.last) != 0 {
		t.Errorf("ran %v, and kept %d places", got, len(o.last))
	}
}
