package agent

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTextInACellStaysText(t *testing.T) {
	for written, want := range map[string]string{
		"a,=1+1,@SUM(A1),+49 30 1234,-2+3":           "a,'=1+1,'@SUM(A1),'+49 30 1234,'-2+3\n",
		"-5,+3.25,-,-12 %,1-2,a=b":                   "-5,+3.25,-,-12 %,1-2,a=b\n",
		"\" =1\",\"\t=1\",\"=HYPERLINK(\"\"x\"\")\"": "' =1,'\t'=1,\"'=HYPERLINK(\"\"x\"\")\"\n",
		"name;sum\r\nM\xfcller;-1,5\r\nB;=A1":        "\uFEFFname;sum\nMüller;-1,5\nB;'=A1\n",
		"a,b\nx;=1+1,\"one, two\n- three\"":          "a,b\nx;'=1+1,\"one, two\n- three\"\n",
		"a\tb\n=1\t\"unclosed":                       "a\tb\n'=1\tunclosed\n",
	} {
		require.Equal(t, want, string(withoutFormulas([]byte(written))), written)
	}
}
