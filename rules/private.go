package rules

import (
	"errors"
	"slices"

	"sluice.example/sluice/rules/api"
)

// ErrPrivate is the error for reading a file that the tree withholds.
var ErrPrivate = errors.New("it is private, so its text is not sent or shown; " +
	"to use it, add its path with a ! before it to workspace.private")

func (t *Tree) isPrivate(name string) bool {
	return t.options.Private != nil && t.privacy.get(name, func(string) bool { return t.options.Private(name, !t.isUnlinked(name)) })
}

// admit is the one test that a file passes before its text leaves the tree. A file that is not there is not private.
func (t *Tree) admit(name string) error {
	if t.isPrivate(name) && t.FileDigest(name) != "" {
		return ErrPrivate
	}
	return nil
}

// isLocal reports whether a rule may judge a private file: an expression stays in this process, and the user has allowed a command.
// To skip the file would switch off a rule that the user has written for it.
func (r *Rule) isLocal() bool { return r.Expr != "" || len(r.Command) > 0 }

// A ruleWorkspace notes that a rule has used the workspace. It lets a local rule open any file, and notes a private one that it has opened.
type ruleWorkspace struct {
	*Tree
	rule   *Rule
	opened string
	// isAsked says that the rule's result may depend on other files.
	isAsked bool
}

func (w *ruleWorkspace) Exists(name string) bool {
	w.isAsked = true
	return w.Tree.Exists(name)
}

func (w *ruleWorkspace) Glob(globs ...string) ([]string, error) {
	w.isAsked = true
	return w.Tree.Glob(globs...)
}

func (w *ruleWorkspace) Backlinks(name string) ([]api.Backlink, error) {
	w.isAsked = true
	return w.Tree.Backlinks(name)
}

func (w *ruleWorkspace) Document(name string) (*api.Document, error) {
	if packed := w.rule.packed[name]; packed != nil {
		return packed()
	}
	name, w.isAsked = cleanGlob(name), true
	if !w.rule.isLocal() {
		return w.Tree.Document(name)
	} else if w.isPrivate(name) {
		w.opened = name
	}
	return w.document(name)
}

// withheld is the result of a module or a model for a private file. It is incomplete if the file was named, and not just matched.
func (c *check) withheld(r *Rule, name string) Result {
	isNamed := func(path string) bool { return cleanGlob(path) == name }
	if slices.ContainsFunc(r.Files, isNamed) || slices.ContainsFunc(c.Paths, isNamed) {
		return r.notRun(name, Incomplete, ErrPrivate.Error())
	}
	return r.notRun(name, Skipped, "the file is private")
}

// redact takes out of a result all that could quote a private file.
func redact(result *Result, private string) {
	why := "the details are not shown, since " + private + " is private"
	for i, f := range result.Findings {
		result.Findings[i] = api.Finding{
			Path: f.Path, Line: f.Line, Column: f.Column, EndLine: f.EndLine, EndColumn: f.EndColumn, Unplaced: f.Unplaced,
			Message: "the rule fails here; " + why, Suggestion: "To see them, add \"!" + private + "\" to workspace.private",
		}
	}
	if result.Status == Incomplete {
		result.Reason = "the rule could not tell; " + why
	}
	result.Evidence, result.Shared = nil, nil
}
