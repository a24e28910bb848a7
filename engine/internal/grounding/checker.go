package grounding

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// Rule is the name under which users ask for the comparison. It runs in the host, because the Markdown parser would
// make the std module 40% larger and its other checkers 30% slower.
const Rule = "std/grounded"

type arguments struct {
	Kinds []Kind   `json:"kinds"`
	Allow []string `json:"allow"`
}

// wants reports whether a flag is of a kind that the rule asks for. Figures include dates.
func (args arguments) wants(_ Statement, f Flag) bool {
	if args.Kinds == nil {
		return f.Kind != Wording && f.Kind != Values
	}
	return slices.Contains(args.Kinds, f.Kind) || f.Kind == Dates && slices.Contains(args.Kinds, Figures)
}

// Checker returns the checker of a rule with these arguments. It compares each document with the pass's context.
func Checker(given map[string]any) (api.Checker, error) {
	const description = "The figures, dates, names, code, quotations and sense are those of the sources"
	var args arguments
	data, _ := json.Marshal(given) // The arguments came from TOML.
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	isUnknown := func(k Kind) bool { return !slices.Contains(Kinds(), k) }
	if decoder.Decode(&args) != nil || args.Kinds != nil && len(args.Kinds) == 0 || slices.ContainsFunc(args.Kinds, isUnknown) {
		return api.Checker{}, fmt.Errorf(
			"the arguments of %s are allow, a list of texts, and kinds, a list of some of %v; it was given %s", Rule, Kinds(), data)
	}
	return api.Checker{Facts: []string{"raw"}, Description: description, Check: args.check}, nil
}

func (args arguments) check(ctx context.Context, pass *api.Pass) (all []api.Finding, _ error) {
	const mostEvidence = 100 // This limit is for each document.
	if len(pass.Context) == 0 {
		return nil, errors.New("there are no sources; name them with the rule's context, or the stage's references")
	}
	var files []File
	for _, doc := range pass.Context {
		files = append(files, File{doc.Path, doc.Raw})
	}
	sources, err := NewSources(files, strings.Join(args.Allow, "\n"))
	if err != nil {
		return nil, err
	}
	for _, doc := range pass.Documents {
		text := facts.UnixLines(doc.Raw)
		statements, err := sources.Compare(doc.Path, text)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		findings, evidence := Findings(doc.Path, text, statements, args.wants)
		all, pass.Evidence = append(all, findings...), append(pass.Evidence, evidence[:min(len(evidence), mostEvidence)]...)
	}
	return all, nil
}
