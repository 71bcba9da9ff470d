package telnet

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

func decodeAll(chunks ...[]byte) (data, reply string) {
	var d decoder
	for _, chunk := range chunks {
		moreData, moreReply := d.decode(slices.Clone(chunk))
		data, reply = data+string(moreData), reply+string(moreReply)
	}
	return data, reply
}

var streams = map[string]struct{ sent, data, reply string }{
	"nc":               {"50\n日本\n", "50\n日本\n", ""},
	"character mode":   {"51\b0\r\x00\x03", "51\b0\r\x00\x03", ""},
	"inetutils ctrl-c": {"\xff\xf4\xff\xfd\x06\xff\xf4\xff\xfd\x06", "\x03\x03", "\xff\xfc\x06\xff\xfc\x06"},
	"inetutils ctrl-d": {"\x04", "\x04", ""},
	"plink ctrl-d":     {"\xff\xec", "\x04", ""},
	"plink": {
		"\xff\xfb\x1f\xff\xfb\x20\xff\xfb\x18\xff\xfb\x27\xff\xfd\x01\xff\xfb\x03\xff\xfd\x0350\n", "50\n",
		"\xff\xfe\x1f\xff\xfe\x20\xff\xfe\x18\xff\xfe\x27\xff\xfc\x01\xff\xfe\x03\xff\xfc\x03",
	},
	"refusals":               {"5\xff\xfc\x01\xff\xfe\x030", "50", ""},
	"break and erasing":      {"\xff\xf3\xff\xf7\xff\xf8", "\x03\b\x15", ""},
	"other commands":         {"5\xff\xf1\xff\xf2\xff\xf6\xff\xf9\xff\xf00", "50", ""},
	"escaped 255":            {"5\xff\xff0", "5\xff0", ""},
	"stray 255":              {"\xff50\xff\n", "50\n", ""},
	"UTF-16 byte-order mark": {"\xff\xfe5\x000\x00", "5\x000\x00", ""},
	"subnegotiation":         {"5\xff\xfa\x1f\x00\xff\xff\xf0\x18\xff\xf00", "50", ""},
	"endless subnegotiation": {"\xff\xfa" + strings.Repeat("x", maxSubnegotiation+1) + "50", "50", ""},
}

func TestClientsStreamsSplitAtEveryByte(t *testing.T) {
	for name, want := range streams {
		for i := range len(want.sent) {
			if data, reply := decodeAll([]byte(want.sent[:i]), []byte(want.sent[i:])); data != want.data || reply != want.reply {
				t.Fatalf("%s, split at %d: data %q and reply %q, want %q and %q", name, i, data, reply, want.data, want.reply)
			}
		}
	}
}

func FuzzDecoder(f *testing.F) {
	for _, stream := range streams {
		f.Add([]byte(stream.sent), uint8(0))
	}
	f.Fuzz(func(t *testing.T, sent []byte, readSize uint8) {
		data, reply := decodeAll(sent)
		if d, r := decodeAll(slices.Collect(slices.Chunk(sent, int(readSize)+1))...); d != data || r != reply {
			t.Fatalf("split: %q and %q; whole: %q and %q", d, r, data, reply)
		}
		if len(data)+len(reply) > len(sent) || (bytes.IndexByte(sent, iac) < 0 && data != string(sent)) {
			t.Fatalf("data %q and reply %q", data, reply)
		}
		if _, again := decodeAll([]byte(reply)); again != "" {
			t.Fatalf("two such peers would loop: %q gets %q", reply, again)
		}
		if data, _ := decodeAll(sent, bytes.Repeat([]byte{' '}, maxSubnegotiation+2), []byte("50")); !strings.HasSuffix(data, "50") {
			t.Fatal("the decoder is stuck")
		}
	})
}
