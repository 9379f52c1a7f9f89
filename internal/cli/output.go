package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/covary-go/covary/internal/atomicfile"
	"github.com/covary-go/covary/table"
)

// tableOutput is where a command's table goes: standard output, or the file that -o names.
type tableOutput struct {
	path string
	// live sends each row to standard output as soon as it ends.
	live bool
}

// addFlags adds -o. An extension that names no format is refused before any work is done.
func (o *tableOutput) addFlags(cmd *cobra.Command) {
	// Some commands have an --output of their own, which chooses columns.
	cmd.Flags().VarP(o, "out", "o", "write to `FILE` (.csv, .tsv, .jsonl, .json, .parquet, .geojson; may end in .gz or .zst)")
}

func (o *tableOutput) String() string { return o.path }

func (o *tableOutput) Type() string { return "file" }

func (o *tableOutput) Set(path string) error {
	o.path = path
	_, err := table.OptionsFor(path)
	return err
}

// write gives fill a table with these columns, and finishes it. A file is replaced only if fill
// succeeds.
func (o *tableOutput) write(cmd *cobra.Command, columns []table.Column, fill func(*table.Writer) error) error {
	options, err := table.OptionsFor(o.path)
	if err != nil {
		return usageError{err}
	}
	options.Live = o.live && isStandardStream(o.path)
	options.Threads, _ = cmd.Flags().GetInt("threads") // every core, for a command without the flag
	return writeOutput(cmd, o.path, func(out io.Writer) error {
		w, err := table.NewWriter(out, columns, options)
		if err != nil {
			return err
		}
		if err := fill(w); err != nil {
			return err
		}
		return w.Close()
	})
}

func isStandardStream(path string) bool { return path == "" || path == "-" }

// protectInputs refuses an -o that would replace one of the command's inputs. Only the model that
// motion update carries on from may be replaced.
func protectInputs(cmd *cobra.Command, args []string) error {
	flag := cmd.Flags().Lookup("out")
	if flag == nil {
		return nil
	}
	out, err := os.Stat(flag.Value.String())
	if err != nil || !out.Mode().IsRegular() {
		return nil //nolint:nilerr // there is nothing to lose
	}
	inputs := slices.Clone(args)
	if cmd.Name() == "update" && len(inputs) > 0 {
		inputs = inputs[1:]
	}
	for _, name := range []string{"weights", "graph"} {
		if flag := cmd.Flags().Lookup(name); flag != nil {
			inputs = append(inputs, flag.Value.String())
		}
	}
	for _, path := range inputs {
		if in, err := os.Stat(path); err == nil && os.SameFile(in, out) {
			return fmt.Errorf("-o would replace the input %s: name another file", path)
		}
	}
	return nil
}

// writeOutput gives fill standard output, or a file that is written whole or not at all.
func writeOutput(cmd *cobra.Command, path string, fill func(io.Writer) error) error {
	if isStandardStream(path) {
		return fill(cmd.OutOrStdout())
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		if err := fill(w); err != nil {
			return err
		}
		return cmd.Context().Err()
	})
}

// printJSON writes a value to standard output, indented for people to read.
func printJSON[T any](cmd *cobra.Command, value T) error {
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
