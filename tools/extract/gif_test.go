package extract

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/gif"
	"image/png"
	"testing"
)

// gifOf has a frame of each colour.
func gifOf(colors ...color.Color) []byte {
	var film gif.GIF
	for _, c := range colors {
		film.Image, film.Delay = append(film.Image, image.NewPaletted(image.Rect(0, 0, 3, 2), color.Palette{c})), append(film.Delay, 10)
	}
	var file bytes.Buffer
	must(0, gif.EncodeAll(&file, &film))
	return file.Bytes()
}

func TestAGIFBecomesItsFirstFrame(t *testing.T) {
	for want, data := range map[bool][]byte{false: gifOf(color.White), true: gifOf(color.White, color.Black)} {
		still, moves, err := Still(data)
		if err != nil || moves != want {
			t.Fatalf("moves %t, want %t: %v", moves, want, err)
		}
		if got := color.Gray16Model.Convert(must(png.Decode(bytes.NewReader(still))).At(2, 1)); got != color.White {
			t.Errorf("got %v", got)
		}
	}
	for data, want := range map[string]error{"GIF89a": errGIFDamaged, "GIF89a\xff\xff\xff\xff\x00\x00\x00": errGIFHuge} {
		if _, _, err := Still([]byte(data)); !errors.Is(err, want) {
			t.Errorf("%q: got %v", data, err)
		}
	}
}

func FuzzStill(f *testing.F) {
	f.Add(gifOf(color.White, color.Black))
	f.Fuzz(func(t *testing.T, data []byte) {
		if still, _, err := Still(data); err == nil {
			if _, err := png.DecodeConfig(bytes.NewReader(still)); err != nil {
				t.Error(err)
			}
		}
	})
}
