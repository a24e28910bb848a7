package project

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/source"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/engine/internal/workspace"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/facts"
)

// An environment is the part of a project that outlasts a reload of the configuration.
// It supplies what is not plain text in the workspace: converted sources, pipes and outside files.
type environment struct {
	options   Options
	sources   config.Sources
	workspace *workspace.Workspace
	// state holds the journal and standard output. It is the workspace, or a temporary folder for a one-off job.
	state  *workspace.Workspace
	reader source.Reader

	stdinName string
	// given holds standard input once it has been read, and a one-off job's files from outside the workspace.
	given map[string][]byte
	// scratch is the temporary folder that holds the state of a one-off job.
	scratch string
	// told holds the text of each note that noteOnce has given.
	told sync.Map
}

func (e *environment) isOneOff() bool { return e.scratch != "" }

func (e *environment) noteOnce(text string) {
	if _, told := e.told.LoadOrStore(text, true); !told {
		e.options.Progress.Note(text)
	}
}

// readStdin reads standard input on its first call, and gives it the extension that suits its content.
func (e *environment) readStdin() error {
	if e.given[e.stdinName] != nil {
		return nil
	} else if e.options.Stdin == nil {
		return errors.New("the source - is standard input, and nothing is piped in; pipe the text in, or name a file")
	}
	data, extension, err := readUnnamed(e.options.Stdin)
	if err != nil {
		return fmt.Errorf("standard input cannot be read: %w", err)
	} else if len(bytes.TrimSpace(data)) == 0 {
		return errors.New("standard input is empty, so there is nothing to write from; " +
			"check the command before the pipe, or for a task with no source add </dev/null")
	}
	e.stdinName = rules.Stdin + extension
	e.given[e.stdinName] = data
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
func (e *environment) supplier(plan *workflow.Plan) func(name string) ([]byte, bool) {
	return func(name string) (data []byte, ok bool) {
		switch {
		case rules.IsPipe(name, rules.Stdout):
			data, err := e.state.ReadFile(name)
			return data, err == nil
		case plan != nil && facts.IsRow(name):
			return plan.Row(name)
		}
		data, ok = e.given[name]
		return data, ok
	}
}
