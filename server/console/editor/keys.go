package editor

import (
	"unicode"
	"unicode/utf8"
)

// A key is a printable character or, below zero, an editing key.
type key rune

const (
	keyNone key = -iota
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

const ctrl = 0x1f // masks a letter to its control character

var (
	controlKeys = map[byte]key{
		'\r': keyEnter, '\n': keyEnter, '\t': ' ', '\b': keyBackspace, 0x7f: keyBackspace,
		ctrl & 'A': keyHome, ctrl & 'E': keyEnd, ctrl & 'B': keyLeft, ctrl & 'F': keyRight,
		ctrl & 'P': keyUp, ctrl & 'N': keyDown, ctrl & 'L': keyClearScreen,
		ctrl & 'K': keyKillRest, ctrl & 'U': keyKillLine, ctrl & 'W': keyKillWord,
		ctrl & 'C': keyInterrupt, ctrl & 'D': keyEndOfInput,
	}
	altKeys = map[byte]key{'b': keyWordLeft, 'f': keyWordRight, 'd': keyKillNextWord}
	// cursorKeys go by a sequence's final letter, and numberedKeys by the number before its ~.
	cursorKeys   = map[byte]key{'A': keyUp, 'B': keyDown, 'C': keyRight, 'D': keyLeft, 'H': keyHome, 'F': keyEnd}
	numberedKeys = map[int]key{1: keyHome, 7: keyHome, 3: keyDelete, 4: keyEnd, 8: keyEnd}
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

// A decoder turns bytes into keys, however they are split across reads. It
// drops what it does not know, and no sequence outlasts a control character.
type decoder struct {
	escape      escapeState
	number      int // a sequence's first
	numberEnded bool
	singleShift bool // the sequence began with ESC O
	afterCR     bool
	begun       bool // the input is past any UTF-16 byte-order mark
	partial     [utf8.UTFMax]byte
	filled      int
}

// next decodes the start of p, and returns how many bytes it has used.
func (d *decoder) next(p []byte) (k key, used int) {
	if d.filled > 0 && utf8.RuneStart(p[0]) { // a character was cut short, as in Latin-1 text
		d.filled = 0
		return utf8.RuneError, 0
	}
	return d.decode(p[0]), 1
}

func (d *decoder) decode(b byte) key {
	if b == 0 || (b >= 0xfe && !d.begun) {
		return keyNone // the second half of CR NUL, or what UTF-16 adds to ASCII
	}
	afterCR, state := d.afterCR, d.escape
	d.afterCR, d.begun, d.escape = b == '\r', true, noEscape
	switch {
	case b == '\n' && afterCR:
	case b == 0x1b:
		d.escape = afterEscape
	case state == afterEscape && controlKeys[b] == keyBackspace: // with Alt
		return keyKillWord
	case b < ' ' || b == 0x7f:
		return controlKeys[b]
	case state == insideString:
		d.escape = insideString
	case b >= utf8.RuneSelf:
		return d.decodeRune(b)
	case state == noEscape:
		return key(b)
	case state == inSequence:
		return d.decodeSequence(b)
	case state != oneByteLeft:
		return d.beginEscape(b, state == loneEscape)
	}
	return keyNone
}

func (d *decoder) decodeRune(b byte) key {
	d.partial[d.filled] = b
	d.filled++
	if !utf8.FullRune(d.partial[:d.filled]) {
		return keyNone
	}
	r, _ := utf8.DecodeRune(d.partial[:d.filled])
	d.filled = 0
	return max(key(PlainRune(r)), keyNone)
}

// PlainRune turns every kind of space into a plain one, and returns -1 for a
// character that is not safe to show.
func PlainRune(r rune) rune {
	switch {
	case unicode.IsSpace(r):
		return ' '
	case !unicode.IsGraphic(r):
		return -1
	}
	return r
}

func (d *decoder) beginEscape(b byte, lone bool) key {
	switch {
	case b == '[', b == 'O':
		d.escape, d.singleShift = inSequence, b == 'O'
		d.number, d.numberEnded = 0, false
	case b == '(', b == ')':
		d.escape = oneByteLeft
	case b == ']', !lone && (b == 'P' || b == '_' || b == '^'):
		d.escape = insideString
	case b == '\\': // a string's end
	case !lone && unicode.IsLetter(rune(b)):
		return altKeys[b]
	default:
		return key(b)
	}
	return keyNone
}

func (d *decoder) decodeSequence(b byte) key {
	switch {
	case b == '[': // the Linux console's function keys
		d.escape = oneByteLeft
	case b == '$': // ends rxvt's shifted keys
	case b == '~':
		return numberedKeys[d.number]
	case d.singleShift && b == 'M':
		return keyEnter
	case d.singleShift && b == 'X':
		return '='
	case d.singleShift && 'j' <= b && b <= 'y': // the number pad in application mode
		return key("*+,-./0123456789"[b-'j'])
	case b >= '@':
		return cursorKeys[b]
	case '0' <= b && b <= '9' && !d.numberEnded:
		d.escape, d.number = inSequence, min(d.number*10+int(b-'0'), 1000)
	default:
		d.escape, d.numberEnded = inSequence, true
	}
	return keyNone
}
