package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// showFacts goes on past a file that cannot be read, or whose data does not parse.
func (a *app) showFacts(ctx context.Context, in *input) error {
	// A private file is printed only if the user has named it.
	withheld := in.tree()
	files := withheld.Options()
	files.Private = nil
	tree := files.NewTree()
	names, err := tree.Find(in.paths...)
	if err != nil {
		return err
	}
	var worst error
	for _, name := range names {
		if err := ctx.Err(); err != nil {
			return err
		}
		from := withheld
		if slices.Contains(in.paths, name) {
			from = tree
		}
		doc, err := from.Load(name, api.FactNames())
		if errors.Is(err, rules.ErrPrivate) {
			a.stderr.Notef("%s is private, so it is left out; name it to see its facts", name)
			continue
		} else if err != nil {
			a.stderr.Notef("%s: %v", name, err)
			worst = exitIncomplete
			continue
		}
		if f := doc.Syntax; f != nil {
			a.stderr.Notef("%s:%d:%d: %s. %s", name, f.Line, f.Column, f.Message, f.Suggestion)
			worst = cmp.Or[error](worst, exitFailed)
		}
		if err := writeJSON(a.stdout, doc); err != nil {
			return err
		}
	}
	return worst
}
