package cli

import (
	"encoding"

	"github.com/spf13/cobra"
)

// textValue is a setting that names itself, such as an enum.Names type.
type textValue interface {
	encoding.TextMarshaler
	encoding.TextUnmarshaler
}

// choiceFlag binds a flag to a setting whose current value is the default. Put the choices in
// backquotes in usage, as "`a|b`", and the help shows them as the flag's argument.
func choiceFlag(cmd *cobra.Command, value textValue, name, usage string) {
	cmd.Flags().TextVar(value, name, value, usage)
}

func seedFlag(cmd *cobra.Command, seed *uint64) {
	cmd.Flags().Uint64Var(seed, "seed", 0, "seed of the random draws")
}

func threadsFlag(cmd *cobra.Command, threads *int) {
	cmd.Flags().IntVar(threads, "threads", 0, "threads to use (default: every core); results do not depend on it")
}
