package page

import (
	"fmt"
	"net/http"
	"reflect"
	"testing"
)

func TestEachWindowIsTheSameWithoutTheWhole(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<html><title>Stock</title><ul>")
		for i := range 900 {
			fmt.Fprintf(w, `<li><a href="/%d">Größe %[1]d</a> in <b>stock</b>`, i)
		}
	})
	reader, windows := NewReader(loopback), 0
	for offset := 0; offset > 0 || windows == 0; windows++ {
		want, wantErr := reader.Read(t.Context(), url, offset)
		got, err := reader.ReadWindow(t.Context(), url, offset)
		if want.Whole = ""; err != nil || wantErr != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("at %d: got %+v, %v\nwant %+v, %v", offset, got, err, want, wantErr)
		}
		offset = got.Next
	}
	if windows < 3 {
		t.Errorf("the page has only %d windows", windows)
	}
}
