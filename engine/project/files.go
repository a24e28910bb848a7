package project

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"

	"sluice.example/sluice/engine/internal/source"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/engine/internal/workspace"
	"sluice.example/sluice/rules/facts"
)

// files supplies what is not plain text in the workspace: converted sources, pipes and outside files.
// It outlasts a reload of the configuration.
type files struct {
	reader source.Reader
	// state holds the journal and standard output. It is the workspace, or the temporary folder scratch for a one-off job.
	state   *workspace.Workspace
	scratch string

	stdin     io.Reader
	stdinName string
	// given holds standard input once it has been read, and a one-off job's files from outside the workspace.
	given map[string][]byte
}

func newFiles(o Options, w *workspace.Workspace, outside map[string][]byte) *files {
	f := &files{state: w, stdin: o.Stdin, stdinName: workspace.Stdin + ".txt", given: map[string][]byte{}}
	f.reader.CacheDir, f.reader.Note = o.CacheDir, o.Progress.Note
	maps.Copy(f.given, outside)
	return f
}

func (f *files) isOneOff() bool { return f.scratch != "" }

// useScratch moves the state to a new folder that only the user can read.
func (f *files) useScratch() error {
	dir, err := os.MkdirTemp("", "sluice-")
	if err != nil {
		return err
	}
	state, err := workspace.Open(dir)
	if err == nil {
		f.state, f.scratch = state, dir
	}
	return err
}

func (f *files) close() error {
	if f.reader.Close(); !f.isOneOff() {
		return nil
	}
	return errors.Join(f.state.Close(), os.RemoveAll(f.scratch))
}

// readStdin reads standard input on its first call, and gives it the extension that suits its content.
func (f *files) readStdin() error {
	if f.given[f.stdinName] != nil {
		return nil
	} else if f.stdin == nil {
		return errors.New("the source - is standard input, and nothing is piped in; pipe the text in, or name a file")
	}
	data, extension, err := readUnnamed(f.stdin)
	if err != nil {
		return fmt.Errorf("standard input cannot be read: %w", err)
	} else if len(bytes.TrimSpace(data)) == 0 {
		return errors.New("standard input is empty, so there is nothing to write from; " +
			"check the command before the pipe, or for a task with no source add </dev/null")
	}
	f.stdinName = workspace.Stdin + extension
	f.given[f.stdinName] = data
	return nil
}

// readUnnamed returns a stream's bytes, and the extension that suits them.
func readUnnamed(in io.Reader) (data []byte, extension string, err error) {
	most, _ := facts.SizeLimit(".pdf")
	data, err = io.ReadAll(io.LimitReader(in, most+1))
	extension = source.Extension(data)
	if limit, tooLarge := facts.SizeLimit(extension); int64(len(data)) > limit {
		err = tooLarge
	}
	return data, extension, err
}

// supplier returns the function by which a tree reads pipes, rows and outside files. The plan supplies the rows, and may be nil.
func (f *files) supplier(plan *workflow.Plan) func(name string) ([]byte, bool) {
	return func(name string) (data []byte, ok bool) {
		switch {
		case workspace.IsPipe(name, workspace.Stdout):
			data, err := f.state.ReadFile(name)
			return data, err == nil
		case plan != nil && facts.IsRow(name):
			return plan.Row(name)
		}
		data, ok = f.given[name]
		return data, ok
	}
}
