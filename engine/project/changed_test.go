package project_test

import (
	"context"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"sluice.example/sluice/engine/project"
	"sluice.example/sluice/rules"
)

// The repository passes with warnings and a baseline, so that the comparison has old findings to leave out.
func TestChangedFailsWheneverAFullCheckDoes(t *testing.T) {
	const settings = "[rules]\nlinks = 'no-broken-links'\nfences = 'closed-fences'\n" +
		"linked = { expr = 'len(backlinks) > 0', files = ['b.md'] }\n"
	versions := map[string][]string{
		"sluice.toml": {
			settings + `words = { expr = 'avoid("cheap")', severity = "warning" }`, settings + `words = 'avoid("cheap")'`,
			settings + `words = 'avoid(doc("banned.json").data)'`,
		},
		"banned.json": {`["free"]`, `["tea"]`},
		"a.md": {
			"[B](b.md#cups)\n\nCheap tea.\n", "Cheap tea.\n", "One.\r\r\n[B](b.md#cups)\n\nCheap tea.\n[C](c.md)\n", "```\n[B](b.md#cups)\n",
		},
		"b.md":            {"# Cups\n\n```\nls\n```\n\n![](c.png) [x](gone.md)\n", "# Pots\n", "# Cups\n\n```\nls\n\n![](c.png) [x](gone.md)\n"},
		"c.png":           {"a picture"},
		"sluice.baseline": {"version 1\n\"b.md\" \"links\" \"[x](gone.md)\"\n", "version 1\n"},
	}
	first := map[string]string{}
	for name, texts := range versions {
		first[name] = texts[0]
	}
	p, dir := open(t, project.Options{}, first)
	for _, args := range [][]string{{"init", "-q"}, {"add", "."},
		{"-c", "user.name=t", "-c", "user.email=t@example.invalid", "commit", "-qm", "first"}} {
		if out, err := exec.Command("git", append([]string{"-C", dir}, args...)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	verdict := func(t fataler, o project.CheckOptions) rules.Status {
		results, err := p.Check(context.Background(), o)
		if err != nil {
			t.Fatal(err)
		}
		return rules.Verdict(results)
	}
	if got := verdict(t, project.CheckOptions{}); got != rules.Pass {
		t.Fatal("the first commit's verdict is", got)
	}
	rapid.Check(t, func(t *rapid.T) {
		save(t, dir, first)
		for _, name := range rapid.SliceOfN(rapid.SampledFrom(slices.Sorted(maps.Keys(versions))), 1, 3).Draw(t, "edited") {
			if save(t, dir, map[string]string{name: rapid.SampledFrom(versions[name]).Draw(t, name)}); name != "sluice.toml" &&
				rapid.IntRange(0, 3).Draw(t, "gone") == 0 {
				_ = os.Remove(filepath.Join(dir, name))
			}
		}
		whole := verdict(t, project.CheckOptions{})
		if files, lines := verdict(t, project.CheckOptions{Since: "HEAD"}), verdict(t,
			project.CheckOptions{ChangedLines: true}); (files == rules.Pass) != (whole == rules.Pass) ||
			(lines == rules.Pass) != (whole == rules.Pass) {
			t.Fatalf("a full check gives %s, --changed %s, and --changed-lines %s", whole, files, lines)
		}
	})
}
