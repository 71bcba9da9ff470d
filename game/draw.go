package game

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"slices"
)

// A Draw picks a number from a span. The label says what the number is for, so
// that a keyed draw gives the same number whenever it is asked.
type Draw func(label string, from Span) int

// KeyedDraw derives each number from the key and the label with its suffix, such
// as a round or a day. The bias of the remainder is below one part in 10^16.
func KeyedDraw(key, suffix string) Draw {
	return func(label string, from Span) int {
		mac := hmac.New(sha256.New, []byte(key))
		mac.Write([]byte(label + " " + suffix))
		return from.Low + int(binary.BigEndian.Uint64(mac.Sum(nil))%uint64(from.Size()))
	}
}

// Draw makes a source of secrets a Draw, which has no use for the label.
func (s Secrets) Draw(_ string, from Span) int { return min(max(s(from), from.Low), from.High) }

// DrawKind picks a kind of twist other than except, which may be empty.
func DrawKind(draw Draw, except TwistKind) TwistKind {
	kinds := slices.DeleteFunc(slices.Clone(TwistKinds), func(kind TwistKind) bool { return kind == except })
	return kinds[draw("kind", Span{0, len(kinds) - 1})]
}

// DrawRange picks a range of the given size, which does not begin at 1.
func DrawRange(draw Draw, size int) Span {
	low := draw("range", Span{2, 900})
	return Span{low, low + size - 1}
}

// DrawPuzzle picks a range and a twist of the given kind. The size varies, so
// that no list of guesses can be learnt.
func DrawPuzzle(draw Draw, kind TwistKind) Puzzle {
	span := DrawRange(draw, draw("size", Span{80, 120}))
	twist := &Twist{Kind: kind}
	switch kind {
	case Toll:
		twist.Toll = draw("toll", Span{3, 5})
	case Lives:
		twist.Lives = draw("lives", Span{1, 2})
		twist.Toll = 5
	case Odds:
		width := draw("width", Span{5, 15})
		twist.Low = draw("likely", Span{span.Low, span.High - width + 1})
		twist.High = twist.Low + width - 1
		twist.Times = draw("times", Span{10, 30})
	}
	return Puzzle{span, twist}
}

// DrawSecret picks a secret, with the odds that the twist gives each number.
func (p Puzzle) DrawSecret(draw Draw) int {
	ticket := draw("secret", Span{1, p.Twist.weight(p.Span)})
	secret := p.Span.Low
	for p.Twist.weight(Span{p.Span.Low, secret}) < ticket {
		secret++
	}
	return secret
}
