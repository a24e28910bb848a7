package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/failure"
	"sluice.example/sluice/engine/internal/report"
	"sluice.example/sluice/engine/internal/store"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/engine/project"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/facts"
)

func (a *app) write(ctx context.Context, args []string) error {
	if err := a.settleJob(args[0], args[1:]); err != nil {
		return err
	}
	if a.model != "" {
		a.options.Sets = append(a.options.Sets, "model.name="+a.model)
	}
	p, err := project.OpenOneOff(ctx, a.dir, a.options, a.job)
	if err != nil {
		return err
	}
	defer p.Close()
	if a.save {
		if err := a.saveJob(ctx, p); err != nil {
			return err
		}
	}
	r, err := p.Run(ctx, project.RunOptions{})
	if err != nil || ctx.Err() != nil {
		return errors.Join(err, ctx.Err())
	}
	a.stderr.OneOff(r.Stages[0], textIn(p.Tree()))
	if document, ok := p.Stdout(r); ok {
		err = a.deliver(p, document, r.Outcome == report.Finished)
	}
	return cmp.Or(err, exitForRun(r, false))
}

// settleJob adds the arguments to the job, and makes its paths absolute.
func (a *app) settleJob(task string, files []string) error {
	job := &a.job
	job.Task, job.Sources = task, files
	if strings.TrimSpace(task) == "" || exists(a.path(task)) {
		return errors.New(`the task comes first, in quotes, and then any files, as in: sluice write "Summarise it" notes.md`)
	}
	if a.output != "" && a.output != workflow.Pipe {
		job.Output = a.path(a.output)
	}
	if job.Schema != "" {
		job.Schema = a.path(job.Schema)
	}
	if len(files) == 0 && a.options.Stdin != nil {
		job.Sources = []string{workflow.Pipe}
	}
	for i, file := range files {
		if file != workflow.Pipe {
			job.Sources[i] = a.path(file)
		}
	}
	for i, rule := range job.Rules {
		if rules.IsScript(rule) && exists(a.path(rule)) {
			job.Rules[i] = a.path(rule)
		}
	}
	return a.checkOutput()
}

func exists(file string) bool {
	info, err := os.Stat(file)
	return err == nil && !info.IsDir()
}

// checkOutput refuses to replace one of the job's own files.
func (a *app) checkOutput() error {
	output, err := os.Stat(a.job.Output)
	if err != nil {
		return nil //nolint:nilerr // There is nothing to replace.
	} else if !output.Mode().IsRegular() {
		return fmt.Errorf("-o %s is not a file; name one", a.output)
	}
	isOutput := func(info os.FileInfo, err error) bool { return err == nil && os.SameFile(info, output) }
	isNamed := slices.ContainsFunc(a.job.Sources, func(file string) bool { return isOutput(os.Stat(file)) })
	if isNamed || isOutput(os.Stat(a.job.Schema)) || isOutput(os.Stdin.Stat()) {
		return fmt.Errorf("-o %s would replace a file that the job reads; name another file", a.output)
	}
	return nil
}

// saveJob saves only a job that can be planned, and never beside a project, whose settings it would hide.
func (a *app) saveJob(ctx context.Context, p *project.Project) error {
	if _, err := p.Plan(ctx); err != nil {
		return err
	}
	text, err := a.job.Configuration(p.Config().Dir)
	if err != nil {
		return err
	} else if file := p.Config().File; file != "" {
		return fmt.Errorf("--save: %s is there already; add this to it:\n%s", file, text)
	}
	if a.model != "" {
		text = fmt.Sprintf("model.name = %q\n%s", a.model, text)
	}
	if err := store.WriteFile(filepath.Join(a.dir, config.FileName), []byte(text)); err != nil {
		return failure.Incomplete(err)
	}
	a.stderr.Linef("Saved the job as %s; `sluice run` does it again, and keeps a report", config.FileName)
	return nil
}

// deliver saves a document that has passed, if a file is named.
// Any other goes to standard output, so that it is neither lost nor taken for good.
func (a *app) deliver(p *project.Project, document []byte, passed bool) (unsaved error) {
	if file := a.job.Output; file != "" && passed {
		if unsaved = a.saveDocument(p, file, document); unsaved == nil {
			a.stderr.Linef("Wrote %s", a.output)
			return nil
		}
	} else if file != "" {
		a.stderr.Linef("%s is not written, since the document has not passed; it goes to standard output", a.output)
	}
	a.stdout.Document(document)
	return unwritten(errors.Join(unsaved, a.stdout.Err()))
}

// saveDocument writes a document to a file as a run would: in its encoding, and with the line ends of any that it replaces.
func (a *app) saveDocument(p *project.Project, file string, document []byte) error {
	old, err := os.ReadFile(file)
	if errors.Is(err, os.ErrNotExist) {
		err = os.MkdirAll(filepath.Dir(file), 0o777)
	}
	name, _ := filepath.Rel(p.Config().Dir, file) // Both paths are absolute.
	text, _ := facts.Decode(document)             // The job has just written it.
	document = p.Tree().Options().Encodings.Replacing(filepath.ToSlash(name), text, old)
	if err == nil && len(old) > 0 && !bytes.Equal(old, document) {
		err = a.keepOld(file, old)
	}
	if err != nil {
		return err
	}
	return store.WriteFile(file, document)
}

// keepOld copies a file that a document is about to replace into the user's cache, since the job has no journal to keep it in.
func (a *app) keepOld(file string, old []byte) error {
	kept := filepath.Join(cmp.Or(a.options.CacheDir, os.TempDir()), "replaced", rules.Digest(old)[:12]+"-"+filepath.Base(file))
	err := os.MkdirAll(filepath.Dir(kept), 0o700)
	if err == nil {
		err = os.WriteFile(kept, old, 0o600)
	}
	if err != nil {
		return fmt.Errorf("cannot keep a copy of %s, so it is left as it is: %w", file, err)
	}
	a.stderr.Linef("The old %s is kept as %s", filepath.Base(file), kept)
	return nil
}
