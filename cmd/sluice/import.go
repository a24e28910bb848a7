package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"sluice.example/sluice/cmd/sluice/internal/terminal"
	"sluice.example/sluice/cmd/sluice/internal/vale"
	"sluice.example/sluice/engine/config"
	"sluice.example/sluice/wasmhost/store"
)

func newImportCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "import", Short: "Turn another tool's rules into a pack", Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(newImportValeCommand(g))
	return cmd
}

func newImportValeCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "vale STYLE_FOLDER",
		Short:   "Turn a Vale style into a pack",
		Long:    "Write a pack named after the folder, with a rule named after each of its files. Each rule that cannot be carried over is named, here and in the pack.",
		Example: "  sluice import vale styles/Google -o packs/google.toml",
		Args:    cobra.ExactArgs(1),
	}
	output := cmd.Flags().StringP("output", "o", "", "write the pack to `FILE`, and not to standard output")
	force := cmd.Flags().Bool("force", false, "replace FILE if it is there")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		style, err := vale.Import(os.DirFS(g.path(args[0])), aliasFor(filepath.Base(g.path(args[0]))))
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		pack := style.TOML()
		for _, note := range style.Notes() {
			fmt.Fprintln(cmd.ErrOrStderr(), "sluice:", terminal.Line(note))
		}
		if _, err := config.ParsePack("the pack", pack); err != nil {
			return err
		} else if style.Carried() == 0 {
			return fmt.Errorf("%s has no rule that Sluice can run", args[0])
		} else if *output == "" {
			_, err := cmd.OutOrStdout().Write(pack)
			return unwritten(err)
		}
		if old, err := os.ReadFile(g.path(*output)); err == nil && len(old) > 0 && !bytes.Equal(old, pack) && !*force {
			return fmt.Errorf("%s is there already, and may hold your edits; choose another name, or pass --force", *output)
		}
		if err := cmp.Or(os.MkdirAll(filepath.Dir(g.path(*output)), 0o777), store.WriteFile(g.path(*output), pack)); err != nil {
			return incomplete{err}
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s with %d of %s. Add it with `sluice mod add %[1]s`\n", terminal.Line(*output), style.Carried(), terminal.Count(len(style.Rules), "rule"))
		return nil
	}
	return cmd
}
