package workflow

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// SkillsDir is the workspace's folder of skills. No model may write in it.
const SkillsDir = "skills"

// sharedSkillsDir is the folder that coding agents share. It is looked in second, and no model may write in it either.
const sharedSkillsDir = ".agents/skills"

const skillFile = "SKILL.md"

// SkillFolders lists the folders in which skills are looked for.
func SkillFolders() []string { return []string{SkillsDir, sharedSkillsDir} }

// skillPath returns the path of a skill's file. If the skill does not exist, the path is in [SkillsDir].
func (p *Planner) skillPath(name string) string {
	own, shared := path.Join(SkillsDir, name, skillFile), path.Join(sharedSkillsDir, name, skillFile)
	if !p.Tree.Exists(own) && p.Tree.Exists(shared) {
		return shared
	}
	return own
}

func (p *Planner) checkSkill(name, file string) error {
	if slices.Contains(SkillFolders(), path.Dir(path.Dir(file))) && p.Tree.Exists(file) {
		_, err := ReadSkill(p.Tree, file)
		return err
	}
	known, _ := p.Tree.Glob(path.Join(SkillsDir, "*", skillFile), path.Join(sharedSkillsDir, "*", skillFile))
	for i := range known {
		known[i] = path.Base(path.Dir(known[i]))
	}
	return fmt.Errorf("there is no %s/%s/%s; %s", SkillsDir, name, skillFile, wording.DidYouMean(name, known))
}

// ReadSkill returns a skill's instructions: what follows its front matter, or else its description.
func ReadSkill(tree *rules.Tree, file string) (api.Skill, error) {
	skill := api.Skill{Name: path.Base(path.Dir(file)), Path: file}
	text, err := ReadText(tree, file)
	if err != nil {
		return skill, fmt.Errorf("skill %w", err)
	}
	doc, err := facts.Parse(file, []byte(text), []string{"meta"})
	if err != nil {
		return skill, fmt.Errorf("%s: %w", file, err)
	} else if f := doc.Syntax; f != nil {
		return skill, fmt.Errorf("%s:%d: %s; %s", file, f.Line, f.Message, f.Suggestion)
	}
	_, skill.Text = facts.CutFrontMatter(text)
	if skill.Text == "" {
		skill.Text, _ = doc.Meta["description"].(string)
	}
	skill.Text = strings.TrimSpace(skill.Text)
	if skill.Text == "" {
		return skill, fmt.Errorf("%s is empty; write the skill's instructions in it", file)
	}
	return skill, nil
}
