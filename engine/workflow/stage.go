// Package workflow turns the stages of a configuration into a plan, finding
// every mistake that can be found before a model is called.
package workflow

import (
	"fmt"
	"strings"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/exprrule"
)

// A Spec is a stage as its author wrote it.
type Spec struct {
	Name        string   `toml:"name"`
	Description string   `toml:"description"`
	Task        []string `toml:"task"`
	References  []string `toml:"references"`
	Template    string   `toml:"template"`
	Outputs     []string `toml:"outputs"`
	Mode        Mode     `toml:"mode"`
	Attempts    int      `toml:"attempts" min:"1"`
	// An entry that was written as a string has that string as its Name.
	Checks  []rules.Spec `toml:"checks"`
	Observe []rules.Spec `toml:"observe"`
}

// A Mode is how a model's replies become a stage's output.
type Mode string

// The modes. A stage without a task has none.
const (
	// Write makes one reply the whole file.
	Write Mode = "write"
	// Sections lays out the outline and has the model write under each heading.
	Sections Mode = "sections"
)

// A Stage is ready to run: its variables are replaced and its rules compiled.
type Stage struct {
	Name string
	Task string
	// References may be globs, which wait until the stage starts.
	References []string
	Template   string
	Outputs    []string
	Mode       Mode
	Attempts   int

	Checks, Observe []*rules.Rule
	// Demands are what the gate is known to require of the output.
	Demands exprrule.Demands
}

// A Plan is the stages in the order in which they run.
type Plan struct {
	Vars   Vars
	Stages []*Stage
}

// taskText numbers the steps, if there are several.
func taskText(steps []string) string {
	if len(steps) == 1 {
		return strings.TrimSpace(steps[0])
	}
	var out strings.Builder
	for i, step := range steps {
		fmt.Fprintf(&out, "%d. %s\n", i+1, strings.TrimSpace(step))
	}
	return strings.TrimSpace(out.String())
}

// IsGlob reports whether a path has wildcards.
func IsGlob(path string) bool { return strings.ContainsAny(path, "*?{") }

// Written lists the files that a model writes.
func (p *Plan) Written() (outputs []string) {
	for _, stage := range p.Stages {
		if stage.Task != "" {
			outputs = append(outputs, stage.Outputs...)
		}
	}
	return outputs
}
