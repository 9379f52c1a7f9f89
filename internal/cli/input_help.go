package cli

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const inputAnnotation = "input"

func init() {
	cobra.AddTemplateFunc("flagsInSections", flagsInSections)
}

// markAsInput moves flags to a section of their own in the help, below those of the command's job.
func markAsInput(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		_ = cmd.Flags().SetAnnotation(name, inputAnnotation, nil) // fails only for an unknown flag
	}
	cmd.SetUsageTemplate(strings.Replace(cmd.UsageTemplate(), ".LocalFlags.FlagUsages", "flagsInSections .LocalFlags", 1))
}

func flagsInSections(flags *pflag.FlagSet) string {
	var own, input pflag.FlagSet
	own.SortFlags, input.SortFlags = true, true
	flags.VisitAll(func(flag *pflag.Flag) {
		if _, ok := flag.Annotations[inputAnnotation]; ok {
			input.AddFlag(flag)
		} else {
			own.AddFlag(flag)
		}
	})
	return own.FlagUsages() + "\nReading the input (seldom needed):\n" + input.FlagUsages()
}
