package main

import (
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"

	"github.com/covary-go/covary/internal/atomicfile"
)

// writeShare writes what a release holds beside the programs and the docs.
func writeShare(folder, version string) error {
	files := map[string]func(io.Writer) error{"THIRD_PARTY_LICENSES": writeLicenses}
	for _, root := range programs() {
		name := root.Name()
		files["completions/bash/"+name] = func(w io.Writer) error { return root.GenBashCompletionV2(w, true) }
		files["completions/zsh/_"+name] = root.GenZshCompletion
		files["completions/fish/"+name+".fish"] = func(w io.Writer) error { return root.GenFishCompletion(w, true) }
		files["completions/powershell/"+name+".ps1"] = root.GenPowerShellCompletionWithDesc
		for _, cmd := range commands(root) {
			page := "man/" + strings.ReplaceAll(cmd.CommandPath(), " ", "-") + ".1.gz"
			files[page] = func(w io.Writer) error { return writeManPage(w, cmd, version) }
		}
	}
	for name, fill := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := atomicfile.Write(path, fill); err != nil {
			return err
		}
	}
	return nil
}

func writeManPage(w io.Writer, cmd *cobra.Command, version string) error {
	cmd.DisableAutoGenTag = true
	// Cobra writes a man page through Markdown, which would take a < for the start of a tag.
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) { f.Usage = escapeMarkdown(f.Usage) })
	packed := gzip.NewWriter(w)
	err := doc.GenMan(cmd, &doc.GenManHeader{Section: "1", Source: "covary " + version, Manual: "Covary"}, packed)
	return errors.Join(err, packed.Close())
}
