// Package api holds the exported Go API to its snapshot.
package api

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const snapshot = "api.txt"

var add = flag.Bool("add", false, "add new names to the snapshot")

func TestTheAPIIsItsSnapshot(t *testing.T) {
	data, err := os.ReadFile(snapshot)
	require.NoError(t, err)
	promised, now := slices.Collect(strings.Lines(string(data))), exported(t)
	require.Empty(t, without(promised, now), "programs that were written against a release rely on these")
	if *add {
		require.NoError(t, os.WriteFile(snapshot, []byte(strings.Join(now, "")), 0o600))
		return
	}
	require.Empty(t, without(now, promised), "these would have to work for good; if they are needed, run `go test ./cmd/internal/api -add`")
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}

// exported has a line for each name, field and method. An interface is one line, since it can't gain a method.
func exported(t *testing.T) (lines []string) {
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-tags", "goolm", "-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}", "azubi/cmd/azubi").Output()
	require.NoError(t, err)
	files := map[string]string{}
	for line := range strings.Lines(string(listed)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		files[path] = file
	}
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(files[path]) })
	for path := range files {
		if !strings.HasPrefix(path, "azubi/") || strings.HasPrefix(path, "azubi/cmd/") || strings.Contains(path, "/internal/") {
			continue
		}
		pkg, err := packages.Import(path)
		require.NoError(t, err)
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				for _, line := range describe(object) {
					lines = append(lines, path+": "+line+"\n")
				}
			}
		}
	}
	slices.Sort(lines)
	return lines
}

func describe(object types.Object) (lines []string) {
	own := types.RelativeTo(object.Pkg())
	named, isNamed := object.Type().(*types.Named)
	switch object := object.(type) {
	case *types.Const:
		return []string{types.ObjectString(object, own) + " = " + object.Val().ExactString()}
	case *types.Func:
		return []string{"func " + object.Name() + signature(object, own)}
	case *types.Var:
		return []string{types.ObjectString(object, own)}
	}
	fields, isStruct := object.Type().Underlying().(*types.Struct)
	if lines = []string{types.ObjectString(object, own)}; isStruct {
		lines[0] = "type " + object.Name() + " struct"
		for i := range fields.NumFields() {
			if field := fields.Field(i); field.Exported() {
				lines = append(lines, strings.TrimSpace(fmt.Sprintf("field %s.%s %s %s", object.Name(), field.Name(), types.TypeString(field.Type(), own), fields.Tag(i))))
			}
		}
	}
	if isNamed {
		for method := range named.Methods() {
			if method.Exported() {
				lines = append(lines, fmt.Sprintf("method (%s) %s%s", types.TypeString(method.Signature().Recv().Type(), own), method.Name(), signature(method, own)))
			}
		}
	}
	return lines
}

// signature leaves out the parameters' names, on which no caller can rely.
func signature(function *types.Func, own types.Qualifier) string {
	list := func(tuple *types.Tuple) string {
		var all []string
		for variable := range tuple.Variables() {
			all = append(all, types.TypeString(variable.Type(), own))
		}
		return strings.Join(all, ", ")
	}
	s := function.Signature()
	parameters := list(s.Params())
	if s.Variadic() {
		parameters += "..."
	}
	return fmt.Sprintf("(%s) (%s)", parameters, list(s.Results()))
}
