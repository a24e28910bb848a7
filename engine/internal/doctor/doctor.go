// Package doctor looks at a project, its modules, its servers and its models, and says how to cure each fault.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"sluice.example/sluice/engine/internal/command"
	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/modules"
	"sluice.example/sluice/engine/internal/session"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/engine/project"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/wasmhost"
)

type doctor struct {
	*config.Config
	project *project.Project
	job     session.Job // The job has no plan if there are no stages.
	try     bool
	add     func(terminal.Diagnosis)
}

// note records err if there is one, and else the good news. It reports whether all is well.
func (d *doctor) note(subject string, err error, format string, args ...any) bool {
	f := terminal.Diagnosis{Subject: subject, Status: terminal.Fine, Detail: fmt.Sprintf(format, args...)}
	if err != nil {
		f.Status, f.Detail = terminal.Problem, err.Error()
	}
	d.add(f)
	return err == nil
}

func (d *doctor) warn(subject, format string, args ...any) {
	d.add(terminal.Diagnosis{Subject: subject, Status: terminal.Warning, Detail: fmt.Sprintf(format, args...)})
}

// Examine reports each finding as it is made. It goes on past a fault, so that one look shows them all.
// With try, each model is also put to work.
func Examine(ctx context.Context, dir string, options project.Options, try bool, report func(terminal.Diagnosis)) {
	d := &doctor{try: try, add: report}
	p, err := project.Open(ctx, dir, options)
	if err != nil {
		d.note("config", err, "")
		options.NoProject = true // The server and its models can still be looked at.
		p, err = project.Open(ctx, dir, options)
	}
	if err != nil {
		return
	}
	defer p.Close()
	d.project, d.Config = p, p.Config()
	if !options.NoProject {
		d.examineConfig(ctx)
	}
	d.examineModules(ctx, options.CacheDir)
	d.examineModels(ctx)
}

func (d *doctor) examineModules(ctx context.Context, cacheDir string) {
	set := modules.New(d.Config, cacheDir, nil)
	defer set.Host.Close()
	for _, name := range append([]string{modules.Std}, set.Names()...) {
		module, _, err := set.Find(ctx, name+"/", rules.DefaultTimeout)
		d.note("module", cmp.Or(err, module.Err), "%s loads", name)
	}
	if !wasmhost.Compiles() {
		d.warn("module", "modules are interpreted here, and so are slow: "+
			"the processor is neither amd64 nor arm64, or the system denies executable memory")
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
	if _, err := d.project.History(nil); err != nil && ctx.Err() == nil {
		d.note("journal", err, "")
	}
}
