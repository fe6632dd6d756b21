package agent

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTextInACellStaysText(t *testing.T) {
	for written, changed := range map[string]string{
		"a,=1+1,@SUM(A1),+49 30 1234,-2+3":            "a,'=1+1,'@SUM(A1),'+49 30 1234,'-2+3",
		"\" =1\",\"\r=1\",\"=HYPERLINK(\"\"x\"\")\"":  "\"' =1\",\"'\r=1\",\"'=HYPERLINK(\"\"x\"\")\"",
		"name;sum\r\nMüller;-1,5\r\nB;=A1":            "\uFEFFname;sum\r\nMüller;-1,5\r\nB;'=A1",
		"\uFEFF=1\t\"=unclosed":                       "'=1\t\"'=unclosed",
		"a,\"x;=1+1\",\"x;+cmd|y\"":                   "a,\"x;'=1+1\",\"x;'+cmd|y\"",
		"\"a\" b,c\n=1,d":                             "\"a\" b,c\n'=1,d",
		"\x93\x8c\x8b\x9e,=1":                         "\x93\x8c\x8b\x9e,'=1",
		"\xff\xfe=\x001\x00":                          "'=1",
		"-5,+3.25,-,-12 %,1-2,a=b,\"-1,5\"":           "",
		"\"Hi,@ops\",\"one, two\n- three\",\"\",\r\n": "",
	} {
		require.Equal(t, cmp.Or(changed, written), string(withoutFormulas([]byte(written))), written)
	}
}
