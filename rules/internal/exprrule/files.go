package exprrule

import (
	"errors"
	"fmt"
	"io/fs"

	"sluice.example/sluice/rules/api"
)

func (e *env) doc(path string) *api.Document {
	doc, err := e.mustWorkspace().Document(path)
	if errors.Is(err, fs.ErrNotExist) {
		e.sawAbsence = true
		return nil
	}
	if err != nil {
		panic(fmt.Errorf("doc(%q): %w", path, err))
	}
	if doc.Syntax != nil {
		panic(fmt.Errorf("doc(%q): line %d: %s", path, doc.Syntax.Line, doc.Syntax.Message))
	}
	return doc
}

func (e *env) exists(path string) bool { return e.mustWorkspace().Exists(path) }

func (e *env) mustWorkspace() api.Workspace {
	if e.workspace == nil {
		panic(errors.New("there is no workspace to read other files from"))
	}
	return e.workspace
}

func (e *env) glob(pattern string) []string {
	names, err := e.mustWorkspace().Glob(pattern)
	if err != nil {
		panic(fmt.Errorf("glob(%q): %w", pattern, err))
	}
	return names
}

func (e *env) backlinks(...any) any {
	links, err := e.mustWorkspace().Backlinks(e.Path)
	if err != nil {
		panic(fmt.Errorf("backlinks: %w", err))
	}
	return links
}
