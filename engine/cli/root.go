package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/engine/project"
	"sluice.example/sluice/rules/wording"
)

// An app is one use of the command: the flags that commands share, and its outputs.
// A command need not check its writes to stdout, since a failed one makes it incomplete when it ends.
type app struct {
	// dir is the working folder.
	dir string
	// options hold what the user's flags and environment grant.
	options        project.Options
	format         string
	verbose        bool
	stdout, stderr *terminal.Printer
}

// A runner is the body of a command.
type runner = func(cmd *cobra.Command, args []string) error

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "sluice",
		Short: "Hold a local model to your rules, or check documents against them",
		Example: "  sluice write \"Summarise it\" a.pdf  # one job, with no configuration\n" +
			"  sluice init && sluice check      # rules for the Markdown here\n" +
			"  sluice init docs && sluice run   # a model writes a guide from notes\n" +
			"  sluice doctor                    # is everything in place?",
		Version:       version(),
		SilenceErrors: true, SilenceUsage: true,
		PersistentPreRunE: a.settle,
	}
	root.PersistentFlags().StringVarP(&a.dir, "directory", "C", ".", "run as if started in `DIR`")
	root.PersistentFlags().StringArrayVar(&a.options.Sets, "set", nil, "override one setting, as `KEY=VALUE` (repeatable)")
	root.PersistentFlags().StringVar(&a.options.File, "config", "", "read this `FILE` in place of sluice.toml")
	root.PersistentFlags().BoolVar(&a.verbose, "verbose", false, "show what modules write to their standard error")
	root.SetFlagErrorFunc(explainFlag)
	root.AddCommand(
		a.writeCommand(), a.runCommand(), a.statusCommand(), a.reportCommand(),
		a.approveCommand(), a.rejectCommand(), a.restoreCommand(), a.mcpCommand(),
		a.checkCommand(), a.fixCommand(), a.baselineCommand(), a.lspCommand(),
		a.rulesCommand(), a.factsCommand(), a.testCommand(), a.importCommand(), a.modCommand(),
		a.initCommand(), a.doctorCommand(), a.validateCommand(), a.configCommand(),
		&cobra.Command{Use: "version", Short: "Print the version", Args: cobra.NoArgs, Run: func(*cobra.Command, []string) {
			a.stdout.Linef("sluice %s", version())
		}},
	)
	return root
}

func showHelp(cmd *cobra.Command, _ []string) error { return cmd.Help() }

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func explainFlag(cmd *cobra.Command, err error) error {
	var known []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { known = append(known, "--"+flag.Name) })
	if name, ok := strings.CutPrefix(err.Error(), "unknown flag: "); ok {
		if near, ok := wording.Nearest(name, known); ok {
			return fmt.Errorf("%w; did you mean %s?", err, near)
		}
	}
	return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
}

// settle completes the app from the parsed flags and the environment.
func (a *app) settle(cmd *cobra.Command, _ []string) error {
	if info, err := os.Stat(a.dir); err != nil || !info.IsDir() {
		return fmt.Errorf("-C %s: there is no such folder", a.dir)
	}
	dir, err := filepath.Abs(a.dir)
	if err == nil {
		a.dir, err = filepath.EvalSymlinks(dir)
	}
	if flag := cmd.Flag("format"); flag != nil {
		a.format = flag.Value.String()
	}
	a.settleOptions()
	return err
}

// path resolves an argument against -C.
func (a *app) path(arg string) string {
	if filepath.IsAbs(arg) {
		return filepath.Clean(arg)
	}
	return filepath.Join(a.dir, arg)
}
