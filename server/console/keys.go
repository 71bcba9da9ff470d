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
	keyWordLeft
	keyWordRight
	keyKillLine // up to the cursor
	keyKillRest
	keyKillWord // before the cursor
	keyKillNextWord
	keyClearScreen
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
	escape      escapeState
	parameter   int  // a sequence's first number; negative once that has ended
	singleShift bool // the sequence began with ESC O
	afterCR     bool
	begun       bool // the input is past any UTF-16 byte-order mark
	partial     [utf8.UTFMax]byte
	filled      int
}

// next decodes the start of p, and returns how many bytes it has used.
func (d *keyDecoder) next(p []byte) (k key, used int) {
	if d.midRune() && utf8.RuneStart(p[0]) {
		return d.giveUpRune(), 0
	}
	return d.decode(p[0]), 1
}

func (d *keyDecoder) midRune() bool { return d.filled > 0 }

// giveUpRune marks a character that was cut short, as Latin-1 text has them.
func (d *keyDecoder) giveUpRune() key {
	d.filled = 0
	return utf8.RuneError
}

func (d *keyDecoder) decode(b byte) key {
	if b == 0 || (b >= 0xfe && !d.begun) {
		return keyNone // the second half of CR NUL, or what UTF-16 adds to ASCII
	}
	afterCR := d.afterCR
	d.afterCR, d.begun = b == '\r', true
	if b >= utf8.RuneSelf {
		return d.decodeRune(b)
	}
	switch {
	case b == '\n' && afterCR:
		return keyNone
	case b == 0x1b:
		d.escape = afterEscape
		return keyNone
	case d.escape == afterEscape && controlKey(b) == keyBackspace: // with Alt
		d.escape = noEscape
		return keyKillWord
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
	d.partial[d.filled] = b
	d.filled++
	if !utf8.FullRune(d.partial[:d.filled]) {
		return keyNone
	}
	r, _ := utf8.DecodeRune(d.partial[:d.filled])
	d.filled = 0
	r = plainRune(r)
	if r < 0 {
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
		d.escape, d.parameter, d.singleShift = inSequence, 0, b == 'O'
	case b == '(', b == ')':
		d.escape = oneByteLeft
	case b == ']', !lone && (b == 'P' || b == '_' || b == '^'):
		d.escape = insideString
	case b == '\\': // a string's end
	case !lone && unicode.IsLetter(rune(b)):
		return altKey(b)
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
	case d.singleShift && b == 'M':
		return keyEnter
	case d.singleShift && b == 'X':
		return '='
	case d.singleShift && 'j' <= b && b <= 'y': // the number pad in application mode
		return key("*+,-./0123456789"[b-'j'])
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
	case '\t':
		return ' '
	case '\b', 0x7f:
		return keyBackspace
	case 'A' - '@':
		return keyHome
	case 'B' - '@':
		return keyLeft
	case 'C' - '@':
		return keyInterrupt
	case 'D' - '@':
		return keyEndOfInput
	case 'E' - '@':
		return keyEnd
	case 'F' - '@':
		return keyRight
	case 'K' - '@':
		return keyKillRest
	case 'L' - '@':
		return keyClearScreen
	case 'N' - '@':
		return keyDown
	case 'P' - '@':
		return keyUp
	case 'U' - '@':
		return keyKillLine
	case 'W' - '@':
		return keyKillWord
	}
	return keyNone
}

func altKey(letter byte) key {
	switch letter {
	case 'b':
		return keyWordLeft
	case 'd':
		return keyKillNextWord
	case 'f':
		return keyWordRight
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
