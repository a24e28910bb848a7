package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/project"
	"sluice.example/sluice/rules/wording"
)

// flagValues has the flags of every command. Only one command runs, so those of one name and meaning share a field.
type flagValues struct {
	// dir is the working folder, and options hold what the user's flags and environment grant.
	dir     string
	options project.Options
	verbose bool

	format, output string

	// These are for check, fix, baseline and facts.
	checking          project.FixOptions
	stdinName         string
	maxWarnings       int
	statistics, prune bool

	// These are for run, approve, reject and write.
	running               project.RunOptions
	job                   project.OneOff
	shard, message, model string
	strict, dryRun, save  bool

	// These are for mod, import, doctor and config. The public key is nil unless it is given.
	publicKey          *string
	privateKey, lang   string
	force, try, schema bool
}

func (a *app) permissionFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.options.AllowRemote, "allow-remote", false,
		"let text leave this machine, for a cloud model or a host that the project names")
	cmd.Flags().BoolVar(&a.options.AllowCommands, "allow-commands", false, "let the project's rules and tools run programs, with no sandbox")
}

func (a *app) checkFlags(cmd *cobra.Command) {
	formats(append([]string{"text", "json"}, sharedFormats...)...)(cmd)
	flags, c := cmd.Flags(), &a.checking
	flags.StringVar(&c.Since, "changed", "",
		"only the findings in files that have changed, and any other that is new; with --changed=`REVISION`, since that")
	flags.Lookup("changed").NoOptDefVal = "HEAD"
	flags.StringArrayVarP(&c.Rules, "expr", "e", nil, "run this `RULE`, an expression or a name, in place of the configured ones (repeatable)")
	flags.BoolVar(&c.ChangedLines, "changed-lines", false, "like --changed, by lines")
	flags.StringVar((*string)(&c.MinSeverity), "min-severity", "", "leave out the findings below `LEVEL`: info, warning or error")
	flags.BoolVar(&c.NoBaseline, "no-baseline", false, "report the findings that sluice.baseline hides too")
	flags.BoolVar(&c.NoCache, "no-cache", false, "use no saved results, and save none")
	flags.BoolVar(&a.statistics, "statistics", false, "count the findings of each rule, and do not list them")
	flags.IntVar(&a.maxWarnings, "max-warnings", -1, "exit with 1 if there are more than `N` warnings")
}

func (a *app) stdinFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.stdinName, "stdin-name", a.stdinName,
		"read - as the file at this `PATH`, which sets its format and where its links start")
}

func (a *app) messageFlag(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&a.message, "message", "m", "", "say why, in this `TEXT`")
}

func (a *app) keyFlag(cmd *cobra.Command) {
	cmd.Flags().Func("key", "accept only what this SSH public key has signed, now and later: a `FILE`, or the key itself",
		func(key string) error {
			a.publicKey = &key
			return nil
		})
}

var textOrJSON = formats("text", "json")

// formats returns what gives a command the flag --format. The first choice is the default.
func formats(choices ...string) func(*cobra.Command) {
	return func(cmd *cobra.Command) {
		cmd.Flags().Var(&formatFlag{choices[0], choices}, "format", "one of "+strings.Join(choices, ", "))
		// It fails only if the flag is missing.
		_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
	}
}

type formatFlag struct {
	value   string
	choices []string
}

func (f *formatFlag) String() string { return f.value }
func (*formatFlag) Type() string     { return "FORMAT" }

func (f *formatFlag) Set(value string) error {
	if f.value = strings.ToLower(value); !slices.Contains(f.choices, f.value) {
		return errors.New(wording.DidYouMean(value, f.choices))
	}
	return nil
}
