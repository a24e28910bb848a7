package session

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/withhold"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// A Brief is the material for a stage, with its variables and shared values replaced.
type Brief struct {
	// Task is the stage's task, and Within holds the tasks of its parent stages.
	Task, Within string
	// References are the sources with the withheld text removed. They are set only for a stage that has started.
	References []workflow.File
	Outline    workflow.Outline
	Skills     []api.Skill
	Tools      []chat.Tool
	// Rejection is the message with which a person rejected an earlier draft.
	Rejection string
	// Schema is the JSON Schema that the gate checks the output against, if any.
	Schema json.RawMessage

	quotedRow string
	// filledSkills holds the text of each skill in which a variable was replaced.
	filledSkills []string
	digests      map[journal.Role]map[string]string
	// sources are the references before anything is withheld.
	sources     []workflow.File
	withholding withhold.Filter
}

// Notes returns the references that a model is given beside its task.
func (b Brief) Notes() []workflow.File {
	return slices.DeleteFunc(slices.Clone(b.References), func(f workflow.File) bool { return f.Path == b.quotedRow })
}

// Preview returns a stage, or the first item of a batch, as it would start now, for showing its first prompt.
// The error lists the inputs that are still missing. Callers may read the stage's fields, but must not start it.
func Preview(job Job, state *journal.State, stage *workflow.Stage) (*Stage, error) {
	v := newView(job, state)
	if stage.Batch != nil {
		items, err := v.items(stage)
		if len(items) == 0 {
			return &Stage{Stage: stage}, err
		}
		first := stage.Batch.Stage(items[0])
		if first.Fault != nil {
			return &Stage{Stage: stage}, first.Fault
		}
		stage = first
	}
	brief, err := v.readBrief(stage)
	s := &Stage{Stage: stage, Brief: brief}
	s.Withhold(nil)
	return s, err
}

// readBrief returns as much of a brief as can be read, and an error for each part that cannot.
func (v view) readBrief(stage *workflow.Stage) (Brief, error) {
	b := Brief{
		Rejection: v.state.Stage(stage.Name).Rejection(), Tools: toolsOf(v.job.Plan, stage.Tools), Schema: v.schemaOf(stage),
		quotedRow: stage.QuotedRow, withholding: withhold.Filter{Patterns: stage.Withhold},
	}
	var taskErr, outlineErr, referenceErr error
	shared := v.sharedBefore(stage)
	b.Task, taskErr = workflow.FillShared(stage.Task, shared)
	b.Within, _ = workflow.FillShared(stage.Within, shared) // A sibling stage may set a missing value later.

	// Each role has a tree of its own, which records the files that are read in that role.
	templates, references, skills := v.tree(), v.tree(), v.tree()
	if stage.HasWriter() {
		b.Outline, outlineErr = workflow.ReadOutline(templates, stage)
	}
	globs := slices.Clone(stage.References)
	for _, heading := range b.Outline.Headings {
		for _, source := range heading.Sources {
			globs = append(globs, source.Path)
		}
	}
	b.sources, referenceErr = v.references(references, globs, stage)
	skillErr := b.readSkills(skills, stage)
	b.digests = map[journal.Role]map[string]string{
		journal.Template: templates.Seen().Files(), journal.Reference: references.Seen().Files(), journal.Skill: skills.Seen().Files(),
	}
	return b, errors.Join(taskErr, outlineErr, referenceErr, skillErr)
}

func (b *Brief) readSkills(tree *rules.Tree, stage *workflow.Stage) error {
	for _, file := range stage.Skills {
		skill, err := workflow.ReadSkill(tree, file)
		if filled := strings.TrimSpace(stage.Vars.Fill(skill.Text)); filled != skill.Text {
			skill.Text, b.filledSkills = filled, append(b.filledSkills, filled)
		}
		b.Skills = append(b.Skills, skill)
		if err != nil {
			return err
		}
	}
	return nil
}

// references reads the files that globs match. It skips a private file that only a glob matches.
// A private file that is named is an error, unless the stage only checks: the file is then listed without its text.
func (v view) references(tree *rules.Tree, globs []string, stage *workflow.Stage) (files []workflow.File, problem error) {
	seen := map[string]bool{}
	for _, glob := range globs {
		names, err := tree.Glob(glob)
		names = slices.DeleteFunc(names, func(name string) bool { return name != glob && v.isOffLimits(name) })
		if err == nil && len(names) == 0 {
			err = fmt.Errorf("reference %s matches no file; put it there and run again", glob)
		}
		problem = errors.Join(problem, err)
		for _, name := range names {
			if seen[name] {
				continue
			}
			seen[name] = true
			file, err := stage.Vars.Read(tree, name, stage.ReadSource)
			if err != nil && (stage.HasWriter() || !errors.Is(err, rules.ErrPrivate)) {
				return files, fmt.Errorf("reference %w", err)
			}
			files = append(files, file)
		}
	}
	return files, problem
}

// digest returns a hash of all that the model is told, apart from the bytes of its input files.
func (b Brief) digest(stage *workflow.Stage) string {
	texts := append([]string{b.Task, b.Within}, b.filledSkills...)
	for _, file := range slices.Concat(b.sources, b.Outline.Templates) {
		if !rules.Covers(stage.Writable(), file.Path) {
			texts = append(texts, file.Values...)
		}
	}
	for _, re := range stage.Withhold {
		texts = append(texts, re.String())
	}
	return journal.Key(texts, stage.Mode == workflow.Tools, stage.Writable(), stage.Tools)
}
