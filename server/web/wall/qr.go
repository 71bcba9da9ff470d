package wall

import (
	"fmt"
	"strings"

	"rsc.io/qr"
)

// A qrCode is an SVG path in a square that includes the blank margin.
type qrCode struct {
	Size int
	Path string
}

func newQRCode(text string) (qrCode, error) {
	const margin = 4
	code, err := qr.Encode(text, qr.M)
	if err != nil {
		return qrCode{}, err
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
	return qrCode{code.Size + 2*margin, path.String()}, nil
}
