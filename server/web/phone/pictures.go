package phone

import (
	"fmt"
	"html/template"
	"strings"

	"guess.example.org/guess/game"
)

// Pictures are SVG with their sizes in attributes, since the content security
// policy allows no inline style. They are made of numbers alone.

// A numberLine places the numbers of a range across the width of a picture.
type numberLine struct {
	strings.Builder
	whole game.Span
}

// at is the percentage at which a number's place begins.
func (l *numberLine) at(n int) float64 {
	return 100 * float64(n-l.whole.Low) / float64(l.whole.Size())
}

func (l *numberLine) middle(span game.Span) float64 { return (l.at(span.Low) + l.at(span.High+1)) / 2 }

func (l *numberLine) rect(class string, span game.Span, y, height int) {
	const thinnest = 0.6 // so that one number in 1,024 still shows
	x := l.at(span.Low)
	fmt.Fprintf(l, `<rect class="%s" x="%.1f%%" width="%.1f%%" y="%d" height="%d"/>`, class, x, max(l.at(span.High+1)-x, thinnest), y, height)
}

// rangeBar draws what is left of a hunt's range, and its twist.
func rangeBar(hunt game.Hunt) template.HTML {
	l := numberLine{whole: hunt.Span}
	l.rect("track", hunt.Span, 29, 6)
	l.rect("span", hunt.Left, 22, 20)
	switch twist := hunt.Twist; {
	case twist == nil:
	case twist.Kind == game.Odds:
		likely := game.Span{Low: twist.Low, High: twist.High}
		l.rect("band", likely, 18, 28)
		fmt.Fprintf(&l, `<text class="twist centre" x="%.1f%%" y="13">×%d</text>`, min(max(l.middle(likely), 6), 94), twist.Times)
	default:
		cost := twist.Toll
		if hunt.Lives > 0 {
			cost = 1
		}
		hearts := strings.Repeat("♥", hunt.Lives) + strings.Repeat("♡", twist.Lives-hunt.Lives)
		fmt.Fprintf(&l, `<text y="13">too low: 1</text><text class="twist end" x="100%%" y="13">%s too high: %d</text>`, hearts, cost)
	}
	fmt.Fprintf(&l, `<text y="60">%d</text><text class="end" x="100%%" y="60">%d</text>`, hunt.Span.Low, hunt.Span.High)
	fmt.Fprintf(&l, `<rect id="aim" x="-200%%" y="16" width="6" height="32" data-low="%d" data-size="%d"/>`, hunt.Span.Low, hunt.Span.Size())
	return template.HTML(l.String())
}

// moveLine draws a guess on the range that was left for it, with the guesses that were free.
func moveLine(whole game.Span, move game.Move, free []game.Span) template.HTML {
	l := numberLine{whole: whole}
	l.rect("track", whole, 6, 2)
	l.rect("span", move.Left, 5, 4)
	for _, span := range free {
		l.rect("free", span, 2, 10)
	}
	x := l.middle(game.Span{Low: move.Guess, High: move.Guess})
	fmt.Fprintf(&l, `<circle cx="%.1f%%" cy="7" r="6"/>`, min(max(x, 0), 100))
	return template.HTML(l.String())
}
