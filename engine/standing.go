package engine

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sluice.example/sluice/engine/journal"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/suggest"
)

// Standings says where each stage stands, by comparing the journal with the
// workspace as it is now. It runs no rule and writes nothing.
func Standings(p Project, state *journal.State) (standings []journal.Standing) {
	v := newView(p, state)
	tree := v.tree()
	for i, stage := range p.Plan.Stages {
		own := journal.Standing{Name: stage.Name, Parent: stage.Parent, Status: journal.Skipped}
		switch {
		case stage.Skip || state.Run != nil && slices.ContainsFunc(state.Run.Stages, func(p journal.Planned) bool { return p.Name == stage.Name && p.Skip }):
		case v.isBeyondShard(i):
			own.Reason = "it waits for every shard, and then for a run with no --shard"
		case stage.Batch != nil:
			standings = append(standings, v.batchStandings(stage)...)
			continue
		default:
			own.Status, own.Reason = v.standing(stage, tree)
		}
		standings = append(standings, own)
	}
	return standings
}

func (v view) standing(stage *workflow.Stage, tree *rules.Tree) (journal.Status, string) {
	record := v.state.Stage(stage.Name)
	switch {
	case record.End == nil && record.Start == nil:
		return journal.Pending, ""
	case record.End == nil:
		return journal.Incomplete, "it has started and not ended; unless a run is going on, `sluice run` resumes it"
	case record.End.Status != journal.Passed && record.End.Status != journal.Waiting:
		if moved := tree.Moved(record.End.Gate.Seen); len(moved) > 0 {
			return record.End.Status, strings.TrimPrefix(record.End.Reason+"; "+changes(moved)+" since, so the results describe the older version", "; ")
		}
		return record.End.Status, record.End.Reason
	}
	brief, err := v.brief(stage)
	if why := cmp.Or(v.briefChange(stage, brief, tree), v.gateChange(stage, tree)); why != "" {
		return journal.Stale, why
	} else if err != nil {
		return journal.Stale, err.Error()
	}
	return record.End.Status, record.End.Reason
}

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
		if before[name] != now[name] && (!ownWork || stage.Mode == "") {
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
	} else if was := record.Start.Grounding; was != "" && was != groundingOf(stage) && len(brief.References) > 0 {
		return "its grounding changed"
	}
	return ""
}

// writtenBy returns the position of the stage that wrote these very bytes last, or -1.
func (v view) writtenBy(name, digest string) int {
	if write, ok := v.state.LastWrite(name); ok && write.After == digest {
		return v.position(write.Stage)
	}
	return -1
}

// position gives an item that of its batch.
func (v view) position(name string) int {
	return slices.IndexFunc(v.Plan.Stages, func(s *workflow.Stage) bool {
		return s.Name == name || s.Batch != nil && strings.HasPrefix(name, s.Name+"[")
	})
}

// gateChange says why a stage that has ended must be checked again, or returns "".
func (v view) gateChange(stage *workflow.Stage, tree *rules.Tree) string {
	gate := v.state.Stage(stage.Name).End.Gate
	if moved := tree.Moved(gate.Seen); len(moved) > 0 {
		return changes(moved)
	} else if !slices.Equal(gate.Rules, rulesOf(stage)) {
		return "its rules changed"
	} else if gate.Basis != v.gateBasis(stage) {
		return "the shared data or settings that its rules see changed"
	}
	return ""
}

func changes(names []string) string {
	const most = 3
	if names = slices.Compact(slices.Sorted(slices.Values(names))); len(names) > most {
		names = append(names[:most], fmt.Sprint(len(names)-most, " more"))
	}
	return strings.Join(names, ", ") + " changed"
}

// Decide records a person's decision on a waiting stage, bound to the files as its gate saw them.
// On a batch it is one on each item that waits. A session offers a model no way to get here.
func Decide(p Project, j *journal.Journal, name string, approved bool, message string) error {
	if !approved && strings.TrimSpace(message) == "" {
		return errors.New("a rejection needs a message that says what to change; pass it with -m")
	}
	var names []string
	var waiting []journal.Standing
	for _, s := range Standings(p, j.State) {
		switch names = append(names, s.Name); {
		case s.Item != "" && s.Parent == name && s.Status == journal.Waiting:
			waiting = append(waiting, s)
		case s.Name != name, waiting != nil:
		case s.Status == journal.Stale:
			return fmt.Errorf("stage %s is stale: %s; `sluice run` checks it again, and then you can decide", name, s.Reason)
		case s.Status != journal.Waiting:
			return fmt.Errorf("stage %s is %s, and not waiting for a person; see `sluice status`", name, s.Status)
		default:
			waiting = append(waiting, s)
		}
	}
	if waiting == nil {
		return fmt.Errorf("no stage is named %q; %s", name, suggest.Hint(name, names))
	}
	for _, s := range waiting {
		_ = j.Append(journal.Event{Stage: s.Name, Decision: &journal.Decision{Approved: approved, Message: message, Files: j.Stage(s.Name).End.Gate.Files}})
	}
	return j.Err()
}
