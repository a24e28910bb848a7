package workflow

import (
	"slices"

	"sluice.example/sluice/rules"
)

// Pipe stands for standard input among references, and for standard output among outputs.
const Pipe = "-"

// namePipes replaces each [Pipe] in a stage with the file name that stands for standard input or output.
func (p *Planner) namePipes(s *Stage) {
	if i := slices.Index(s.References, Pipe); i >= 0 {
		s.References[i] = p.Stdin
	}
	if i := slices.Index(s.Outputs, Pipe); i >= 0 {
		s.Outputs[i] = rules.Stdout + outputExtension(s.Checks)
	}
}

// outputExtension returns the extension for an output that its author has not named.
func outputExtension(checks []*rules.Rule) string {
	if slices.ContainsFunc(checks, func(r *rules.Rule) bool { return r.Wasm == SchemaRule }) {
		return ".json"
	}
	return ".md"
}

// ReadsStdin reports whether any of the stages has a reference of [Pipe].
func ReadsStdin(specs []Spec) bool {
	return slices.ContainsFunc(specs, func(spec Spec) bool { return slices.Contains(spec.References, Pipe) || ReadsStdin(spec.Stages) })
}

// WritesStdout reports whether any of the stages has an output of [Pipe].
func WritesStdout(specs []Spec) bool {
	return slices.ContainsFunc(specs, func(spec Spec) bool { return slices.Contains(spec.Outputs, Pipe) || WritesStdout(spec.Stages) })
}
