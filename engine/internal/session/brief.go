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

// readBrief returns as much of a brief as can be read, and an error for each part that cannot.
func (v view) readBrief(stage *workflow.Stage) (Brief, error) {
	b := Brief{
		Rejection: v.state.Stage(stage.Name).Rejection(), Tools: toolsOf(v.Plan, stage.Tools), digests: map[journal.Role]map[string]string{},
	}
	b.withholding.Patterns, b.quotedRow, b.Schema = stage.Withhold, stage.QuotedRow, v.schemaOf(stage)
	var problems []error
	note := func(err error) { problems = append(problems, err) }
	read := func(role journal.Role, with func(*rules.Tree) error) {
		tree := v.tree()
		note(with(tree))
		b.digests[role] = tree.Seen().Files()
	}
	shared := v.sharedBefore(stage)
	var err error
	b.Task, err = workflow.FillShared(stage.Task, shared)
	note(err)
	b.Within, _ = workflow.FillShared(stage.Within, shared) // A sibling stage may set a missing value later.

	globs := slices.Clone(stage.References)
	read(journal.Template, func(tree *rules.Tree) (err error) {
		if stage.HasWriter() {
			b.Outline, err = workflow.ReadOutline(tree, stage, stage.Vars)
		}
		return err
	})
	for _, heading := range b.Outline.Headings {
		for _, source := range heading.Sources {
			globs = append(globs, source.Path)
		}
	}
	read(journal.Reference, func(tree *rules.Tree) (err error) {
		b.sources, err = v.references(tree, globs, stage)
		return err
	})
	read(journal.Skill, func(tree *rules.Tree) error {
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
	})
	return b, errors.Join(problems...)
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
