//go:build unix

package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/covary-go/covary/internal/cli"
)

func TestEveryCommandHasACase(t *testing.T) {
	root, timed := cli.NewRoot(), map[*cobra.Command]bool{}
	for _, c := range allCases() {
		if c.call != nil || c.name == "help" {
			continue
		}
		cmd, rest, err := root.Find(strings.Fields(strings.ReplaceAll(c.args, "#", "10")))
		if err == nil {
			err = cmd.ParseFlags(rest)
		}
		if err != nil {
			t.Errorf("%s: %v", c.name, err)
		}
		timed[cmd] = true
	}
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		if !cmd.HasSubCommands() && !timed[cmd] {
			t.Errorf("%s has no case", cmd.CommandPath())
		}
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit(root)
}

// A public function that takes a context is one that can run for long.
func TestEveryLongCallHasACase(t *testing.T) {
	timed := map[string]bool{}
	// These are parts of calls or commands that have cases.
	for _, part := range []string{
		"motion.CheckClasses", "track.Set.All", "track.Tidier.TidyAll", "spdfile.Read",
		"session.Open", "session.Session.Start", "session.Session.RunBacktest", "session.Inspect", "session.ReadEdges", "session.ReadWeights",
	} {
		timed[part] = true
	}
	for _, c := range libraryCases() {
		timed[c.name] = true
	}
	found := 0
	for _, dir := range []string{"motion", "panel", "report", "series", "series/monitor", "series/session", "spd", "spd/spdfile", "table", "track", "track/spool"} {
		for _, path := range must(filepath.Glob(filepath.Join("..", dir, "*.go"))) {
			file := must(parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution))
			for _, declaration := range file.Decls {
				f, ok := declaration.(*ast.FuncDecl)
				if !ok || !f.Name.IsExported() || f.Type.Params.NumFields() == 0 || types.ExprString(f.Type.Params.List[0].Type) != "context.Context" {
					continue
				}
				name := f.Name.Name
				if f.Recv != nil {
					name = strings.TrimPrefix(types.ExprString(f.Recv.List[0].Type), "*") + "." + name
				}
				found++
				if ast.IsExported(name) && !timed[file.Name.Name+"."+name] {
					t.Errorf("%s.%s has no case", file.Name.Name, name)
				}
			}
		}
	}
	if found == 0 {
		t.Error("found no functions")
	}
}
