package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"
)

func (a *app) restoreCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "restore [PATH [DIGEST]]",
		Short: "Put back a file that a model replaced",
		Long: "With no arguments, list every kept version. With a path, put back the last version that no model wrote,\n" +
			"or else the one before the present. The start of a digest chooses another. What is replaced is kept too.",
		Example: "  sluice restore\n  sluice restore docs/guide.md\n  sluice restore docs/guide.md 3fa9c1",
		Args:    cobra.MaximumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			file := append(args, ".")[0]
			if file == "-" { // It is a file, and not standard input.
				file = "./-"
			}
			return a.withPaths(cmd.Context(), []string{file}, "", func(_ context.Context, in *input) error {
				if len(args) == 0 {
					return a.listVersions(in)
				}
				v, err := in.Restore(in.paths[0], append(args, "")[1])
				if err == nil {
					a.stdout.Linef("Restored %s to %.12s", v.Path, v.SHA256)
				}
				return err
			})
		},
	}
}

func (a *app) listVersions(in *input) error {
	versions, err := in.Versions()
	for _, v := range versions {
		whose := "yours"
		if v.Drafted {
			whose = "a model's draft"
		}
		a.stdout.Linef("%s  %.12s  replaced %s  (%s)", v.Path, v.SHA256, v.Replaced.Local().Format(time.DateTime), whose)
	}
	return err
}
