package rules

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"sluice.example/sluice/rules/facts"
)

// A Trial is a rule's result on one of its examples.
type Trial struct {
	// Example counts from 1 within the pass or the fail list.
	Example int    `json:"example"`
	Text    string `json:"text"`
	Want    Status `json:"want"`
	Result  Result `json:"result"`
}

// Try runs the rule on each of its examples, as a file of the workspace fsys.
// After a line "-- NAME --", an example's text is another file that it can refer to.
func (r *Rule) Try(ctx context.Context, fsys fs.FS, links Links) ([]Trial, error) {
	return r.TryIn(ctx, func() *Tree { return NewTree(fsys, links) })
}

// TryIn is like [Rule.Try], and puts each example in a tree that newTree makes, which may withhold private files.
func (r *Rule) TryIn(ctx context.Context, newTree func() *Tree) ([]Trial, error) {
	alone := *r
	alone.Files, alone.Exclude, alone.needs = nil, nil, nil
	name := r.exampleName()
	var trials []Trial
	for i, text := range slices.Concat(r.Examples.Pass, r.Examples.Fail) {
		trial := Trial{Example: i + 1, Text: text, Want: Pass}
		if i >= len(r.Examples.Pass) {
			trial.Example, trial.Want = i+1-len(r.Examples.Pass), Fail
		}
		tree, archive := newTree(), txtar.Parse([]byte(text))
		tree.Put(name, archive.Comment)
		files := []string{name}
		for _, file := range archive.Files {
			tree.Put(cleanGlob(file.Name), file.Data)
			if r.Scope == ProjectScope {
				files = append(files, cleanGlob(file.Name))
			}
		}
		// As in a gate, the example's files are all that a rule for the whole project gets.
		results, err := Check(ctx, tree, []*Rule{&alone}, Options{Files: files, Gating: true})
		if err != nil {
			return nil, err
		}
		trial.Result = results[0]
		if i := slices.IndexFunc(results, func(r Result) bool { return r.Rule == alone.Name && r.Status != Pass }); i >= 0 {
			trial.Result = results[i]
		}
		trials = append(trials, trial)
	}
	return trials, nil
}

// Held reports whether the example came out as its author said. A rule that
// skips an example has not failed it.
func (t Trial) Held() bool {
	return t.Result.Status == t.Want || t.Want == Pass && t.Result.Status == Skipped
}

// exampleName gives an example the format of the rule's first glob.
func (r *Rule) exampleName() string {
	if len(r.Files) > 0 {
		extension, _, _ := strings.Cut(strings.Trim(path.Ext(r.Files[0]), ".{}"), ",")
		if name := "example." + extension; facts.Format(name) != "text" || extension == "txt" {
			return name
		}
	}
	return "example.md"
}
