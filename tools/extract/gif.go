package extract

import (
	"bytes"
	"errors"
	"fmt"
	"image/gif"
	"image/png"
)

const maxGIFPixels = 16_000_000

var (
	errGIFDamaged = errors.New("the file is damaged or is not a GIF")
	errGIFHuge    = fmt.Errorf("the GIF has more than the limit of %d million pixels", maxGIFPixels/1_000_000)
)

// nextFrame starts the block that gives a frame its delay.
const nextFrame = "\x21\xF9\x04"

// Still returns a GIF's first frame as a PNG, and whether more follow. Gemini takes no GIF, and OpenAI none that moves.
func Still(data []byte) (still []byte, moves bool, err error) {
	if size, err := gif.DecodeConfig(bytes.NewReader(data)); err == nil && int64(size.Width)*int64(size.Height) > maxGIFPixels {
		return nil, false, errGIFHuge
	}
	rest := bytes.NewBuffer(data)
	frame, err := gif.Decode(rest)
	var out bytes.Buffer
	if err != nil || (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, frame) != nil {
		return nil, false, errGIFDamaged
	}
	return out.Bytes(), bytes.Contains(rest.Bytes(), []byte(nextFrame)), nil
}
