// Package engine is the session: it hands out each stage's brief, writes what
// a driver submits, and runs the gate. It calls no model. Only the gate passes
// a stage; a driver's word counts for nothing.
package engine

import (
	"fmt"
	"slices"

	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/engine/workspace"
	"sluice.example/sluice/rules"
)

// A Session is one run of a plan.
type Session struct {
	plan      *workflow.Plan
	workspace *workspace.Workspace
	links     rules.Links
	stages    []StageReport
	next      int
}

// NewSession returns a session whose stages are all pending.
func NewSession(plan *workflow.Plan, w *workspace.Workspace, links rules.Links) *Session {
	s := &Session{plan: plan, workspace: w, links: links}
	for _, stage := range plan.Stages {
		s.stages = append(s.stages, StageReport{Name: stage.Name, Status: Pending, Outputs: []string{}, Results: []rules.Result{}})
	}
	return s
}

// Next returns the stage to work on, or nil when all have passed or one has not.
func (s *Session) Next() *Stage {
	if s.next == len(s.stages) || s.next > 0 && s.stages[s.next-1].Status != Passed {
		return nil
	}
	s.next++
	return &Stage{Stage: s.plan.Stages[s.next-1], session: s, report: &s.stages[s.next-1]}
}

// tree is the workspace as it is now.
func (s *Session) tree() *rules.Tree { return rules.NewTree(s.workspace.FS(), s.links) }

// A Brief is the material for a stage, read when the stage starts.
type Brief struct {
	References []Reference
	Outline    workflow.Outline
}

// A Reference is a file's text, with its variables replaced.
type Reference struct{ Path, Text string }

func (s *Session) brief(stage *workflow.Stage) (Brief, error) {
	var brief Brief
	tree := s.tree()
	globs := slices.Clone(stage.References)
	if stage.Task != "" {
		var err error
		if brief.Outline, err = workflow.ReadOutline(tree, stage, s.plan.Vars); err != nil {
			return brief, err
		}
		for _, heading := range brief.Outline.Headings {
			for _, source := range heading.Sources {
				globs = append(globs, source.Path)
			}
		}
	}
	seen := map[string]bool{}
	for _, glob := range globs {
		names, err := tree.Glob(glob)
		if err != nil {
			return brief, err
		}
		if len(names) == 0 {
			return brief, fmt.Errorf("reference %s has gone since the run began; put it back and run again", glob)
		}
		for _, name := range names {
			if seen[name] {
				continue
			}
			text, err := workflow.ReadText(tree, name)
			if err != nil {
				return brief, fmt.Errorf("reference %w", err)
			}
			seen[name], brief.References = true, append(brief.References, Reference{name, s.plan.Vars.Fill(text)})
		}
	}
	return brief, nil
}
