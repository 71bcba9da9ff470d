package players

import (
	"errors"
	"strings"
	"testing"
)

func TestNames(t *testing.T) {
	for typed, want := range map[string]string{
		"ada": "ada", "Ada  Lovelace": "Ada_Lovelace", "O’Brien": "O'Brien", "j.r-r_2": "j.r-r_2", "007": "007", "anna-mary-jane": "anna-mary-jane", "ＡＤＡ": "ADA",
		"Jose\u0301": "José", "Ольга7": "Ольга7", "山田たろうスーパー": "山田たろうスーパー", "佐々木": "佐々木", "김민수": "김민수", "हिन्दी": "हिन्दी", "محمد": "محمد",
		"D´Arcy": "D'Arcy", "D`Arcy": "D'Arcy", "ジョン・スミス": "ジョン・スミス", "ｼﾞｮﾝ･ｽﾐｽ": "ジョン・スミス", "Gal·la": "Gal·la",
		"Oʼbrien": "O'brien", "Hawaiʻi": "Hawai'i", strings.Repeat("名", 20): strings.Repeat("名", 20),
	} {
		if name, err := ParseName(typed); err != nil || name.Text != want {
			t.Errorf("%q gives %q, %v", typed, name.Text, err)
		}
	}
	for _, typed := range []string{
		"", " ", strings.Repeat("a", 21), "_ada", "-1", "=1+1", "a/b", "<b>", "ada!", "аda", "ada山", "Guest", "ＡＤＭＩＮ", "😀",
		"a\u202eb", "a\x1b[0m", "a\x00", "\u3164", "a\ufe0f", "\u0301a", "x\u0301\u0302\u0303\u0304", "a\xff",
		"M45V-Y03W-X8RA", "m45v y03w x8ra", "ABCD-EFGH-JKMN",
	} {
		if name, err := ParseName(typed); err == nil {
			t.Errorf("%q is accepted as %q", typed, name.Text)
		}
	}
}

func TestNamesThatCountAsTheSame(t *testing.T) {
	for _, pair := range [][2]string{{"ada", "ADA"}, {"ada", "ａｄａ"}, {"José", "JOSE\u0301"}, {"Straße", "STRASSE"}, {"ΟΔΟΣ", "οδος"}, {"a b", "A_B"}} {
		a, _ := ParseName(pair[0])
		if b, err := ParseName(pair[1]); err != nil || a.Key != b.Key {
			t.Errorf("%q have the keys %q and %q (%v)", pair, a.Key, b.Key, err)
		}
	}
}

func FuzzParseName(f *testing.F) {
	f.Add("Ada Lovelace")
	f.Add("ｶﾞｷﾞ")
	f.Fuzz(func(t *testing.T, typed string) {
		if name, err := ParseName(typed); err == nil {
			if again, err := ParseName(name.Text); err != nil || again != name {
				t.Errorf("%q gives %+v, and that %+v (%v)", typed, name, again, err)
			}
		}
	})
}

func TestANameThatIsNotUTF8SaysSo(t *testing.T) {
	for _, typed := range []string{"Jos\xe9", "Jos\ufffd"} {
		if _, err := ParseName(typed); !errors.Is(err, errNameEncoding) {
			t.Errorf("%q gives %v", typed, err)
		}
	}
}
