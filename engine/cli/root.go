package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"sluice.example/sluice/rules/wording"
)

// globals are the flags of every command.
type globals struct {
	dir, file string
	sets      []string
	// stdin is set by a command that may run a stage which reads it.
	stdin io.Reader

	allowRemote, allowCommands, verbose bool
}

func (g *globals) addPermissionFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&g.allowRemote, "allow-remote", false,
		"let text leave this machine, for a cloud model or a host that the project names")
	cmd.Flags().BoolVar(&g.allowCommands, "allow-commands", false, "let the project's rules and tools run programs, with no sandbox")
}

func newRootCommand() *cobra.Command {
	g := &globals{}
	root := &cobra.Command{
		Use:   "sluice",
		Short: "Hold a local model to your rules, or check documents against them",
		Example: "  sluice write \"Summarise it\" a.pdf  # one job, with no configuration\n" +
			"  sluice init && sluice check      # rules for the Markdown here\n" +
			"  sluice init docs && sluice run   # a model writes a guide from notes\n" +
			"  sluice doctor                    # is everything in place?",
		Version:       version(),
		SilenceErrors: true, SilenceUsage: true,
		PersistentPreRunE: func(*cobra.Command, []string) error { return g.settleDir() },
	}
	root.PersistentFlags().StringVarP(&g.dir, "directory", "C", ".", "run as if started in `DIR`")
	root.PersistentFlags().StringArrayVar(&g.sets, "set", nil, "override one setting, as `KEY=VALUE` (repeatable)")
	root.PersistentFlags().StringVar(&g.file, "config", "", "read this `FILE` in place of sluice.toml")
	root.PersistentFlags().BoolVar(&g.verbose, "verbose", false, "show what modules write to their standard error")
	root.SetFlagErrorFunc(explainFlag)
	root.AddCommand(
		newWriteCommand(g), newRunCommand(g), newStatusCommand(g), newReportCommand(g),
		newApproveCommand(g), newRejectCommand(g), newRestoreCommand(g), newMCPCommand(g),
		newCheckCommand(g), newFixCommand(g), newBaselineCommand(g), newLSPCommand(g),
		newRulesCommand(g), newFactsCommand(g), newTestCommand(g), newImportCommand(g), newModCommand(g),
		newInitCommand(g), newDoctorCommand(g), newValidateCommand(g), newConfigCommand(g),
		&cobra.Command{Use: "version", Short: "Print the version", Args: cobra.NoArgs, Run: func(cmd *cobra.Command, _ []string) {
			fmt.Fprintln(cmd.OutOrStdout(), "sluice", version())
		}},
	)
	return root
}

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

func (g *globals) settleDir() error {
	if info, err := os.Stat(g.dir); err != nil || !info.IsDir() {
		return fmt.Errorf("-C %s: there is no such folder", g.dir)
	}
	dir, err := filepath.Abs(g.dir)
	if err == nil {
		g.dir, err = filepath.EvalSymlinks(dir)
	}
	return err
}

// path resolves an argument against -C.
func (g *globals) path(arg string) string {
	if filepath.IsAbs(arg) {
		return filepath.Clean(arg)
	}
	return filepath.Join(g.dir, arg)
}

// A format is the value of --format.
type format string

const jsonFormat format = "json"

type formatFlag struct {
	value   *format
	choices []string
}

// addFormatFlag offers text and json, unless it is given other choices. The first is the default.
func addFormatFlag(cmd *cobra.Command, choices ...string) *format {
	if len(choices) == 0 {
		choices = []string{"text", "json"}
	}
	flag := formatFlag{new(format(choices[0])), choices}
	cmd.Flags().Var(flag, "format", "one of "+strings.Join(choices, ", "))
	// It fails only if the flag is missing.
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
	return flag.value
}

func (f formatFlag) String() string { return string(*f.value) }
func (formatFlag) Type() string     { return "FORMAT" }

func (f formatFlag) Set(value string) error {
	*f.value = format(strings.ToLower(value))
	if !slices.Contains(f.choices, f.String()) {
		return fmt.Errorf("%s", wording.DidYouMean(value, f.choices))
	}
	return nil
}

// writeJSON writes one line.
func writeJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(inertJSON{out})
	encoder.SetEscapeHTML(false)
	return unwritten(encoder.Encode(value))
}

// inertJSON escapes what a CI runner would take for a command. In JSON that can stand only inside a string.
type inertJSON struct{ io.Writer }

func (w inertJSON) Write(data []byte) (int, error) {
	escaped := data
	for _, command := range []string{"[", "vso["} {
		if bytes.Contains(escaped, []byte("##"+command)) {
			escaped = bytes.ReplaceAll(escaped, []byte("##"+command), []byte(`#\u0023`+command))
		}
	}
	_, err := w.Writer.Write(escaped)
	return len(data), err
}

func unwritten(err error) error {
	if err != nil {
		return incomplete{fmt.Errorf("cannot write the results: %w", err)}
	}
	return nil
}
