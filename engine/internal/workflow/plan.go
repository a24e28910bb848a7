package workflow

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/workspace"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/wording"
)

// A Planner makes a plan. Its errors are [*KeyError]s, unless they name a template's line or a flag.
type Planner struct {
	Rules *Rulebook
	Tree  *rules.Tree
	// Tools are the custom tools, and MakeTool builds each from its spec.
	Tools    map[string]ToolSpec
	MakeTool func(ToolSpec) (api.Tool, error)
	Policy   workspace.Policy
	// Attempts and Turns are the defaults for a stage.
	Attempts, Turns int
	// Skip names stages to leave out.
	Skip []string
	// Lenient lets references be missing, for a plan that will only be reported on.
	Lenient bool
	// Stdin is the name of the file that a reference of - stands for.
	Stdin string

	plan *Plan
	// written lists what the stages so far may write.
	written []string
}

// Plan resolves the stages, and compiles every rule and tool, used or not.
func (p *Planner) Plan(specs []Spec) (*Plan, error) {
	if _, err := p.Rules.Named(); err != nil {
		return nil, err
	}
	p.Policy.Protected = append(slices.Clip(p.Policy.Protected), SkillFolders()...)
	p.plan, p.written = &Plan{Vars: p.Rules.compiler.Vars, Tools: map[string]api.Tool{}}, nil
	for _, name := range slices.Sorted(maps.Keys(p.Tools)) {
		if err := p.addTool(name, p.Tools[name]); err != nil {
			return nil, err
		}
	}
	if err := p.addStages(nil, specs, &Stage{Attempts: p.Attempts}); err != nil {
		return nil, err
	}
	var names []string
	for _, s := range p.plan.Stages {
		names = append(names, s.Name)
		for _, rule := range s.Rules() {
			p.protectScripts(append([]string{rule.Script}, rule.Command...))
		}
	}
	for _, name := range p.Skip {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("--skip: no stage is named %q; %s", name, wording.DidYouMean(name, names))
		}
	}
	p.plan.Policy = p.Policy
	return p.plan, nil
}

func (p *Planner) addTool(name string, spec ToolSpec) error {
	key, e := Key{"tools", name}, expander{vars: p.plan.Vars}
	spec.Command = e.list(key.With("command"), spec.Command)
	switch {
	case e.err != nil:
		return e.err
	case slices.Contains(BuiltInTools(), name):
		return key.errorf("%s is a built-in tool; choose another name", name)
	case (spec.Wasm == "") == (len(spec.Command) == 0):
		return key.errorf("a tool needs exactly one of the keys wasm and command")
	}
	tool, err := p.MakeTool(spec)
	if err != nil {
		return key.errorf("tool %s: %w", name, err)
	}
	tool.Name, tool.Description = name, cmp.Or(p.plan.Vars.Fill(spec.Description), tool.Description, "Run "+strings.Join(spec.Command, " "))
	p.plan.Tools[name] = tool
	p.protectScripts(spec.Command)
	return nil
}

// protectScripts keeps a model from rewriting what a command runs, unless a stage names that file as its output.
func (p *Planner) protectScripts(argv []string) {
	for _, arg := range argv {
		isOutput := slices.ContainsFunc(p.plan.Stages, func(s *Stage) bool { return slices.Contains(s.Outputs, cleanPath(arg)) })
		if name := cleanPath(arg); p.Tree.Exists(name) && !p.Tree.IsFolder(name) && !isOutput {
			p.Policy.Protected = append(p.Policy.Protected, name)
		}
	}
}

func (p *Planner) addStages(key Key, specs []Spec, parent *Stage) error {
	for i, spec := range specs {
		plan := p.planStage
		if spec.ForEach != nil {
			plan = p.planBatch
		}
		s, err := plan(key.With("stages").With(i), spec, parent)
		if err != nil {
			return err
		} else if slices.ContainsFunc(p.plan.Stages, func(other *Stage) bool { return other.Name == s.Name }) {
			return s.Key.With("name").errorf("two stages are named %q; rename one", s.Name)
		}
		p.plan.Stages = append(p.plan.Stages, s)
		if !s.Skip {
			p.written = append(p.written, s.Writable()...)
		}
		if !s.Skip && s.Gather != "" {
			p.written = append(p.written, s.Gather)
		}
	}
	return nil
}

// planStage adds a stage's children to the plan, and returns the stage.
func (p *Planner) planStage(key Key, spec Spec, parent *Stage) (*Stage, error) {
	if spec.Gather != "" {
		return nil, key.With("gather").errorf("only a stage with for_each has results to gather; add that, or remove gather")
	}
	s, err := p.expand(key, spec, parent)
	if err != nil {
		return nil, err
	}
	first := len(p.plan.Stages)
	if err := p.addStages(key, spec.Stages, s); err != nil {
		return nil, err
	}
	return s, p.settle(s, spec, p.plan.Stages[first:])
}

// expand replaces a stage's variables, and gives it what it inherits.
func (p *Planner) expand(key Key, spec Spec, parent *Stage) (*Stage, error) {
	e, paths := expander{vars: p.plan.Vars}, expander{vars: p.plan.Vars.forPaths()}
	s := &Stage{
		Key: key, Name: spec.Name, Parent: parent.Name, Vars: p.plan.Vars,
		Description: e.text(key.With("description"), spec.Description),
		Task:        taskText(e.list(key.With("task"), spec.Task)),
		Within:      strings.TrimSpace(parent.Within + "\n" + parent.Task),
		References:  cleanPaths(e.list(key.With("references"), spec.References)),
		Outputs:     cleanPaths(paths.list(key.With("outputs"), spec.Outputs)),
		Writes:      cleanPaths(paths.list(key.With("writes"), spec.Writes)),
		Skills:      slices.Clone(parent.Skills),
		Tools:       spec.Tools,
		Mode:        Mode(strings.ToLower(string(spec.Mode))),
		Grounding:   cmp.Or(spec.Grounding, parent.Grounding),
		Models:      e.list(key.With("model"), spec.Models),
		Attempts:    cmp.Or(spec.Attempts, parent.Attempts),
		Turns:       p.Turns,
		Skip:        spec.Skip || parent.Skip || slices.Contains(p.Skip, spec.Name),
	}
	if len(s.Models) == 0 {
		s.Models = parent.Models
	}
	if spec.Template != "" {
		s.Template = cleanPath(e.text(key.With("template"), spec.Template))
	}
	switch {
	case e.err != nil, paths.err != nil:
		return nil, cmp.Or(e.err, paths.err)
	case s.Name == "":
		return nil, key.errorf(`the stage has no name; add name = "..."`)
	case s.Task == "" && spec.Task != nil:
		return nil, key.With("task").errorf("the task is empty; write one, or remove the key for a stage that only checks")
	}
	s.Withhold = slices.Clone(parent.Withhold)
	for i, pattern := range spec.Withhold {
		re, err := CompilePattern(p.plan.Vars.Fill(pattern))
		if err != nil {
			return nil, key.With("withhold").With(i).errorf("%q is no regular expression; "+
				"put a backslash before each of ( ) [ ] + * ? that stands for itself", pattern)
		} else if re.MatchString("") {
			return nil, key.With("withhold").With(i).errorf("%q matches every sentence; write a word that the secret ones have", pattern)
		}
		s.Withhold = append(s.Withhold, re)
	}
	for i, name := range spec.Skills {
		if file, err := p.findSkill(name); err != nil && !p.Lenient {
			return nil, key.With("skills").With(i).wrap(err)
		} else if !slices.Contains(s.Skills, file) {
			s.Skills = append(s.Skills, file)
		}
	}
	return s, nil
}

func (p *Planner) settle(s *Stage, spec Spec, children []*Stage) (err error) {
	key := s.Key
	s.Checks, err = p.Rules.entries(key.With("checks"), spec.Checks)
	if err != nil {
		return err
	}
	s.Observe, err = p.Rules.entries(key.With("observe"), spec.Observe)
	if err != nil {
		return err
	}
	s.Human = spec.Human || slices.ContainsFunc(s.Rules(), func(r *rules.Rule) bool { return r.Human })
	p.namePipes(s)
	adopt(s, children)
	if s.Task == "" && len(s.Checks)+len(s.Observe)+len(s.Outputs)+len(children) == 0 && !s.Human {
		return key.errorf("stage %q has no task and no checks; add one of them", s.Name)
	}
	for _, step := range []func(*Stage) error{p.checkWritable, p.checkReferences, settleDemands, p.checkSchema, p.settleMode, p.settleTools} {
		if err := step(s); err != nil {
			return err
		}
	}
	if s.HasWriter() {
		s.DraftRules, err = p.Rules.draft()
	}
	if s.HasWriter() && s.Grounding == Close && err == nil {
		s.ClaimRule, err = p.Rules.claimRule()
	}
	return err
}

// adopt gives a parent with no outputs those of its children. The children then do the parent's task, and the parent only checks.
func adopt(parent *Stage, children []*Stage) {
	if len(children) == 0 {
		return
	}
	var outputs []string
	for _, child := range children {
		for _, output := range child.Outputs {
			if !child.Skip && !slices.Contains(outputs, output) {
				outputs = append(outputs, output)
			}
		}
	}
	parent.Delegated = !slices.ContainsFunc(parent.Outputs, func(output string) bool {
		return !slices.ContainsFunc(outputs, func(theirs string) bool { return rules.Covers([]string{output}, theirs) })
	})
	if len(parent.Outputs) == 0 {
		parent.Outputs, parent.Within, parent.Task = outputs, strings.TrimSpace(parent.Within+"\n"+parent.Task), ""
	}
}
