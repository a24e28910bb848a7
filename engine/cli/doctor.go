package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/command"
	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/modules"
	"sluice.example/sluice/engine/internal/session"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/engine/project"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/wasmhost"
)

// A doctor goes on past a fault, so that one look shows them all. Every error of Sluice's ends in its cure.
type doctor struct {
	*config.Config
	project  *project.Project
	job      session.Project // The job has no plan if there are no stages.
	findings []terminal.Diagnosis
	// try says that each model is also put to work.
	try bool
	// onFinding, if set, is given each finding as it is made.
	onFinding func(terminal.Diagnosis)
}

func newDoctorCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "doctor",
		Short:   "Check the configuration, the modules, Ollama and the model, and say how to cure each fault",
		Example: "  sluice doctor\n  sluice doctor --try --set model.name=granite3.3:2b",
		Args:    cobra.NoArgs,
	}
	format := addFormatFlag(cmd)
	try := cmd.Flags().Bool("try", false, "also have each model write, call a tool and judge two claims, and time it")
	g.addPermissionFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		d := &doctor{try: *try}
		if *format != jsonFormat { // A trial can take minutes, so each line is printed when it is known.
			d.onFinding = func(f terminal.Diagnosis) { err = cmp.Or(err, unwritten(f.Print(cmd.OutOrStdout()))) }
		}
		d.examine(cmd.Context(), g)
		if *format == jsonFormat {
			err = writeJSON(cmd.OutOrStdout(), map[string]any{"checks": d.findings})
		}
		if err == nil && slices.ContainsFunc(d.findings, func(f terminal.Diagnosis) bool { return f.Status == terminal.Problem }) {
			return exitFailed
		}
		return err
	}
	return cmd
}

// note records err if there is one, and else the good news.
func (d *doctor) note(subject string, err error, format string, args ...any) {
	f := terminal.Diagnosis{Subject: subject, Status: terminal.Fine, Detail: fmt.Sprintf(format, args...)}
	if err != nil {
		f.Status, f.Detail = terminal.Problem, err.Error()
	}
	d.add(f)
}

func (d *doctor) add(f terminal.Diagnosis) {
	d.findings = append(d.findings, f)
	if d.onFinding != nil {
		d.onFinding(f)
	}
}

func (d *doctor) warn(subject, format string, args ...any) {
	d.add(terminal.Diagnosis{Subject: subject, Status: terminal.Warning, Detail: fmt.Sprintf(format, args...)})
}

func (d *doctor) examine(ctx context.Context, g *globals) {
	options := g.options()
	p, err := project.Open(ctx, g.dir, options)
	if err != nil {
		d.note("config", err, "")
		options.NoProject = true // The server and its models can still be looked at.
		p, err = project.Open(ctx, g.dir, options)
	}
	if err != nil {
		return
	}
	defer p.Close()
	d.project, d.Config = p, p.Config()
	if !options.NoProject {
		d.examineConfig(ctx)
	}
	d.examineModules(ctx)
	d.examineModels(ctx)
}

func (d *doctor) examineModules(ctx context.Context) {
	set := modules.New(d.Config, cacheDir(), nil)
	defer set.Host.Close()
	for _, name := range append([]string{modules.Std}, set.Names()...) {
		module, _, err := set.Find(ctx, name+"/", rules.DefaultTimeout)
		d.note("module", cmp.Or(err, module.Err), "%s loads", name)
	}
	if !wasmhost.Compiles() {
		d.warn("module", "modules are interpreted here, and so are slow: the processor is neither amd64 nor arm64, or the system denies executable memory")
	}
}

func (d *doctor) examineConfig(ctx context.Context) {
	if d.File == "" {
		d.warn("config", "there is no sluice.toml here or above; `sluice init` writes one")
		return
	}
	err := d.project.Validate(ctx)
	if err != nil && !errors.Is(err, project.ErrNotAllowed) {
		d.note("config", err, "")
		return
	}
	d.note("config", nil, "%s is valid", filepath.Base(d.File))
	if errors.Is(err, command.ErrNotAllowed) { // A host or a model that is not allowed is noted with the others.
		d.note("permission", err, "")
	}
	d.job, _ = d.project.Plan(ctx) // A project that has only rules has no plan.
	if _, err := readHistory(d.Dir, nil); err != nil && ctx.Err() == nil {
		d.note("journal", err, "")
	}
}
