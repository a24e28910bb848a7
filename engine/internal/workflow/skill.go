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

const skillFile = "SKILL.md"

// SkillFolders lists the folders in which skills are looked for: the workspace's own, and then the one that coding agents share.
// No model may write in them.
func SkillFolders() []string { return []string{"skills", ".agents/skills"} }

// findSkill returns the path of a skill's file, and an error if that cannot be used. A missing skill gets a path in the first folder.
func (p *Planner) findSkill(name string) (string, error) {
	folders := SkillFolders()
	var globs []string
	for _, folder := range folders {
		if file := path.Join(folder, name, skillFile); slices.Contains(folders, path.Dir(path.Dir(file))) && p.Tree.Exists(file) {
			_, err := ReadSkill(p.Tree, file)
			return file, err
		}
		globs = append(globs, path.Join(folder, "*", skillFile))
	}
	known, _ := p.Tree.Glob(globs...)
	for i := range known {
		known[i] = path.Base(path.Dir(known[i]))
	}
	err := fmt.Errorf("there is no %s/%s/%s; %s", folders[0], name, skillFile, wording.DidYouMean(name, known))
	return path.Join(folders[0], name, skillFile), err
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
