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

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/report"
	"sluice.example/sluice/engine/internal/store"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/engine/project"
	"sluice.example/sluice/rules"
)

type writer struct {
	*app
	job           project.OneOff
	output, model string
	save          bool
}

func (a *app) writeCommand() *cobra.Command {
	w := &writer{app: a}
	cmd := &cobra.Command{
		Use:   "write TASK [FILE...]",
		Short: "Have the model write one document, with no sluice.toml",
		Long: "Have the model write one document from some files, or from standard input, and hold it to some rules. " +
			"Only the document goes to standard output, and nothing is left in the folder.",
		Example: "  git log v1.. | sluice write \"Write release notes\" -e 'words <= 200' -e 'plain-english/*'\n" +
			"  sluice write \"Extract the invoice\" invoice.pdf --schema invoice.schema.json -o invoice.json",
		Args: cobra.MinimumNArgs(1),
		RunE: w.write,
	}
	cmd.Flags().StringArrayVarP(&w.job.Rules, "expr", "e", nil, "hold the document to this `RULE`: a name, an expression or PACK/* (repeatable)")
	cmd.Flags().StringVarP(&w.output, "output", "o", "", "save the document as `FILE`, if it passes")
	cmd.Flags().StringVar(&w.job.Schema, "schema", "", "ask for JSON that fits the JSON Schema in `FILE`")
	cmd.Flags().StringVarP(&w.model, "model", "m", "", "use the model of this `NAME`")
	cmd.Flags().BoolVar(&w.save, "save", false, "also save the job as a sluice.toml here")
	return a.withPermissions(cmd)
}

func (w *writer) write(cmd *cobra.Command, args []string) error {
	ctx := cmd.Context()
	if err := w.settleJob(args[0], args[1:]); err != nil {
		return err
	}
	if w.model != "" {
		w.options.Sets = append(w.options.Sets, "model.name="+w.model)
	}
	p, err := project.OpenOneOff(ctx, w.dir, w.options, w.job)
	if err != nil {
		return err
	}
	defer p.Close()
	if w.save {
		if err := w.saveJob(ctx, p); err != nil {
			return err
		}
	}
	r, err := p.Run(ctx, project.RunOptions{})
	if err != nil || ctx.Err() != nil {
		return errors.Join(err, ctx.Err())
	}
	w.stderr.OneOff(r.Stages[0], textIn(p.Tree()))
	if document, ok := p.Stdout(r); ok {
		err = w.deliver(document, r.Outcome == report.Finished)
	}
	return cmp.Or(err, exitForRun(r, false))
}

// settleJob adds the arguments to the job, and makes its paths absolute.
func (w *writer) settleJob(task string, files []string) error {
	job := &w.job
	if job.Task = task; strings.TrimSpace(task) == "" || exists(w.path(task)) {
		return errors.New(`the task comes first, in quotes, and then any files, as in: sluice write "Summarise it" notes.md`)
	}
	if w.output != "" && w.output != workflow.Pipe {
		job.Output = w.path(w.output)
	}
	if job.Schema != "" {
		job.Schema = w.path(job.Schema)
	}
	if job.Sources = files; len(files) == 0 && w.options.Stdin != nil {
		job.Sources = []string{workflow.Pipe}
	}
	for i, file := range files {
		if file != workflow.Pipe {
			job.Sources[i] = w.path(file)
		}
	}
	for i, rule := range job.Rules {
		if rules.IsScript(rule) && exists(w.path(rule)) {
			job.Rules[i] = w.path(rule)
		}
	}
	return w.checkOutput()
}

func exists(file string) bool {
	info, err := os.Stat(file)
	return err == nil && !info.IsDir()
}

// checkOutput refuses to replace one of the job's own files.
func (w *writer) checkOutput() error {
	output, err := os.Stat(w.job.Output)
	if err != nil {
		return nil //nolint:nilerr // There is nothing to replace.
	} else if !output.Mode().IsRegular() {
		return fmt.Errorf("-o %s is not a file; name one", w.output)
	}
	isOutput := func(info os.FileInfo, err error) bool { return err == nil && os.SameFile(info, output) }
	isNamed := slices.ContainsFunc(w.job.Sources, func(file string) bool { return isOutput(os.Stat(file)) })
	if isNamed || isOutput(os.Stat(w.job.Schema)) || isOutput(os.Stdin.Stat()) {
		return fmt.Errorf("-o %s would replace a file that the job reads; name another file", w.output)
	}
	return nil
}

// saveJob saves only a job that can be planned, and never beside a project, whose settings it would hide.
func (w *writer) saveJob(ctx context.Context, p *project.Project) error {
	if _, err := p.Plan(ctx); err != nil {
		return err
	}
	text, err := w.job.Configuration(p.Config().Dir)
	if err != nil {
		return err
	} else if file := p.Config().File; file != "" {
		return fmt.Errorf("--save: %s is there already; add this to it:\n%s", file, text)
	}
	if w.model != "" {
		text = fmt.Sprintf("model.name = %q\n%s", w.model, text)
	}
	if err := store.WriteFile(filepath.Join(w.dir, config.FileName), []byte(text)); err != nil {
		return incomplete{err}
	}
	w.stderr.Linef("Saved the job as %s; `sluice run` does it again, and keeps a report", config.FileName)
	return nil
}

// deliver saves a document that has passed, if a file is named.
// Any other goes to standard output, so that it is neither lost nor taken for good.
func (w *writer) deliver(document []byte, passed bool) (unsaved error) {
	if file := w.job.Output; file != "" && passed {
		if unsaved = errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), w.keepOld(file, document)); unsaved == nil {
			unsaved = store.WriteFile(file, document)
		}
		if unsaved == nil {
			w.stderr.Linef("Wrote %s", w.output)
			return nil
		}
	} else if file != "" {
		w.stderr.Linef("%s is not written, since the document has not passed; it goes to standard output", w.output)
	}
	w.stdout.Document(document)
	return unwritten(errors.Join(unsaved, w.stdout.Err))
}

// keepOld copies a file that a document is about to replace into the user's cache, since the job has no journal to keep it in.
func (w *writer) keepOld(file string, document []byte) error {
	old, err := os.ReadFile(file)
	if errors.Is(err, os.ErrNotExist) || err == nil && (len(old) == 0 || bytes.Equal(old, document)) {
		return nil
	}
	kept := filepath.Join(cmp.Or(w.options.CacheDir, os.TempDir()), "replaced", rules.Digest(old)[:12]+"-"+filepath.Base(file))
	if err = cmp.Or(err, os.MkdirAll(filepath.Dir(kept), 0o700)); err == nil {
		err = os.WriteFile(kept, old, 0o600)
	}
	if err != nil {
		return fmt.Errorf("cannot keep a copy of %s, so it is left as it is: %w", file, err)
	}
	w.stderr.Linef("The old %s is kept as %s", filepath.Base(file), kept)
	return nil
}
