package console

import (
	"unicode"
	"unicode/utf8"
)

// A key is a printable character or, below zero, an editing key.
type key rune

const (
	keyNone key = -iota - 1
	keyEnter
	keyInterrupt
	keyEndOfInput
	keyBackspace
	keyDelete
	keyLeft
	keyRight
	keyUp
	keyDown
	keyHome
	keyEnd
	keyKillLine
	keyKillWord
)

type escapeState uint8

const (
	noEscape     escapeState = iota
	afterEscape              // ESC, with more in the same read
	loneEscape               // ESC ended a read, so it may have been the Escape key
	inSequence               // ESC [ or ESC O, up to a final letter
	oneByteLeft              // ESC [ [ and the like
	insideString             // ESC ] and the like, up to BEL or ESC
)

// A keyDecoder turns bytes into keys, however they are split across reads. It
// drops what it does not know, and no sequence outlasts a control character.
type keyDecoder struct {
	escape    escapeState
	parameter int // a sequence's first number; negative once that has ended
	afterCR   bool
	partial   [utf8.UTFMax]byte
	filled    int
}

func (d *keyDecoder) decode(b byte) key {
	if b == 0 {
		return keyNone // the second half of CR NUL
	}
	afterCR := d.afterCR
	d.afterCR = b == '\r'
	if b >= utf8.RuneSelf {
		return d.decodeRune(b)
	}
	d.filled = 0
	switch {
	case b == '\n' && afterCR:
		return keyNone
	case b == 0x1b:
		d.escape = afterEscape
		return keyNone
	case b < ' ' || b == 0x7f:
		d.escape = noEscape
		return controlKey(b)
	case d.escape != noEscape:
		return d.decodeEscape(b)
	}
	return key(b)
}

// pause marks the end of a read.
func (d *keyDecoder) pause() {
	if d.escape == afterEscape {
		d.escape = loneEscape
	}
}

func (d *keyDecoder) decodeRune(b byte) key {
	if d.escape == insideString {
		return keyNone
	}
	d.escape = noEscape
	if utf8.RuneStart(b) {
		d.filled = 0
	}
	d.partial[d.filled] = b
	d.filled++
	if !utf8.FullRune(d.partial[:d.filled]) {
		return keyNone
	}
	r, _ := utf8.DecodeRune(d.partial[:d.filled])
	d.filled = 0
	if r = plainRune(r); r < 0 {
		return keyNone
	}
	return key(r)
}

func (d *keyDecoder) decodeEscape(b byte) key {
	state := d.escape
	d.escape = noEscape
	switch state {
	case insideString:
		d.escape = insideString
	case oneByteLeft:
	case inSequence:
		return d.decodeSequence(b)
	default:
		return d.beginEscape(b, state == loneEscape)
	}
	return keyNone
}

func (d *keyDecoder) beginEscape(b byte, lone bool) key {
	switch {
	case b == '[', b == 'O':
		d.escape, d.parameter = inSequence, 0
	case b == '(', b == ')':
		d.escape = oneByteLeft
	case b == ']', !lone && (b == 'P' || b == '_' || b == '^'):
		d.escape = insideString
	case b == '\\', !lone && unicode.IsLetter(rune(b)): // a string's end, or Alt and a letter
	default:
		return key(b)
	}
	return keyNone
}

func (d *keyDecoder) decodeSequence(b byte) key {
	switch {
	case b == '[': // the Linux console's function keys
		d.escape = oneByteLeft
	case b == '$': // ends rxvt's shifted keys
	case b == '~':
		return numberedKey(max(d.parameter, -d.parameter))
	case b >= '@':
		return cursorKey(b)
	case '0' <= b && b <= '9' && d.parameter >= 0:
		d.escape, d.parameter = inSequence, min(d.parameter*10+int(b-'0'), 1000)
	default:
		d.escape, d.parameter = inSequence, min(d.parameter, -d.parameter)
	}
	return keyNone
}

func controlKey(b byte) key {
	switch b {
	case '\r', '\n':
		return keyEnter
	case '\t', '\v', '\f':
		return ' '
	case '\b', 0x7f:
		return keyBackspace
	case 'A' - '@':
		return keyHome
	case 'C' - '@':
		return keyInterrupt
	case 'D' - '@':
		return keyEndOfInput
	case 'E' - '@':
		return keyEnd
	case 'U' - '@':
		return keyKillLine
	case 'W' - '@':
		return keyKillWord
	}
	return keyNone
}

func cursorKey(final byte) key {
	switch final {
	case 'A':
		return keyUp
	case 'B':
		return keyDown
	case 'C':
		return keyRight
	case 'D':
		return keyLeft
	case 'H':
		return keyHome
	case 'F':
		return keyEnd
	}
	return keyNone
}

func numberedKey(number int) key {
	switch number {
	case 1, 7:
		return keyHome
	case 3:
		return keyDelete
	case 4, 8:
		return keyEnd
	}
	return keyNone
}
