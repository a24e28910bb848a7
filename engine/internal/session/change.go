package session

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
)

// briefChange says why a stage's work must be done again, or returns "".
func (v view) briefChange(stage *workflow.Stage, brief Brief, tree *rules.Tree) string {
	record := v.state.Stage(stage.Name)
	if record.Start == nil {
		return "it has not run"
	}
	before, now := map[string]string{}, map[string]string{}
	for _, digests := range brief.digests {
		maps.Copy(now, digests)
	}
	for _, input := range record.Opened {
		before[input.Path], now[input.Path] = input.SHA256, tree.FileDigest(input.Path)
	}
	for _, input := range record.Start.Inputs {
		before[input.Path] = input.SHA256
	}
	var changed []string
	for _, name := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(now))) {
		// A file that this stage or a later one has written is their work, not a new input.
		ownWork := slices.Contains(record.Wrote, name) || v.writtenBy(name, now[name]) >= v.position(stage.Name)
		if before[name] != now[name] && (!ownWork || !stage.HasWriter()) {
			changed = append(changed, name)
		}
	}
	for _, name := range record.Wrote {
		if at := v.writtenBy(name, tree.FileDigest(name)); 0 <= at && at < v.position(stage.Name) {
			changed = append(changed, name)
		}
	}
	if len(changed) > 0 {
		return changes(changed)
	} else if record.Start.Task != brief.digest(stage) {
		return "its task changed"
	} else if was := record.Start.Grounding; was != "" && isStricter(groundingOf(stage), was) && len(brief.sources) > 0 {
		return "its grounding changed"
	}
	return ""
}

// gateChange says why a stage that has ended must be checked again, or returns "".
func (v view) gateChange(stage *workflow.Stage, tree *rules.Tree) string {
	last := v.state.Stage(stage.Name).End.Gate
	if changed := tree.ChangedSince(last.Seen); len(changed) > 0 {
		return changes(changed)
	} else if !slices.Equal(last.Rules, rulesOf(stage)) {
		return "its rules changed"
	} else if last.Basis != v.gateBasis(stage) {
		return "the shared data or settings that its rules see changed"
	}
	return ""
}

func changes(names []string) string {
	const most = 3
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if len(names) > most {
		names = append(names[:most], fmt.Sprint(len(names)-most, " more"))
	}
	return strings.Join(names, ", ") + " changed"
}

// needsRecheck reports whether a stage has passed a gate that might now say something else.
func (v view) needsRecheck(stage *workflow.Stage, tree *rules.Tree) bool {
	return stage.Batch == nil && v.state.Stage(stage.Name).End.PassedGate() && v.gateChange(stage, tree) != ""
}

// rulesOf describes a stage's rules for the journal.
func rulesOf(stage *workflow.Stage) (list []journal.Rule) {
	gating := rules.WithNeeds(stage.Checks)
	for _, rule := range stage.Rules() {
		list = append(list, journal.Rule{Name: rule.Name, Test: rule.Test(), SHA256: rule.Digest(), Observe: !slices.Contains(gating, rule)})
	}
	return list
}

// gateBasis is a digest of all that a gate depends on, apart from its rules and the files that they read.
func (v view) gateBasis(stage *workflow.Stage) string {
	return journal.Key(v.sharedAt(stage), v.job.Files.Links, stage.Outputs, stage.Mode, stage.Human, stage.Description)
}

// groundingOf returns a stage's grounding as [journal.Start] records it.
func groundingOf(stage *workflow.Stage) string {
	switch {
	case !stage.HasWriter():
		return ""
	case stage.Grounding != workflow.FlagOnly:
		return stage.Grounding
	}
	return "none"
}

// isStricter reports whether the current grounding compares or mends more than the earlier grounding did.
func isStricter(now, was string) bool {
	order := []string{workflow.Off, "none", workflow.Loose, workflow.Close}
	return slices.Index(order, now) > slices.Index(order, was)
}
