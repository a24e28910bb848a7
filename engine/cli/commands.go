package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"sluice.example/sluice/engine/internal/modules"
	"sluice.example/sluice/engine/internal/starter"
	"sluice.example/sluice/rules/wording"
)

// A handler does the work of a command.
type handler func(ctx context.Context, args []string) error

// add puts a command under its parent, with any groups of flags that it shares with others. It returns the flags, to add its own.
func add(parent *cobra.Command, run handler, cmd *cobra.Command, groups ...func(*cobra.Command)) *pflag.FlagSet {
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return run(cmd.Context(), args) }
	for _, group := range groups {
		group(cmd)
	}
	parent.AddCommand(cmd)
	return cmd.Flags()
}

// addParent adds a command that only holds others, and alone prints its help.
func addParent(root, cmd *cobra.Command) *cobra.Command {
	cmd.Args = cobra.NoArgs
	add(root, func(context.Context, []string) error { return cmd.Help() }, cmd)
	return cmd
}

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
	flags := root.PersistentFlags()
	flags.StringVarP(&a.dir, "directory", "C", ".", "run as if started in `DIR`")
	flags.StringArrayVar(&a.options.Sets, "set", nil, "override one setting, as `KEY=VALUE` (repeatable)")
	flags.StringVar(&a.options.File, "config", "", "read this `FILE` in place of sluice.toml")
	flags.BoolVar(&a.verbose, "verbose", false, "show what modules write to their standard error")
	root.SetFlagErrorFunc(explainFlag)
	a.addWritingCommands(root)
	a.addCheckingCommands(root)
	a.addSetupCommands(root)
	a.addModCommands(root)
	return root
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

func (a *app) addWritingCommands(root *cobra.Command) {
	flags := add(root, a.write, &cobra.Command{
		Use:   "write TASK [FILE...]",
		Short: "Have the model write one document, with no sluice.toml",
		Long: "Have the model write one document from some files, or from standard input, and hold it to some rules. " +
			"Only the document goes to standard output, and nothing is left in the folder.",
		Example: "  git log v1.. | sluice write \"Write release notes\" -e 'words <= 200' -e 'plain-english/*'\n" +
			"  sluice write \"Extract the invoice\" invoice.pdf --schema invoice.schema.json -o invoice.json",
		Args: cobra.MinimumNArgs(1),
	}, a.permissionFlags)
	flags.StringArrayVarP(&a.job.Rules, "expr", "e", nil, "hold the document to this `RULE`: a name, an expression or PACK/* (repeatable)")
	flags.StringVarP(&a.output, "output", "o", "", "save the document as `FILE`, if it passes")
	flags.StringVar(&a.job.Schema, "schema", "", "ask for JSON that fits the JSON Schema in `FILE`")
	flags.StringVarP(&a.model, "model", "m", "", "use the model of this `NAME`")
	flags.BoolVar(&a.save, "save", false, "also save the job as a sluice.toml here")

	flags = add(root, a.withProject(a.run), &cobra.Command{
		Use:   "run [FILE]",
		Short: "Drive the model through the stages of sluice.toml",
		Long: "Drive the model through the stages of sluice.toml.\n" +
			"A run resumes the last: it does only what a change or an interruption has left to do.",
		Example: "  sluice run\n  sluice run --dry-run\n" +
			"  sluice -C examples/calculator run --fresh --set model.name=granite3.3:2b --set model.seed=3",
		Args:   cobra.MaximumNArgs(1),
		PreRun: a.configArgument,
	}, textOrJSON, a.permissionFlags)
	flags.BoolVar(&a.strict, "strict", false, "exit 1 also when an observe rule fails")
	flags.BoolVar(&a.running.Fresh, "fresh", false, "set the last run aside, and do every stage again")
	flags.BoolVar(&a.dryRun, "dry-run", false, "print the plan and each first prompt; call no model and write nothing")
	flags.StringArrayVar(&a.running.Skip, "skip", nil, "leave out this `STAGE` (repeatable)")
	flags.IntVar(&a.running.Jobs, "jobs", 1, "work on `N` items of a for_each at once")
	flags.StringVar(&a.shard, "shard", "", "do only share `K/N` of each for_each's items; K counts from 1")

	add(root, a.withProject(a.status), &cobra.Command{
		Use: "status", Short: "Show where each stage stands, and why one is stale",
		Example: "  sluice status\n  sluice status --format json", Args: cobra.NoArgs,
	}, textOrJSON)

	add(root, a.withProject(a.status), &cobra.Command{
		Use: "report", Short: "Print what was read, what was checked, and what could not be",
		Example: "  sluice report\n  sluice report --format html > report.html", Args: cobra.NoArgs,
	}, formats(append(sharedFormats, "json")...))

	add(root, a.decide("approved"), &cobra.Command{
		Use:     "approve STAGE",
		Short:   "Approve a stage's files exactly as they are, and accept their flagged sentences",
		Example: "  sluice approve draft && sluice run",
		Args:    cobra.ExactArgs(1),
	}, a.messageFlag)

	add(root, a.decide("rejected"), &cobra.Command{
		Use:     "reject STAGE -m TEXT",
		Short:   "Have the model revise a finished or waiting stage, keeping your edits",
		Example: "  sluice reject draft -m 'Name the price in the first paragraph' && sluice run",
		Args:    cobra.ExactArgs(1),
	}, a.messageFlag)

	add(root, a.restore, &cobra.Command{
		Use:   "restore [PATH [DIGEST]]",
		Short: "Put back a file that a model replaced",
		Long: "With no arguments, list every kept version. With a path, put back the last version that no model wrote,\n" +
			"or else the one before the present. The start of a digest chooses another. What is replaced is kept too.",
		Example: "  sluice restore\n  sluice restore docs/guide.md\n  sluice restore docs/guide.md 3fa9c1",
		Args:    cobra.MaximumNArgs(2),
	})

	add(root, a.withProject(serveMCP), &cobra.Command{
		Use:   "mcp",
		Short: "Let a coding agent work the stages, over MCP on standard input and output",
		Long: "Serve the stages of sluice.toml to an MCP client, under the same gates, permissions and journal as `sluice run`.\n" +
			"A client's own file tools are outside the write policy; the gates still judge what they write.",
		Example: `  {"mcpServers": {"sluice": {"command": "sluice", "args": ["-C", "path/to/project", "mcp"]}}}`,
		Args:    cobra.NoArgs,
	}, a.permissionFlags)
}

func (a *app) addCheckingCommands(root *cobra.Command) {
	flags := add(root, a.check, &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Run rules over files and folders",
		Long: "Run the [rules] of sluice.toml over files and folders; - is standard input.\n" +
			"With no configuration and no -e, run the built-in rules that need no arguments.",
		Example: "  sluice check docs\n  sluice check -e 'words in 500..2000' -e 'has_sections(\"Usage\")' README.md\n" +
			"  sluice check -e no-broken-links --watch\n  sluice check --changed=origin/main --format github",
	}, a.checkFlags, a.stdinFlag, a.permissionFlags)
	flags.BoolVar(&a.checking.Watch, "watch", false, "check again whenever a file changes")

	flags = add(root, a.fix, &cobra.Command{
		Use:   "fix [PATH...]",
		Short: "Repair what check finds, and change nothing else",
		Long: "Apply each safe replacement that a finding carries, and have the model rewrite each sentence that holds another.\n" +
			"A change stays only if its finding goes and no other appears. `sluice restore` puts an original back.\n" +
			"With -, be a filter for an editor: read standard input, apply what needs no model, and write the text to standard output.",
		Example: "  sluice fix --diff docs\n  sluice fix --no-model\n  sluice fix -e image-alt README.md",
	}, a.checkFlags, a.stdinFlag, a.permissionFlags)
	flags.BoolVar(&a.checking.DryRun, "diff", false, "print a patch, and write nothing")
	flags.BoolVar(&a.checking.NoModel, "no-model", false, "apply only the findings that carry their own replacement")
	flags.BoolVar(&a.checking.Unsafe, "unsafe", false, "also apply the replacements that may change the meaning")

	flags = add(root, a.withPaths(a.baseline), &cobra.Command{
		Use:   "baseline [PATH...]",
		Short: "Accept today's findings, so that check reports only new ones",
		Long: "Record each finding in sluice.baseline, by its file, rule and text. " +
			"`check`, `fix` and the editor then pass over those. No gate of a stage does.\n" +
			"With paths or -e, the entries for other files and rules are kept.",
		Example: "  sluice baseline\n  sluice baseline --prune",
	}, a.permissionFlags)
	flags.BoolVar(&a.prune, "prune", false, "drop the entries that are mended, and add none")
	flags.StringArrayVarP(&a.checking.Rules, "expr", "e", nil, "record only this `RULE`, an expression or a name (repeatable)")

	flags = add(root, a.serveLSP, &cobra.Command{
		Use:   "lsp",
		Short: "Show findings in an editor as you type",
		Long:  "Be a language server on standard input and output. It runs expression and wasm rules, and never a model or a command.",
		Args:  cobra.NoArgs,
	})
	flags.Bool("stdio", true, "accepted for clients that pass it")
	flags.Int("clientProcessId", 0, "accepted for clients that pass it; the server ends when its input does")

	add(root, a.showRules, &cobra.Command{
		Use:     "rules [NAME]",
		Short:   "List rules, facts and functions, or show one rule",
		Example: "  sluice rules\n  sluice rules no-placeholders",
		Args:    cobra.MaximumNArgs(1),
	}, textOrJSON)

	add(root, a.withPaths(a.showFacts), &cobra.Command{
		Use:     "facts PATH...",
		Short:   "Print each document's facts, one JSON object a line",
		Example: "  sluice facts README.md | jq .headings",
		Args:    cobra.MinimumNArgs(1),
	}, a.stdinFlag)

	add(root, a.withProject(a.test), &cobra.Command{
		Use:     "test [RULE...]",
		Short:   "Run each rule's examples",
		Long:    "Run the examples of the named rules, else of the project's, else of the built-in ones.",
		Example: "  sluice test\n  sluice test title",
	}, a.permissionFlags)
}

func (a *app) addSetupCommands(root *cobra.Command) {
	add(root, a.initProject, &cobra.Command{
		Use:   "init [rules|docs|review]",
		Short: "Start a project here; it overwrites nothing",
		Long: "Write a small project that works as it stands:\n\n" +
			"  rules    checks for the Markdown here, with no model (the default)\n" +
			"  docs     a model writes a guide from notes\n" +
			"  review   a post is checked against its sources\n\n" +
			"In an mdBook, Astro, VitePress, Docusaurus, MkDocs or Hugo tree, it sets [links] to match.",
		Example:   "  sluice init && sluice check\n  sluice init docs && sluice run",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: starter.Kinds(),
	})

	importer := addParent(root, &cobra.Command{Use: "import", Short: "Turn another tool's rules into packs"})
	flags := add(importer, a.importVale, &cobra.Command{
		Use:   "vale .vale.ini|STYLE_FOLDER",
		Short: "Turn a Vale set-up, or one style, into packs",
		Long: "Write a pack for each style, with a rule named after each of its files. " +
			"Each rule that cannot be carried over is named, here and in the pack.\n" +
			"With .vale.ini, the rules get its sections, levels and vocabularies, and the sluice.toml beside it extends the packs.",
		Example: "  sluice import vale .vale.ini\n  sluice import vale styles/Google -o packs/google.toml",
		Args:    cobra.ExactArgs(1),
	})
	flags.StringVarP(&a.output, "output", "o", "",
		"write a style's pack to this `PATH`, and not to standard output; or a set-up's packs into this folder, and not into packs")
	flags.BoolVar(&a.force, "force", false, "replace a pack that is there")

	flags = add(root, a.examine, &cobra.Command{
		Use:     "doctor",
		Short:   "Check the configuration, the modules, Ollama and the model, and say how to cure each fault",
		Example: "  sluice doctor\n  sluice doctor --try --set model.name=granite3.3:2b",
		Args:    cobra.NoArgs,
	}, textOrJSON, a.permissionFlags)
	flags.BoolVar(&a.try, "try", false, "also have each model write, call a tool and judge two claims, and time it")

	add(root, a.withProject(a.validate), &cobra.Command{
		Use:     "validate [FILE]",
		Short:   "Check the configuration, its rules and the files that it names, and run nothing",
		Example: "  sluice validate\n  sluice validate review.toml",
		Args:    cobra.MaximumNArgs(1),
		PreRun:  a.configArgument,
	}, a.permissionFlags)

	flags = add(root, a.showConfig, &cobra.Command{
		Use: "config", Short: "Show the merged settings, and where each came from",
		Example: "  sluice config\n  sluice config --schema > sluice.schema.json", Args: cobra.NoArgs,
	}, textOrJSON)
	flags.BoolVar(&a.schema, "schema", false, "print the JSON Schema of sluice.toml, for an editor")

	root.AddCommand(&cobra.Command{Use: "version", Short: "Print the version", Args: cobra.NoArgs, Run: func(*cobra.Command, []string) {
		a.stdout.Linef("sluice %s", version())
	}})
}

func (a *app) addModCommands(root *cobra.Command) {
	mod := addParent(root, &cobra.Command{
		Use:   "mod",
		Short: "Write, share and pin scripts, wasm modules and rule packs",
		Example: "  sluice mod new house && sluice mod build house && sluice mod push house/house.wasm oci://registry.example/team/house:1.0\n" +
			"  sluice mod add house oci://registry.example/team/house:1.0",
	})

	flags := add(mod, a.modNew, &cobra.Command{
		Use:     "new NAME",
		Short:   "Start a script or a module: a checker, its examples and the SDK",
		Example: "  sluice mod new house --lang js\n  sluice mod new house --lang rust",
		Args:    cobra.ExactArgs(1),
	})
	flags.StringVar(&a.lang, "lang", "go", "js, go, rust or assemblyscript")

	flags = add(mod, a.withManager(a.modBuild), &cobra.Command{
		Use:   "build [DIR|PACK]",
		Short: "Build a module's project to DIR/NAME.wasm, or a pack to NAME.pack",
		Long: "Build a module's project with its language's own tools, which run outside the sandbox, " +
			"and make sure that the result loads.\n" +
			"A pack needs no build. This writes it with its files as one file, to copy or to sign with another program.",
		Example: "  sluice mod build house",
		Args:    cobra.MaximumNArgs(1),
	})
	flags.StringVarP(&a.output, "output", "o", "", "write the module to `FILE`")

	add(mod, a.withManager(a.modTest), &cobra.Command{
		Use:   "test [DIR|FILE|PACK]",
		Short: "Run the examples of a module or a pack in the real sandbox",
		Long: "Run the " + modules.ExamplesFile + " of a module's project, which is built first, or the one beside a .wasm or .js file.\n" +
			"For a pack, run the examples of its rules.",
		Example: "  sluice mod test house",
		Args:    cobra.MaximumNArgs(1),
	})

	flags = add(mod, a.withManager(a.modSign), &cobra.Command{
		Use:   "sign FILE --key PRIVATE_KEY",
		Short: "Sign a module or a pack with an SSH key",
		Long: "Write FILE.sig, as `ssh-keygen -Y sign -n sluice` does. A pack's signature covers its files too. " +
			"`mod push` and `mod save` carry it, and `mod add --key` checks it.",
		Example: "  sluice mod sign house/house.wasm --key ~/.ssh/id_ed25519",
		Args:    cobra.ExactArgs(1),
	})
	flags.StringVar(&a.privateKey, "key", "", "the `FILE` of an SSH private key")
	_ = cobra.MarkFlagRequired(flags, "key") // It fails only if the flag is missing.

	add(mod, a.withManager(modPush), &cobra.Command{
		Use:   "push FILE oci://REGISTRY/NAME:TAG",
		Short: "Publish a module or a pack to an OCI registry",
		Long: "Publish a module or a pack, with FILE.sig if that is there, to an OCI registry. " +
			"It uses the credentials of `docker login` if it needs any.",
		Example: "  sluice mod push house/house.wasm oci://registry.example/team/house:1.0\n" +
			"  sluice mod push style.toml oci://registry.example/team/style:1",
		Args: cobra.ExactArgs(2),
	})

	add(mod, a.withManager(a.modAdd), &cobra.Command{
		Use:   "add [NAME] [SOURCE]",
		Short: "Fetch a module or a pack, and pin its digest in sluice.lock",
		Long: "Fetch a module or a pack, list it under [modules] or extends, and pin its SHA-256 in sluice.lock.\n" +
			"SOURCE alone takes the module's own name. NAME alone pins anew the source that the project has for it.\n" +
			"With neither, each module and pack of the project that has no pin gets one.",
		Example: "  sluice mod add house oci://registry.example/team/house:1.0 --key team.pub\n" +
			"  sluice mod add https://example.com/style.toml\n  sluice mod add house",
		Args: cobra.MaximumNArgs(2),
	}, a.keyFlag)

	add(mod, a.modUpdate(false), &cobra.Command{
		Use:   "update [NAME]",
		Short: "Pin what each address now holds, and say what has changed",
		Long: "Pin what the address of a module or a pack now holds, or of each, and say what has changed. " +
			"A key that was trusted must have signed it, and all that it brings.",
		Example: "  sluice mod update\n  sluice mod update house",
		Args:    cobra.MaximumNArgs(1),
	})

	add(mod, a.modUpdate(true), &cobra.Command{
		Use: "outdated [NAME]", Short: "Say what `mod update` would change", Args: cobra.MaximumNArgs(1),
	})

	add(mod, a.withManager(modRemove), &cobra.Command{
		Use:     "remove NAME",
		Short:   "Take a module or a pack out of sluice.toml and sluice.lock",
		Example: "  sluice mod remove house",
		Args:    cobra.ExactArgs(1),
	})

	add(mod, a.withManager(modSync), &cobra.Command{
		Use: "sync", Short: "Fetch the modules and packs that sluice.lock names", Args: cobra.NoArgs,
	})

	add(mod, a.withManager(modSave), &cobra.Command{
		Use:     "save ARCHIVE",
		Short:   "Write the pinned modules and packs to one archive, for an offline machine",
		Example: "  sluice mod save modules.tar.gz",
		Args:    cobra.ExactArgs(1),
	})

	add(mod, a.withManager(a.modLoad), &cobra.Command{
		Use:   "load ARCHIVE",
		Short: "Put the modules and packs of an archive in this machine's cache",
		Long: "Put the modules and packs of an archive in this machine's cache. " +
			"An address that the project names and has not pinned gets the archive's pin.",
		Example: "  sluice mod load modules.tar.gz",
		Args:    cobra.ExactArgs(1),
	}, a.keyFlag)

	add(mod, a.withManager(a.modList), &cobra.Command{
		Use: "list", Short: "Show the project's modules and packs, their pins, and what uses each", Args: cobra.NoArgs,
	}, textOrJSON)

	add(mod, a.withManager(a.modInspect), &cobra.Command{
		Use:     "inspect NAME|FILE|ADDRESS",
		Short:   "Show the checkers and tools of a module or a script, or a pack's rules and files",
		Example: "  sluice mod inspect std\n  sluice mod inspect house/house.wasm\n  sluice mod inspect house.toml",
		Args:    cobra.ExactArgs(1),
	}, textOrJSON)
}
