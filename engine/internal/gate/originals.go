package gate

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sluice.example/sluice/rules"
)

// checkAgainstOriginals keeps a model from passing by changing a source to agree with its text. If the stage has rewritten
// a source, each rule that is given sources runs again with the earlier version, and a worse result replaces the one in results.
func (g Gate) checkAgainstOriginals(ctx context.Context, results []rules.Result) error {
	list := slices.DeleteFunc(rules.WithNeeds(g.Stage.Checks), func(r *rules.Rule) bool { return !r.IsSandboxed() && r.Ask == "" })
	originals, err := g.rewrittenSources(list)
	if err != nil || len(originals) == 0 {
		return err
	}
	files := g.Files
	files.Overlay = originals
	again, err := g.Check(ctx, files.NewTree(), list)
	changed := strings.Join(slices.Sorted(maps.Keys(originals)), ", ")
	cure := "This stage has changed " + changed + ", and its text must also agree with the earlier version"
	for _, r := range again {
		_, isSource := originals[r.Path]
		i := IndexOf(results, r)
		if isSource || i < 0 || results[i].Blocks() || !r.Blocks() && r.Status != rules.Incomplete {
			continue
		}
		for j := range r.Findings {
			r.Findings[j].Suggestion = cure
		}
		results[i] = r
	}
	return err
}

// rewrittenSources returns the earlier bytes of each source of the rules that the stage has overwritten, which are empty for a new file.
// An output is not a source, unless it is a reference that the outputs match only by a glob.
func (g Gate) rewrittenSources(list []*rules.Rule) (map[string][]byte, error) {
	if len(list) == 0 || !g.Stage.HasWriter() {
		return nil, nil
	}
	tree := g.Files.NewTree()
	var sources []string
	for _, rule := range list {
		names, _ := tree.Glob(rule.Context...) // The rule has already reported any folder that cannot be listed.
		sources = append(sources, slices.DeleteFunc(names, func(name string) bool { return rules.Covers(g.Stage.Outputs, name) })...)
	}
	originals := map[string][]byte{}
	for _, name := range append(sources, g.Options.Context...) {
		if slices.Contains(g.Stage.Outputs, name) {
			continue
		}
		data, err := g.Original(tree, name)
		if err != nil {
			return nil, fmt.Errorf("the stage has changed its source %s, and %w; save the source as you want it, and run again", name, err)
		} else if data != nil {
			originals[name] = data
		}
	}
	return originals, nil
}
