package project_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
	"pgregory.net/rapid"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/report"
	"sluice.example/sluice/engine/project"
	"sluice.example/sluice/rules"
)

// A draft in which `sluice check` finds no fault is saved byte for byte, whatever the task, the notes and the rules.
func TestADraftThatPassesItsGateIsSavedUnchanged(t *testing.T) {
	blocks := []string{
		"# Title", "## Usage\n\nRun it daily.", "### More\n\nOf course, guests are welcome!", "**Can I come?**",
		"The total is $540.", "The total is $540.", "当然可以，会员可以带客人。",
		"1. Open it.\n2. Shut it.", "| a | b |\n|---|---|\n| 1 | 2 |", "```sh\nls --all\n```", "Yours,\n[Your Name]",
		"Here are the steps:", "---", "Ring Gordon on Brookside Road.",
	}
	tasks := []string{"Write a notice.", "Keep dogs out. Give a numbered list, say thanks and sign it.", "不要提费用，用列表。"}
	checks := []string{"words >= 3", "words <= 40", `has_sections("Usage")`, `avoid("never")`, "closed-fences"}
	root, cache, passed := t.TempDir(), t.TempDir(), 0
	rapid.Check(t, func(t *rapid.T) {
		draft := "Hello.\n\n" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(blocks), 1, 6).Draw(t, "blocks"), "\n\n") + "\n"
		check := rapid.SampledFrom(checks).Draw(t, "check")
		dir, _ := os.MkdirTemp(root, "")
		save(t, dir, map[string]string{
			"notes.md": "Train: $128.\n\nHotel: $412.\n\nThe salary is £41,000.\n", "draft.md": draft,
			"sluice.toml": fmt.Sprintf("[[stages]]\nname = 's'\ntask = %q\nreferences = ['notes.md']\noutputs = ['out.md']\n"+
				"checks = [%q]\nattempts = 1\n", rapid.SampledFrom(tasks).Draw(t, "task"), check),
		})
		model := scripted(func() chat.Reply { return chat.Reply{Text: draft} })
		p, err := project.Open(t.Context(), dir, project.Options{Host: model.serve(t), CacheDir: cache})
		if err != nil {
			t.Fatal(err)
		}
		defer p.Close()
		results, err := p.Check(t.Context(), project.CheckOptions{Paths: []string{"draft.md"}, Rules: []string{check, "draft/*"}})
		if err != nil {
			t.Fatal(err)
		} else if rules.Verdict(results) != rules.Pass {
			return
		}
		passed++
		r, err := p.Run(t.Context(), project.RunOptions{})
		if saved, _ := os.ReadFile(filepath.Join(dir, "out.md")); err != nil || r.Outcome != report.Finished || string(saved) != draft {
			t.Fatalf("%q was saved as %q: %s, %v", draft, saved, r.Outcome, err)
		}
	})
	if passed < 50 {
		t.Errorf("only %d drafts passed their gates", passed)
	}
}

// Each archive has a job and a good draft for it. One whose draft is changed also has the text that is saved.
func TestGoodDrafts(t *testing.T) {
	names, _ := filepath.Glob("testdata/drafts/*.txtar")
	if len(names) == 0 {
		t.Fatal("there are no drafts")
	}
	cache := t.TempDir()
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			dir, files := t.TempDir(), map[string]string{}
			for _, file := range archive.Files {
				files[file.Name] = string(file.Data)
			}
			save(t, dir, files)
			model := scripted(func() chat.Reply { return chat.Reply{Text: files["draft"]} })
			p, err := project.Open(t.Context(), dir, project.Options{Host: model.serve(t), CacheDir: cache})
			if err != nil {
				t.Fatal(err)
			}
			defer p.Close()
			r, err := p.Run(t.Context(), project.RunOptions{})
			if err != nil || r.Outcome != report.Finished {
				t.Fatal(r, err)
			}
			if saved, _ := os.ReadFile(filepath.Join(dir, r.Stages[0].Outputs[0])); string(saved) != cmp.Or(files["saved"], files["draft"]) {
				t.Errorf("the draft was saved as %q", saved)
			}
		})
	}
}
