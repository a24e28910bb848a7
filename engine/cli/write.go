package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/report"
	"sluice.example/sluice/engine/internal/store"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/engine/project"
	"sluice.example/sluice/rules"
)

type writeOptions struct {
	*globals
	rules                 []string
	output, schema, model string
	save                  bool
}

func newWriteCommand(g *globals) *cobra.Command {
	o := writeOptions{globals: g}
	cmd := &cobra.Command{
		Use:   "write TASK [FILE...]",
		Short: "Have the model write one document, with no sluice.toml",
		Long: "Have the model write one document from some files, or from standard input, and hold it to some rules. " +
			"Only the document goes to standard output, and nothing is left in the folder.",
		Example: "  git log v1.. | sluice write \"Write release notes\" -e 'words <= 200' -e 'plain-english/*'\n" +
			"  sluice write \"Extract the invoice\" invoice.pdf --schema invoice.schema.json -o invoice.json",
		Args: cobra.MinimumNArgs(1),
		RunE: o.run,
	}
	cmd.Flags().StringArrayVarP(&o.rules, "expr", "e", nil, "hold the document to this `RULE`: a name, an expression or PACK/* (repeatable)")
	cmd.Flags().StringVarP(&o.output, "output", "o", "", "save the document as `FILE`, if it passes")
	cmd.Flags().StringVar(&o.schema, "schema", "", "ask for JSON that fits the JSON Schema in `FILE`")
	cmd.Flags().StringVarP(&o.model, "model", "m", "", "use the model of this `NAME`")
	cmd.Flags().BoolVar(&o.save, "save", false, "also save the job as a sluice.toml here")
	g.addPermissionFlags(cmd)
	return cmd
}

// pipedInput returns standard input if it is a pipe or a file, and else nil.
func pipedInput() io.Reader {
	if info, err := os.Stdin.Stat(); err != nil || info.Mode()&os.ModeCharDevice != 0 {
		return nil
	}
	return os.Stdin
}

func (o *writeOptions) run(cmd *cobra.Command, args []string) error {
	o.stdin = pipedInput()
	job, err := o.job(args[0], args[1:])
	if err != nil {
		return err
	}
	if o.model != "" {
		o.sets = append(o.sets, "model.name="+o.model)
	}
	p, err := project.OpenOneOff(cmd.Context(), o.dir, o.options(), job)
	if err != nil {
		return err
	}
	defer p.Close()
	if o.save {
		if err := o.saveJob(cmd, p, job); err != nil {
			return err
		}
	}
	r, err := p.Run(cmd.Context(), project.RunOptions{})
	if err != nil || cmd.Context().Err() != nil {
		return errors.Join(err, cmd.Context().Err())
	}
	printer := newPrinter(cmd.ErrOrStderr(), p.Tree())
	printer.OneOff(r.Stages[0])
	if err := printer.Flush(); err != nil {
		return unwritten(err)
	}
	if document, ok := p.Stdout(r); ok {
		err = o.deliver(cmd, document, job.Output, r.Outcome == report.Finished)
	}
	return cmp.Or(err, exitForRun(r, false))
}

func (o *writeOptions) job(task string, files []string) (project.OneOff, error) {
	job := project.OneOff{Task: task}
	if strings.TrimSpace(task) == "" || exists(o.path(task)) {
		return job, errors.New(`the task comes first, in quotes, and then any files, as in: sluice write "Summarise it" notes.md`)
	}
	if o.output != "" && o.output != workflow.Pipe {
		job.Output = o.path(o.output)
	}
	if o.schema != "" {
		job.Schema = o.path(o.schema)
	}
	if len(files) == 0 && o.stdin != nil {
		files = []string{workflow.Pipe}
	}
	for _, file := range files {
		if file != workflow.Pipe {
			file = o.path(file)
		}
		job.Sources = append(job.Sources, file)
	}
	for _, rule := range o.rules {
		if rules.IsScript(rule) && exists(o.path(rule)) {
			rule = o.path(rule)
		}
		job.Rules = append(job.Rules, rule)
	}
	return job, o.checkOutput(job)
}

func exists(file string) bool {
	info, err := os.Stat(file)
	return err == nil && !info.IsDir()
}

// checkOutput refuses to replace one of the job's own files.
func (o *writeOptions) checkOutput(job project.OneOff) error {
	output, err := os.Stat(job.Output)
	if err != nil {
		return nil //nolint:nilerr // There is nothing to replace.
	} else if !output.Mode().IsRegular() {
		return fmt.Errorf("-o %s is not a file; name one", o.output)
	}
	inputs := []os.FileInfo{}
	for _, file := range append(job.Sources, job.Schema) {
		if info, err := os.Stat(file); err == nil {
			inputs = append(inputs, info)
		}
	}
	if info, err := os.Stdin.Stat(); err == nil {
		inputs = append(inputs, info)
	}
	if slices.ContainsFunc(inputs, func(input os.FileInfo) bool { return os.SameFile(input, output) }) {
		return fmt.Errorf("-o %s would replace a file that the job reads; name another file", o.output)
	}
	return nil
}

// saveJob saves only a job that can be planned, and never beside a project, whose settings it would hide.
func (o *writeOptions) saveJob(cmd *cobra.Command, p *project.Project, job project.OneOff) error {
	if _, err := p.Plan(cmd.Context()); err != nil {
		return err
	}
	text, err := job.Configuration(p.Config().Dir)
	if err != nil {
		return err
	} else if file := p.Config().File; file != "" {
		return fmt.Errorf("--save: %s is there already; add this to it:\n%s", file, text)
	}
	if o.model != "" {
		text = fmt.Sprintf("model.name = %q\n%s", o.model, text)
	}
	if err := store.WriteFile(filepath.Join(o.dir, config.FileName), []byte(text)); err != nil {
		return incomplete{err}
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "Saved the job as "+config.FileName+"; `sluice run` does it again, and keeps a report")
	return nil
}

// deliver saves a document that has passed, if a file is named.
// Any other goes to standard output, so that it is neither lost nor taken for good.
func (o *writeOptions) deliver(cmd *cobra.Command, document []byte, file string, passed bool) (unsaved error) {
	if file != "" && passed {
		if unsaved = errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), keepOld(cmd, file, document)); unsaved == nil {
			unsaved = store.WriteFile(file, document)
		}
		if unsaved == nil {
			fmt.Fprintln(cmd.ErrOrStderr(), "Wrote", terminal.Line(o.output))
			return nil
		}
	} else if file != "" {
		fmt.Fprintln(cmd.ErrOrStderr(), terminal.Line(o.output), "is not written, since the document has not passed; it goes to standard output")
	}
	return unwritten(errors.Join(unsaved, printDocument(cmd.OutOrStdout(), document)))
}

// keepOld copies a file that a document is about to replace into the user's cache, since the job has no journal to keep it in.
func keepOld(cmd *cobra.Command, file string, document []byte) error {
	old, err := os.ReadFile(file)
	if errors.Is(err, os.ErrNotExist) || err == nil && (len(old) == 0 || bytes.Equal(old, document)) {
		return nil
	}
	kept := filepath.Join(cmp.Or(cacheDir(), os.TempDir()), "replaced", rules.Digest(old)[:12]+"-"+filepath.Base(file))
	if err = cmp.Or(err, os.MkdirAll(filepath.Dir(kept), 0o700)); err == nil {
		err = os.WriteFile(kept, old, 0o600)
	}
	if err != nil {
		return fmt.Errorf("cannot keep a copy of %s, so it is left as it is: %w", file, err)
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "The old", terminal.Line(filepath.Base(file)), "is kept as", terminal.Line(kept))
	return nil
}

// printDocument writes a model's text as it is, except that it may not drive a terminal.
func printDocument(out io.Writer, document []byte) error {
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		document = bytes.Map(func(r rune) rune {
			if unicode.IsControl(r) && r != '\n' && r != '\t' {
				return unicode.ReplacementChar
			}
			return r
		}, document)
	}
	_, err := out.Write(document)
	return err
}
