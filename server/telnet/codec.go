package telnet

import "sync/atomic"

// The commands of RFC 854, and EOF from RFC 1184. None is below cmdEOF.
const (
	cmdEOF       = 236
	cmdSubEnd    = 240
	cmdNoOp      = 241
	cmdBreak     = 243
	cmdInterrupt = 244
	cmdEraseChar = 247
	cmdEraseLine = 248
	cmdSubBegin  = 250
	cmdWill      = 251
	cmdWont      = 252
	cmdDo        = 253
	cmdDont      = 254
	iac          = 255
)

const optionEcho = 1

// maxSubnegotiation bounds what one that never ends can swallow.
const maxSubnegotiation = 512

type state uint8

const (
	inData state = iota
	afterIAC
	afterVerb
	inSub
	inSubAfterIAC
)

// A decoder takes telnet commands out of a stream, wherever reads split them.
// It refuses every option, so clients stay in line mode with their own echo.
type decoder struct {
	state     state
	verb      byte
	subLength uint16

	// negotiated is set once the client has asked for an option. Only such a
	// client is sent commands: nc would show them as junk.
	negotiated atomic.Bool
	// echoOffered is set while the server claims the echo, to hide a secret.
	echoOffered atomic.Bool
}

// decode returns the data in p, reusing its space, and what to answer.
func (d *decoder) decode(p []byte) (data, reply []byte) {
	data = p[:0]
	for _, b := range p {
		was := d.state
		d.state = inData
		switch was {
		case inData:
			if b == iac {
				d.state = afterIAC
			} else {
				data = append(data, b)
			}
		case afterIAC:
			data = d.command(data, b)
		case afterVerb:
			data, reply = d.negotiate(data, reply, b)
		case inSub, inSubAfterIAC:
			d.skip(b, was == inSubAfterIAC)
		}
	}
	return data, reply
}

// command turns the commands that stand for keys into those keys.
func (d *decoder) command(data []byte, b byte) []byte {
	switch b {
	case cmdWill, cmdWont, cmdDo, cmdDont:
		d.state, d.verb = afterVerb, b
	case cmdSubBegin:
		d.state, d.subLength = inSub, 0
	case cmdInterrupt, cmdBreak:
		return append(data, 'C'-'@')
	case cmdEOF:
		return append(data, 'D'-'@')
	case cmdEraseChar:
		return append(data, '\b')
	case cmdEraseLine:
		return append(data, 'U'-'@')
	}
	if b < cmdEOF || b == iac { // an escaped 255, or a stray one from a raw client
		return append(data, b)
	}
	return data
}

// negotiate never answers a refusal, which would make two peers loop. It answers
// each request: inetutils hides all output after Ctrl-C until its timing mark is.
func (d *decoder) negotiate(data, reply []byte, option byte) (_, _ []byte) {
	if d.verb == cmdDo || d.verb == cmdWill {
		d.negotiated.Store(true)
	}
	switch {
	case d.verb == cmdDo && option == optionEcho && d.echoOffered.Load(): // the client agrees
	case d.verb == cmdDo:
		reply = append(reply, iac, cmdWont, option)
	case d.verb == cmdWill:
		reply = append(reply, iac, cmdDont, option)
	case '0' <= option && option <= 'z': // no option, but text after a UTF-16 byte-order mark
		data = append(data, option)
	}
	return data, reply
}

// echo is a console.Screen's Echo. A client stops echoing if the server offers to.
func (d *decoder) echo(on bool) string {
	if !d.negotiated.Load() {
		return ""
	}
	d.echoOffered.Store(!on)
	if on {
		return string([]byte{iac, cmdWont, optionEcho})
	}
	return string([]byte{iac, cmdWill, optionEcho})
}

func (d *decoder) skip(b byte, escaped bool) {
	d.subLength++
	switch {
	case escaped && b == cmdSubEnd, d.subLength > maxSubnegotiation:
	case !escaped && b == iac:
		d.state = inSubAfterIAC
	default:
		d.state = inSub
	}
}
