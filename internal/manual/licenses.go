package main

import (
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var licenseName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)|\.license$`)

// writeLicenses joins the licences of all that the programs link or embed, on any system.
func writeLicenses(w io.Writer) error {
	// Each line is a name and a folder to look in.
	const format = `{{if .Standard}}Go	{{context.GOROOT}}
{{else if not .Module.Main}}{{.Module.Path}}	{{.Module.Dir}}
{{else if eq .Name "report"}}the reports	{{.Dir}}/assets/third_party
{{end}}`
	folders := map[string]string{}
	for _, system := range []string{"linux", "darwin", "windows"} {
		list := exec.Command("go", "list", "-deps", "-f", format, "github.com/covary-go/covary/cmd/...")
		list.Env, list.Stderr = append(os.Environ(), "GOOS="+system), os.Stderr
		lines, err := list.Output()
		if err != nil {
			return err
		}
		for line := range strings.Lines(string(lines)) {
			name, folder, _ := strings.Cut(strings.TrimSpace(line), "\t")
			folders[name] = folder
		}
	}
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		if err := copyLicenses(w, name, folders[name]); err != nil {
			return err
		}
	}
	return nil
}

func copyLicenses(w io.Writer, name, folder string) error {
	files, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	files = slices.DeleteFunc(files, func(f os.DirEntry) bool { return f.IsDir() || !licenseName.MatchString(f.Name()) })
	if len(files) == 0 {
		_, err := fmt.Fprintf(w, "==== %s: its module holds no licence file ====\n\n", name)
		return err
	}
	for _, file := range files {
		text, err := os.ReadFile(filepath.Join(folder, file.Name()))
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(w, "==== %s: %s ====\n\n%s\n", name, file.Name(), text); err != nil {
			return err
		}
	}
	return nil
}
