package web

import (
	"fmt"
	"html/template"
	"math"
	"slices"
	"strconv"
	"strings"

	"rsc.io/qr"
)

// Pictures are SVG with their sizes in attributes, since the content security
// policy allows no inline style. They are made of numbers alone.

// A chart is a histogram as columns on a number line, and the same in words.
type chart struct {
	Columns template.HTML
	Words   string
}

func newChart(counts []int64) chart {
	const baseline, tallest = 120, 100
	var columns strings.Builder
	var words []string
	most, step := float64(slices.Max(counts)), 100/float64(len(counts))
	for i, games := range counts {
		middle, guesses := (float64(i)+0.5)*step, strconv.Itoa(i+1)
		if i == len(counts)-1 {
			guesses += "+"
		}
		fmt.Fprintf(&columns, `<text x="%.1f%%" y="%d">%s</text>`, middle, baseline+18, guesses)
		if games > 0 {
			height := int(math.Ceil(tallest * float64(games) / most))
			fmt.Fprintf(&columns, `<rect x="%.1f%%" y="%d" width="%.1f%%" height="%d"/><text class="count" x="%.1f%%" y="%d">%s</text>`,
				middle-0.4*step, baseline-height, 0.8*step, height, middle, baseline-height-5, brief(games))
			words = append(words, fmt.Sprintf("%d in %s", games, guesses))
		}
	}
	fmt.Fprintf(&columns, `<line x2="100%%" y1="%d" y2="%[1]d"/>`, baseline)
	return chart{template.HTML(columns.String()), strings.Join(words, ", ")}
}

// brief writes a count in about four characters.
func brief(n int64) string {
	switch {
	case n < 10_000:
		return strconv.FormatInt(n, 10)
	case n < 1_000_000:
		return strconv.FormatInt(n/1000, 10) + "k"
	default:
		return strconv.FormatFloat(float64(n)/1e6, 'f', 1, 64) + "M"
	}
}

func percent(part, whole float64) int {
	if whole == 0 {
		return 0
	}
	return int(math.Round(100 * part / whole))
}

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
