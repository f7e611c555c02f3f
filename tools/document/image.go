package document

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image/png"
	"slices"
	"strings"
)

// maxImageBytes bounds a document's images together. One that is shown twice counts twice.
const maxImageBytes = 15_000_000

// Image is a picture that Markdown shows with ![description](chart:ID). Name stands in for a missing description.
type Image struct {
	ID, Name string
	PNG      []byte
}

func (i Image) placeholder() string { return "chart:" + i.ID }

func (i Image) contentID() string { return "cid:" + i.ID }

func (i Image) dataURI() string {
	return "data:image/png;base64," + base64.StdEncoding.EncodeToString(i.PNG)
}

// fit returns the image's size in points: as on a screen, or smaller to fit a box.
func (i Image) fit(maxWidth, maxHeight float64) (width, height float64) {
	const pointsPerPixel = 0.75
	size, _ := png.DecodeConfig(bytes.NewReader(i.PNG)) // checkImages has read it.
	width, height = float64(size.Width), float64(size.Height)
	scale := min(pointsPerPixel, maxWidth/width, maxHeight/height)
	return width * scale, height * scale
}

func findImage(images []Image, target string) (Image, bool) {
	at := slices.IndexFunc(images, func(i Image) bool { return i.placeholder() == target })
	if at < 0 {
		return Image{}, false
	}
	return images[at], true
}

func checkImages(markdown string, images []Image) error {
	for _, image := range images {
		if _, err := png.DecodeConfig(bytes.NewReader(image.PNG)); err != nil {
			return fmt.Errorf("the picture %s is not a PNG file: make it again", image.placeholder())
		}
	}
	if shownBytes(markdown, images) > maxImageBytes {
		return fmt.Errorf("the document's pictures are over %d MB together: show fewer", maxImageBytes/1_000_000)
	}
	return nil
}

func shownBytes(markdown string, images []Image) (total int) {
	for _, image := range images {
		total += len(image.PNG) * strings.Count(markdown, image.placeholder())
	}
	return total
}
