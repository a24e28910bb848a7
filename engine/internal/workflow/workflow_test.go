package workflow_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/engine/internal/workspace"
	"sluice.example/sluice/rules"
)

func treeOf(files map[string]string) *rules.Tree {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return rules.NewTree(fsys, rules.Links{})
}

func plan(tree *rules.Tree, specs ...workflow.Spec) (*workflow.Plan, error) {
	book, _ := workflow.NewRulebook(workflow.Vars{"OUT": "out"}, nil, nil, nil)
	return (&workflow.Planner{Rules: book, Tree: tree, Attempts: 2, Policy: workspace.Policy{Private: []string{".env"}}}).Plan(specs)
}

var task = []string{"Write."}

func TestAStageGetsItsModeAndChildrenRunFirst(t *testing.T) {
	p, err := plan(treeOf(nil), workflow.Spec{Name: "all", Stages: []workflow.Spec{
		{Name: "one", Task: task, Outputs: []string{"{OUT}/a.md"}},
		{Name: "parts", Task: task, References: []string{"out/a.md"}, Outputs: []string{"b.md"},
			Checks: []rules.Spec{{Expr: `has_sections("Use")`}}},
		{Name: "many", Task: task, Outputs: []string{"c/*.md"}},
	}})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, s := range p.Stages {
		got = append(got, fmt.Sprint(s.Name, ":", s.Mode, s.Outputs))
	}
	if want := "one:write[out/a.md] parts:sections[b.md] many:tools[c/*.md] all:[out/a.md b.md c/*.md]"; strings.Join(got, " ") != want {
		t.Errorf("got %v", got)
	}
}

func TestAMistakeNamesItsKey(t *testing.T) {
	for key, spec := range map[string]workflow.Spec{
		"stages.0.outputs.0":    {Task: task, Outputs: []string{"../a.md"}},
		"stages.0.writes.0":     {Task: task, Writes: []string{"skills/a"}},
		"stages.0.references.1": {Task: task, References: []string{"a.md", ".env"}},
		"stages.0.template":     {Task: task, Outputs: []string{"b.md"}, Template: "none.md"},
	} {
		spec.Name = "s"
		_, err := plan(treeOf(map[string]string{"a.md": "Text.", ".env": "KEY=1"}), spec)
		if wrong, ok := errors.AsType[*workflow.KeyError](err); !ok || wrong.Key.String() != key {
			t.Errorf("%s: got %v", key, err)
		}
	}
}

func TestWrittenCoversTheOutputOfEveryItem(t *testing.T) {
	tree := treeOf(map[string]string{"in/a.md": "", "in/d/e/f.md": "", "in/[x]/g.md": ""})
	for _, items := range []workflow.Items{{Glob: "in/**"}, {Glob: "in"}, {Glob: "**/*.md"}, {Glob: "in/*/*.md"},
		{List: []string{"tea"}}, {List: []string{"a/b/c", "in/**"}}} {
		for _, output := range []string{"o/{ITEM}", "o/{ITEM}.sum.md", "o/new-{ITEM}.md", "[lang]/{ITEM_NAME}.md"} {
			spec := workflow.Spec{Name: "s", Task: task, ForEach: &items, Outputs: []string{output}}
			p, err := plan(tree, spec)
			if err != nil {
				t.Fatal(err)
			}
			batch, globs := p.Stages[0].Batch, workflow.Written([]workflow.Spec{spec}, nil)
			listed, err := batch.Items(tree, func(string) bool { return false })
			if err != nil {
				t.Fatal(err)
			}
			for _, item := range listed {
				if s := batch.Stage(item); s.Fault != nil || !rules.Covers(globs, s.Outputs[0]) {
					t.Errorf("%v does not cover the output of %v: %v", globs, item, s.Fault)
				}
			}
		}
	}
}

func TestAnOutlineHasTheTemplatesHeadingsGuidanceAndSources(t *testing.T) {
	template := "Guide for\nnew users\n===\n\n## Use\n\nSay [how](n.md#use 'a (title)') to read `grid[3](4)`.\n\nSources: " +
		"[a](a.md), [b](b.md)\n\n```\n# no heading\n```\n\nEnd\n---\n"
	outline, err := workflow.ReadOutline(treeOf(map[string]string{"t.md": template}),
		&workflow.Stage{Template: "t.md", Outputs: []string{"o.md"}})
	var got []string
	for _, h := range outline.Headings {
		got = append(got, fmt.Sprint(h.Markdown, "|", strings.Join(strings.Fields(h.Guidance), " "), "|", len(h.Sources), h.Bare))
	}
	want := []string{"# Guide for new users||0 true", "## Use|Say how to read `grid[3](4)`. ``` # no heading ```|3 false", "## End||0 false"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}
