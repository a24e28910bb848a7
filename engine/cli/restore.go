package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/engine/internal/workspace"
)

func newRestoreCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:   "restore [PATH [DIGEST]]",
		Short: "Put back a file that a model replaced",
		Long: "With no arguments, list every kept version. With a path, put back the last version that no model wrote,\n" +
			"or else the one before the present. The start of a digest chooses another. What is replaced is kept too.",
		Example: "  sluice restore\n  sluice restore docs/guide.md\n  sluice restore docs/guide.md 3fa9c1",
		Args:    cobra.MaximumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := g.openPaths(cmd.Context(), args[:min(len(args), 1)], strings.NewReader(""), "-") // It finds the workspace as fix does.
			if err != nil {
				return err
			}
			defer p.Close()
			w, err := workspace.Open(p.Config().Dir)
			if err != nil {
				return err
			}
			defer w.Close()
			j, err := openJournal(w)
			if err != nil {
				return err
			}
			defer j.Close()
			versions := j.Versions()
			if len(versions) == 0 {
				return errors.New("no model has replaced a file here, so nothing is kept")
			} else if len(args) == 0 {
				for _, v := range versions {
					fmt.Fprintf(cmd.OutOrStdout(), "%s  %.12s  replaced %s  %s\n", terminal.Line(v.Path), terminal.Line(v.SHA256), v.Replaced.Local().Format(time.DateTime),
						map[bool]string{true: "(a model's draft)", false: "(yours)"}[v.Drafted])
				}
				return nil
			}
			name, err := w.Resolve(p.paths[0])
			if err != nil {
				return err
			}
			return restore(cmd, j, versions, name, append(args, "")[1])
		},
	}
}

func restore(cmd *cobra.Command, j *journal.Journal, versions []journal.Version, name, digest string) error {
	versions = slices.DeleteFunc(versions, func(v journal.Version) bool { return v.Path != name || !strings.HasPrefix(v.SHA256, digest) })
	if len(versions) == 0 {
		return fmt.Errorf("no such version of %s is kept; `sluice restore` lists those that are", name)
	}
	slices.Reverse(versions)
	chosen := versions[max(0, slices.IndexFunc(versions, func(v journal.Version) bool { return !v.Drafted }))]
	data, err := j.Kept(chosen.SHA256)
	if err == nil {
		err = j.WriteFile("", "", name, data)
	}
	if err != nil {
		return incomplete{err}
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Restored %s to %.12s\n", terminal.Line(name), chosen.SHA256)
	return nil
}
