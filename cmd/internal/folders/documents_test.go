package folders

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"azubi/skills/sources"
)

func TestADocumentIsReadOrNamedAsUnreadable(t *testing.T) {
	want := map[string]error{
		"a.rst": nil, "b.adoc": nil, "c.xlsm": nil,
		"d.doc": sources.ErrNoDocument, "e.docm": sources.ErrNoDocument, "f.eml": sources.ErrNoDocument, "g.MSG": sources.ErrNoDocument,
	}
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	for name := range want {
		require.NoError(t, os.WriteFile(filepath.Join(root, name), []byte("x"), 0o600))
	}
	require.NoError(t, os.WriteFile(filepath.Join(root, "site.css"), []byte("x"), 0o600))

	found, got := (&Source{root: root}).Documents(), map[string]error{}
	for _, document := range found.Documents {
		_, got[document.Name] = document.Read()
	}
	require.Equal(t, want, got)
	require.Equal(t, 1, found.Others)
}
