package main

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sluice.example/sluice/guests/sdk"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/wording"
)

var covered = sdk.Checker{
	Name:        "covered",
	Description: "The document uses every fact of the sources",
	Facts:       []string{"sentences", "tables"},
	Params: `{"type":"object","additionalProperties":false,"properties":{
		"match":{"type":"string",
			"description":"A pattern for the source sentences that must be used, such as . for all; the default is those with a figure"}}}`,
	Check: eachDocument(coveredArgs{}, checkCovered),
}

const mostEvidence = 100 // This limit is for each document.

type coveredArgs struct {
	Match string `json:"match"`
}

// A statement is a sentence or a table's row, with what it is about.
type statement struct {
	sdk.Span
	terms   map[string]bool
	figures []wording.Figure
}

func statementsOf(doc *sdk.Document) (all []statement) {
	spans := slices.Clone(doc.Sentences)
	for _, table := range doc.Tables {
		for i, row := range table.Rows {
			spans = append(spans, sdk.Span{Text: strings.Join(row, "; ") + "; ", Line: table.Line + 2 + i, Column: 1})
		}
	}
	for _, span := range spans {
		s, rest, at := statement{Span: span}, "", 0
		for f := range wording.Figures(span.Text) {
			s.figures, rest, at = append(s.figures, f), rest+span.Text[min(at, f.Start):f.Start]+" ", f.End
		}
		s.terms = wording.Terms(rest + span.Text[at:])
		all = append(all, s)
	}
	return all
}

func checkCovered(pass *sdk.Pass, doc *sdk.Document, args coveredArgs) (findings []sdk.Finding, _ error) {
	if len(pass.Context) == 0 {
		return nil, errors.New("there are no sources; name them with the rule's context, or the stage's references")
	}
	chosen, err := regexp.Compile("(?i)" + args.Match)
	if err != nil {
		return nil, errors.New("args.match is no regular expression: " + err.Error())
	}
	written := newIndex(statementsOf(doc))
	for _, source := range pass.Context {
		// An addition belongs after the place that uses the source's last sentence before it.
		var neighbour sdk.Span
		for _, s := range statementsOf(source) {
			place := fmt.Sprint(source.Path, ":", s.Line)
			where, isUsed := written.find(s)
			if isUsed {
				neighbour = where
			}
			switch {
			case !chosen.MatchString(s.Text), args.Match == "" && len(s.exactFigures()) == 0:
			case !isUsed:
				findings = append(findings, at(neighbour, sdk.Finding{
					Message: fmt.Sprintf("%s is not used: %s", place, excerpt(s.Text)), Expected: s.Text, Where: api.After,
					Suggestion: "Say this in your own words: " + s.Text,
				}))
			case len(pass.Evidence) < mostEvidence:
				pass.Evidence = append(pass.Evidence, at(where, sdk.Finding{Path: doc.Path, Message: place + " is used: " + excerpt(s.Text)}))
			}
		}
	}
	return findings, nil
}

// An index has a document's statements by each term and figure that they have.
type index struct {
	statements []statement
	with       map[string][]int
}

func newIndex(statements []statement) index {
	ix := index{statements, map[string][]int{}}
	for i, s := range statements {
		for _, key := range s.keys() {
			ix.with[key] = append(ix.with[key], i)
		}
	}
	return ix
}

// exactFigures leaves out a figure of speech, such as "one".
func (s statement) exactFigures() []wording.Figure {
	return slices.DeleteFunc(slices.Clone(s.figures), wording.Figure.Casual)
}

func (s statement) keys() []string {
	keys := slices.Sorted(maps.Keys(s.terms))
	for _, f := range s.figures {
		keys = append(keys, "#"+f.Value)
	}
	return keys
}

// find returns the statement that is most like a source's statement. The latter is used if the former and its neighbours
// have all of its figures and some of its words, or half of its words if it has no figure.
func (ix index) find(source statement) (_ sdk.Span, isUsed bool) {
	const commonest, tried = 200, 3 // A key that more statements have is counted in these alone, which bounds the cost.
	shared := map[int]int{}
	for _, key := range source.keys() {
		for _, i := range ix.with[key][:min(len(ix.with[key]), commonest)] {
			shared[i]++
		}
	}
	best := slices.SortedFunc(maps.Keys(shared), func(a, b int) int { return (shared[b]-shared[a])*len(ix.statements) + a - b })
	for _, i := range best[:min(len(best), tried)] {
		terms, lacking, least := map[string]bool{}, source.exactFigures(), 0.5
		if len(lacking) > 0 {
			least = 0.2
		}
		for _, near := range ix.statements[max(0, i-1):min(len(ix.statements), i+2)] {
			maps.Copy(terms, near.terms)
			lacking = slices.DeleteFunc(lacking, func(f wording.Figure) bool {
				return slices.ContainsFunc(near.figures, func(own wording.Figure) bool { return own.Supports(f) || f.Supports(own) })
			})
		}
		if len(lacking) == 0 && (len(source.terms) == 0 || wording.Shared(source.terms, terms) >= least) {
			return ix.statements[i].Span, true
		}
	}
	return sdk.Span{}, false
}
