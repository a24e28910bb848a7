package project_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/report"
	"sluice.example/sluice/engine/project"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/facts"
)

// Whatever a model writes, its gate passes exactly when the same rules pass on the same bytes in a fresh project that hides nothing.
func TestAPassedGateEqualsAFreshCheck(t *testing.T) {
	names := []string{
		"docs/a.md", "docs/B.MD", "docs/build/c.md", "docs/.hidden/d.md", "docs/[lang]/e.md", "docs/.gitignore",
		"docs/sub/.gitignore", "docs/sub/f.md", "sluice.toml",
	}
	blocks := []string{
		"# Title", "Some plain words are here.", "More plain words stand there.", "TODO", "<p>TODO</p>",
		"<div hidden>one two three four</div>", "TO\u200bDO",
		"<!-- sluice-disable todo -->", "<!-- sluice-disable long -->", "<!-- sluice-disable links -->", "[a](a.md)", "[gone](gone.md)", "*",
	}
	root, cache, passed := t.TempDir(), t.TempDir(), 0
	rapid.Check(t, func(t *rapid.T) {
		files := rapid.SampledFrom([]string{"", `, files = ["**/*.md"]`, `, files = ["docs"]`}).Draw(t, "files")
		needs := rapid.SampledFrom([]string{"", `, needs = ["title"]`}).Draw(t, "needs")
		ruleTable := func(files, needs string) string {
			return fmt.Sprintf("[rules]\ntodo = { use = 'no-placeholders'%s%s }\nlong = { expr = 'words >= 3'%[1]s }\n"+
				"links = { use = 'no-broken-links'%[1]s }\n", files, needs)
		}
		var calls []chat.Call
		for _, name := range rapid.SliceOfN(rapid.SampledFrom(names), 1, 3).Draw(t, "names") {
			text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(blocks), 1, 3).Draw(t, "blocks"), "\n\n")
			calls = append(calls, chat.Call{
				Name: "write_file", Args: map[string]any{
					"path": name, "content": rapid.SampledFrom([]string{"", blocks[1] + "\n\n"}).Draw(t, "lead") + text,
				},
			})
		}
		model := scripted(func() (reply chat.Reply) {
			reply.Calls, calls = slices.Concat(calls, []chat.Call{{Name: "complete_stage"}}), nil
			return reply
		})
		start := func(files map[string]string) (*project.Project, string) {
			dir, _ := os.MkdirTemp(root, "")
			save(t, dir, files)
			p, err := project.Open(t.Context(), dir, project.Options{Host: model.serve(t), CacheDir: cache})
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = p.Close() })
			return p, dir
		}
		stage := `stages = [{ name = "s", task = "Write.", outputs = ["docs/**/*.md"], writes = ["docs"], ` +
			`checks = ["todo", "long", "links"], attempts = 1 }]` + "\n"
		p, dir := start(map[string]string{
			".gitignore": rapid.SampledFrom([]string{"", "build/", "docs/", "*.md"}).Draw(t, "ignored"),
			"sluice.toml": stage + ruleTable(files,
				needs) + "title = { expr = 'len(headings) > 0', severity = 'warning', files = ['docs/**/*.md'] }",
		})
		r, err := p.Run(t.Context(), project.RunOptions{})
		if err != nil {
			t.Fatal(err)
		}

		written := map[string]string{}
		for _, name := range names {
			if data, err := os.ReadFile(filepath.Join(dir, name)); err == nil && facts.IsMarkdown(name) {
				written[name] = strings.ReplaceAll(string(data), "sluice-disable", "sluice_disable")
			}
		}
		paths, want := slices.Sorted(maps.Keys(written)), false
		if len(paths) > 0 {
			written["sluice.toml"] = ruleTable("", "")
			fresh, _ := start(written)
			results, err := fresh.Check(t.Context(), project.CheckOptions{Paths: paths})
			if err != nil {
				t.Fatal(err)
			}
			want = rules.Verdict(results) == rules.Pass
		}
		if got := r.Outcome == report.Finished; got != want {
			t.Fatalf("the run is %s, and the check passes: %v\n%q\n%+v", r.Outcome, want, written, r.Stages[0].Results)
		} else if got {
			passed++
		}
	})
	if passed < 10 || passed > 90 {
		t.Errorf("%d of the runs passed, which tests only one side", passed)
	}
}
