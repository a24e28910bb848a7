// Package fix runs the repair loop on the files of a workspace. Every byte that it does not mend stays as it was.
//
// The package returns repairs and writes nothing.
package fix

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"unicode/utf8"

	"sluice.example/sluice/engine/internal/repair"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// A Fixer repairs the files of one workspace, one after another. It writes nothing.
type Fixer struct {
	Files   rules.TreeOptions
	Rules   []*rules.Rule
	Options rules.Options
	// Models are asked in turn. With none, or once one has failed, only findings that carry a replacement are mended.
	Models []*repair.Model
	// Tries is how often each model is asked to mend one finding.
	Tries int
	// Unsafe also mends the findings whose replacement may change the meaning.
	Unsafe bool
	// Only, if it is not nil, chooses the findings to mend.
	Only func(rule string, f api.Finding) bool
	// ModelErr holds the first error from a model. Once it is set, the Fixer makes no more calls.
	ModelErr error

	repaired map[string][]byte // The checks of later files see these repairs, whether they are written or not.
	// linkers has, for each page, the files that link to an anchor of it. It is nil until an edit changes an anchor.
	linkers map[string][]string
}

// A Repair is a file as it was and as it should be, and the findings that this mends.
type Repair struct {
	Before, After []byte
	Mended        []Mended
	// Refused has the findings whose replacement could not be applied.
	Refused []repair.Refusal
	// Found has the results that did not pass before the repair, and Err says why the file was left alone.
	// Package project sets both, and a [Fixer] neither.
	Found []rules.Result
	Err   error
}

// Mended is a finding that a repair has removed.
type Mended struct {
	api.Finding
	Rule    string
	ByModel bool
}

// A file is one being repaired.
type file struct {
	*Fixer
	name     string
	original []byte
	encoding facts.Encoding
	rules    []*rules.Rule
}

// File returns the repair of one document. Until [Fixer.Written] is called, the checks of other files see it as repaired.
func (x *Fixer) File(ctx context.Context, name string) (Repair, error) {
	tree := x.Files.NewTree()
	f := &file{Fixer: x, name: name, encoding: x.Files.Encodings.Of(name)}
	// A program would read the file on disk, not the repair being tried.
	f.rules = slices.DeleteFunc(slices.Clone(x.Rules), func(r *rules.Rule) bool { return !r.Reads(name) || r.RunsProgram() })
	var err error
	text := ""
	if f.original, err = tree.ReadFile(name); err == nil {
		text, err = tree.Decode(name, f.original)
	}
	if err != nil {
		return Repair{}, err
	}
	if again, err := f.encoding.Encode(text, f.original); err != nil || !bytes.Equal(again, f.original) {
		return Repair{}, errors.New("it cannot be saved again byte for byte; save it as UTF-8")
	} else if plain, err := facts.Decode(f.original); err == nil && plain != text && utf8.RuneCountInString(plain) < len(plain) {
		return Repair{}, errors.New("it is valid UTF-8, and the setting encoding says otherwise; correct that setting")
	}
	loop := repair.Loop{
		Path: name, Check: f.check, BrokenLinks: f.brokenLinks, Tries: x.Tries, Unsafe: x.Unsafe, Skips: f.skips,
		Parse: func(text string) (*api.Document, error) { return f.treeWithText(text).Load(name, facts.ShapeFacts()) },
	}
	if x.ModelErr == nil && facts.IsProse(name) {
		loop.Models = x.Models
	}
	result, err := loop.Run(ctx, text)
	if result.ModelErr != nil {
		x.ModelErr = result.ModelErr
	}
	if err != nil {
		return Repair{}, err
	}
	return f.finish(result)
}

// skips keeps a model too from an unsafe finding, which may be a false alarm that only a person can tell.
func (f *file) skips(finding repair.Finding) bool {
	return finding.Unsafe && !f.Unsafe || f.Only != nil && !f.Only(finding.Rule, finding.Finding) ||
		slices.ContainsFunc(f.rules, func(r *rules.Rule) bool { return r.Fix == rules.FixOff && r.Name == finding.Rule })
}

func (f *file) finish(result repair.Result) (r Repair, err error) {
	for _, change := range result.Changes {
		for _, finding := range change.Findings {
			r.Mended = append(r.Mended, Mended{finding.Finding, finding.Rule, change.ByModel})
		}
	}
	r.Before, r.Refused = f.original, result.Refused
	r.After, err = f.encoding.Encode(result.Text, f.original)
	if f.repaired == nil {
		f.repaired = map[string][]byte{}
	}
	if err == nil && r.Mended != nil {
		f.repaired[f.name] = r.After
	}
	return r, err
}

// Written discards the pending repair of name, so that later checks read that file from disk.
func (x *Fixer) Written(name string) { delete(x.repaired, name) }

// treeWith returns the workspace with the repairs so far, and with data as this file.
func (f *file) treeWith(data []byte) *rules.Tree {
	files := f.Files.With(f.name, data)
	files.Edited = f.repaired
	return files.NewTree()
}

func (f *file) treeWithText(text string) *rules.Tree {
	return f.treeWith([]byte(facts.ByteOrderMark + text))
}

// check refuses a text that the file's encoding cannot hold.
func (f *file) check(ctx context.Context, text string) (repair.Verdict, error) {
	data, err := f.encoding.Encode(text, f.original)
	if err != nil {
		return repair.Verdict{}, repair.ErrCheckIncomplete
	}
	options := f.Options
	options.Paths, options.Unabridged, options.Known = []string{f.name}, true, nil
	results, err := rules.Check(ctx, f.treeWith(data), f.rules, options)
	if err != nil {
		return repair.Verdict{}, err
	}
	return repair.VerdictOf(f.name, f.rules, results)
}
