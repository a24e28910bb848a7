package rules

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// Examples are small documents that a rule must pass or fail.
type Examples struct {
	Pass []string  `toml:"pass" json:"pass,omitempty"`
	Fail []Failure `toml:"fail" json:"fail,omitempty"`
}

// A Failure is a document that a rule must fail, with one finding that has all that is set here. It may be written as its text alone.
type Failure struct {
	Text        string  `toml:"text" json:"text"`
	Line        int     `toml:"line" json:"line,omitempty"`
	Column      int     `toml:"column" json:"column,omitempty"`
	Replacement *string `toml:"replacement" json:"replacement,omitempty"`
}

// failureTable is a [Failure] without its ways of being read and written.
type failureTable Failure

// UnmarshalTOML implements [toml.Unmarshaler].
func (f *Failure) UnmarshalTOML(value any) error {
	if text, ok := value.(string); ok {
		f.Text = text
		return nil
	}
	data, _ := json.Marshal(value) // What it cannot hold does not decode.
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if decoder.Decode((*failureTable)(f)) != nil {
		return errors.New(`an example must be text, or a table such as { text = "...", line = 1, column = 4, replacement = "..." }`)
	}
	return nil
}

// MarshalJSON implements [json.Marshaler].
func (f Failure) MarshalJSON() ([]byte, error) {
	if f == (Failure{Text: f.Text}) {
		return json.Marshal(f.Text)
	}
	return json.Marshal(failureTable(f))
}

// lacking says how some findings fall short of the one that is wanted, or returns "".
func (f Failure) lacking(findings []api.Finding) string {
	describe := func(line, column int, replacement *string) string {
		var parts []string
		if f.Line > 0 {
			parts = append(parts, fmt.Sprint("line ", line))
		}
		if f.Column > 0 {
			parts = append(parts, fmt.Sprint("column ", column))
		}
		if f.Replacement != nil && replacement == nil {
			parts = append(parts, "no replacement")
		} else if f.Replacement != nil {
			parts = append(parts, fmt.Sprintf("the replacement %q", *replacement))
		}
		return strings.Join(parts, ", ")
	}
	want := describe(f.Line, f.Column, f.Replacement)
	isWanted := func(got api.Finding) bool { return describe(got.Line, got.Column, got.Replacement) == want }
	if len(findings) == 0 || slices.ContainsFunc(findings, isWanted) {
		return ""
	}
	return fmt.Sprintf("should have a finding with %s, but its first has %s",
		want, describe(findings[0].Line, findings[0].Column, findings[0].Replacement))
}

// A Trial is a rule's result on one of its examples.
type Trial struct {
	// Example counts from 1 within the pass or the fail list.
	Example int    `json:"example"`
	Text    string `json:"text"`
	Want    Status `json:"want"`
	Result  Result `json:"result"`
	// Lacking says how the findings differ from the one that the example names.
	Lacking string `json:"lacking,omitempty"`
}

// Try runs the rule on each of its examples, as a file of a workspace. Ask may be nil, unless the rule asks a model.
// After a line "-- NAME --", an example's text is another file that it can refer to.
func (r *Rule) Try(ctx context.Context, workspace TreeOptions, ask Asker) ([]Trial, error) {
	alone := *r
	alone.Files, alone.Exclude, alone.needs = nil, nil, nil
	name := r.exampleName()
	var trials []Trial
	var examples []Failure
	for _, text := range r.Examples.Pass {
		examples = append(examples, Failure{Text: text})
	}
	for i, example := range append(examples, r.Examples.Fail...) {
		trial := Trial{Example: i + 1, Text: example.Text, Want: Pass}
		if i >= len(r.Examples.Pass) {
			trial.Example, trial.Want = i+1-len(r.Examples.Pass), Fail
		}
		archive := txtar.Parse([]byte(example.Text))
		tree, files := workspace.With(name, workspace.Encodings.Bytes(name, string(archive.Comment))), []string{name}
		for _, file := range archive.Files {
			other := cleanGlob(file.Name)
			tree = tree.With(other, workspace.Encodings.Bytes(other, string(file.Data)))
			if r.Scope == ProjectScope {
				files = append(files, other)
			}
		}
		// As in a gate, the example's files are all that a rule for the whole project gets.
		results, err := Check(ctx, tree.NewTree(), []*Rule{&alone}, Options{Files: files, Gating: true, Ask: ask})
		if err != nil {
			return nil, err
		}
		trial.Result = results[0]
		if i := slices.IndexFunc(results, func(r Result) bool { return r.Rule == alone.Name && r.Status != Pass }); i >= 0 {
			trial.Result = results[i]
		}
		trial.Lacking = example.lacking(trial.Result.Findings)
		trials = append(trials, trial)
	}
	return trials, nil
}

// Held reports whether the example came out as its author said. A rule that
// skips an example has not failed it.
func (t Trial) Held() bool {
	return t.Result.Status == t.Want && t.Lacking == "" || t.Want == Pass && t.Result.Status == Skipped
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
