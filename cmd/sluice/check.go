package main

import (
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/project"
	"sluice.example/sluice/engine/report"
	"sluice.example/sluice/rules"
)

type checkOptions struct {
	format    *format
	lines     []string
	stdinName string
	since     string // Since is the revision that --changed names.
	watching  bool
}

func newCheckCommand(g *globals) *cobra.Command {
	var o checkOptions
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Run rules over files and folders",
		Long: "Run the [rules] of sluice.toml over files and folders; - is standard input.\n" +
			"With no configuration and no -e, run the built-in rules that need no arguments.",
		Example: "  sluice check docs\n  sluice check -e 'words in 500..2000' -e 'has_sections(\"Usage\")' README.md\n  sluice check -e no-broken-links --watch\n  sluice check --changed=origin/main --format github",
		RunE: func(cmd *cobra.Command, args []string) error {
			if o.watching {
				return o.watch(cmd, g, args)
			}
			in, err := g.openPaths(cmd.Context(), args, cmd.InOrStdin(), o.stdinName)
			if err != nil {
				return err
			}
			defer in.Close()
			return o.run(cmd, in)
		},
	}
	o.addFlags(cmd, g)
	addStdinFlag(cmd, &o.stdinName)
	cmd.Flags().BoolVar(&o.watching, "watch", false, "check again whenever a file changes")
	return cmd
}

func (o *checkOptions) addFlags(cmd *cobra.Command, g *globals) {
	o.format = addFormatFlag(cmd, append([]string{"text", "json"}, sharedFormats...)...)
	cmd.Flags().StringVar(&o.since, "changed", "", "only the files that git says have changed, or with --changed=`REVISION` those since it")
	cmd.Flags().Lookup("changed").NoOptDefVal = "HEAD"
	cmd.Flags().StringArrayVarP(&o.lines, "expr", "e", nil, "run this `RULE`, an expression or a name, in place of the configured ones (repeatable)")
	g.addPermissionFlags(cmd)
}

func addStdinFlag(cmd *cobra.Command, name *string) {
	cmd.Flags().StringVar(name, "stdin-name", "stdin.md", "read - as the file at this `PATH`, which sets its format and where its links start")
}

// collectRarely trades memory for time: a check keeps little, so the default would collect every few files.
func collectRarely() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(100)
		ballast = make([]byte, 16<<20)
	}
}

// ballast is never touched, so it raises the collector's threshold and takes no memory.
var ballast []byte //nolint:unused // It is used only for its size.

func (o *checkOptions) of(in *input) project.CheckOptions {
	return project.CheckOptions{Paths: in.paths, Rules: o.lines, Since: o.since, Overlay: in.overlay, Watch: o.watching}
}

func (o *checkOptions) run(cmd *cobra.Command, in *input) error {
	collectRarely()
	results, err := in.Check(cmd.Context(), o.of(in))
	if err != nil {
		return err
	}
	verdict := rules.Verdict(results)
	switch *o.format {
	case jsonFormat:
		err = writeJSON(cmd.OutOrStdout(), struct {
			Verdict rules.Status   `json:"verdict"`
			Results []rules.Result `json:"results"`
		}{verdict, results})
	case "text":
		printer := newPrinter(cmd.OutOrStdout(), in.tree())
		printer.Results(results)
		printer.Summary(results)
		err = unwritten(printer.Flush())
	default:
		err = writeAs(cmd.OutOrStdout(), in.Project, *o.format, report.OfCheck(results), in.tree())
	}
	if err != nil {
		return err
	}
	return exitFor(verdict)
}
