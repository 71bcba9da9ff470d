package page

import (
	"fmt"
	"strings"

	"rsc.io/qr"
)

// A QRCode is an SVG path in a square that includes the blank margin.
type QRCode struct {
	Size int
	Path string
}

// NewQRCode encodes a text.
func NewQRCode(text string) (QRCode, error) {
	const margin = 4
	code, err := qr.Encode(text, qr.M)
	if err != nil {
		return QRCode{}, err
	}
	var path strings.Builder
	for y := range code.Size {
		for x := 0; x < code.Size; x++ {
			start := x
			for code.Black(x, y) {
				x++
			}
			if x > start {
				fmt.Fprintf(&path, "M%d %dh%dv1H%[1]dz", margin+start, margin+y, x-start)
			}
		}
	}
	return QRCode{code.Size + 2*margin, path.String()}, nil
}
