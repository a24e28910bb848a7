package rules

import (
	"errors"
	"slices"

	"sluice.example/sluice/rules/api"
)

// ErrPrivate is the error for reading a file that the tree withholds.
var ErrPrivate = errors.New("it is private, so its text is not sent or shown; to use it, set private under [workspace] to a list that leaves it out")

// Withhold makes the tree keep the text of some files to itself. Its reading methods refuse them
// with [ErrPrivate], no hint names them, and [Check] gives them to no module or model. An expression
// or a command still judges them, and its findings then have a place but no text.
// Call it before any other method.
func (t *Tree) Withhold(private func(name string) bool) *Tree {
	t.private = private
	return t
}

func (t *Tree) isPrivate(name string) bool { return t.private != nil && t.private(name) }

// admit is the one test that a file passes before its text leaves the tree. A file that is not there is not private.
func (t *Tree) admit(name string) error {
	if t.isPrivate(name) && t.FileDigest(name) != "" {
		return ErrPrivate
	}
	return nil
}

// isLocal reports whether a rule may judge a private file: an expression stays in this process, and the user has allowed a command.
func (r *Rule) isLocal() bool { return r.Expr != "" || len(r.Command) > 0 }

// A localWorkspace lets a local rule open any file, and notes a private one that it has opened.
type localWorkspace struct {
	*Tree
	opened string
	// globs has each path and glob that the rule has asked about.
	globs []string
}

func (w *localWorkspace) Exists(name string) bool {
	w.globs = append(w.globs, name)
	return w.Tree.Exists(name)
}

func (w *localWorkspace) Glob(globs ...string) ([]string, error) {
	w.globs = append(w.globs, globs...)
	return w.Tree.Glob(globs...)
}

func (w *localWorkspace) Backlinks(name string) ([]api.Backlink, error) {
	w.globs = append(w.globs, "**/*.{md,mdx,markdown}")
	return w.Tree.Backlinks(name)
}

func (w *localWorkspace) Document(name string) (*api.Document, error) {
	doc, err := w.document(name)
	name = cleanGlob(name)
	w.globs = append(w.globs, name)
	if w.isPrivate(name) {
		w.opened = name
	}
	return doc, err
}

// withheld is the result of a module or a model for a private file. It is incomplete if the file was named, and not just matched.
func (c *check) withheld(r *Rule, name string) Result {
	isNamed := func(path string) bool { return cleanGlob(path) == name }
	if slices.ContainsFunc(r.Files, isNamed) || slices.ContainsFunc(c.Paths, isNamed) {
		return r.unjudged(name, Incomplete, ErrPrivate.Error())
	}
	return r.unjudged(name, Skipped, "the file is private")
}

// redact takes out of a result all that could quote a private file.
func redact(result *Result, private string) {
	why := "the details are not shown, since " + private + " is private"
	for i, f := range result.Findings {
		result.Findings[i] = api.Finding{
			Path: f.Path, Line: f.Line, Column: f.Column, EndLine: f.EndLine, EndColumn: f.EndColumn, Unplaced: f.Unplaced,
			Message: "the rule fails here; " + why, Suggestion: "To see them, set private under [workspace] to a list that leaves it out",
		}
	}
	if result.Status == Incomplete {
		result.Reason = "the rule could not tell; " + why
	}
	result.Evidence, result.Shared = nil, nil
}
