package session

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"sluice.example/sluice/engine/internal/gate"
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// A Draft is a version of a stage's one output.
type Draft struct {
	Text string
	// Faults are problems that the driver found in the draft, such as a reply that was cut off. They fail the gate too.
	Faults []api.Finding
	// Repairs are the changes that were made to the model's text. Notes tell a reader how the draft was written.
	Repairs []journal.Repair
	Notes   []string
}

// An attempt is one version of a stage's files, with the gate's verdict on it.
type attempt struct {
	// draft is the output of a stage without tools. With tools, files maps each file that the model wrote to its digest.
	draft []byte
	files map[string]string
	// blank says that the model wrote nothing.
	blank bool
	gate  journal.Gate
	// reviews record how each document was made, by path. Their sentences are filled in only when the stage ends.
	reviews map[string]journal.Review
}

func (a *attempt) verdict() rules.Status { return rules.Verdict(a.gate.Results) }

// attempts counts a stage's attempts, records each run of its gate, and leaves the best version on disk.
type attempts struct {
	*scope

	used       int
	best, last *attempt
	// first is the digest of the first draft.
	first string
}

// remain reports whether the model should try again. It should not once a checker has failed to run, since no draft would mend that.
func (as *attempts) remain() bool {
	return as.HasWriter() && as.used < as.Attempts && (as.last == nil || as.last.verdict() == rules.Fail)
}

// checkFiles runs the gate on the files on disk and records the result.
// It counts an attempt only if number is positive and every checker ran.
func (as *attempts) checkFiles(ctx context.Context, number int, faults []api.Finding) (*attempt, error) {
	verdict, err := as.runGate(ctx, faults)
	if err != nil {
		return nil, err
	}
	a := &attempt{gate: verdict}
	if number > 0 && a.verdict() != rules.Incomplete {
		as.used, a.gate.Attempt = number, number
	}
	return a, as.announce(a)
}

func (as *attempts) announce(a *attempt) error {
	as.listener.GateRan(a.gate.Attempt, a.gate.Results)
	return as.log(journal.Event{Gate: &a.gate})
}

// writeFirstDraft implements [Stage.WriteFirstDraft].
func (as *attempts) writeFirstDraft(text string) error {
	if as.first != "" || gate.IsBlank(as.Outputs[0], text) {
		return nil
	}
	data := as.encode(as.Outputs[0], text)
	as.first = rules.Digest(data)
	return as.write("", as.Outputs[0], data)
}

// submit writes a draft of the stage's one output and runs the gate. A blank draft fails without being written.
func (as *attempts) submit(ctx context.Context, d Draft) ([]rules.Result, error) {
	output := as.Outputs[0]
	if gate.IsBlank(output, d.Text) {
		as.used++
		results := []rules.Result{rules.NewResult(gate.OutputRule, output, append(d.Faults, gate.EmptyOutput)...)}
		a := &attempt{blank: true, gate: journal.Gate{Attempt: as.used, Gating: 1, Results: results}}
		as.rank(a)
		return results, as.announce(a)
	}
	data := as.encode(output, d.Text)
	as.first = cmp.Or(as.first, rules.Digest(data))
	if err := as.write("", output, data); err != nil {
		return nil, err
	}
	review := journal.Review{Path: output, Repairs: d.Repairs, Notes: d.Notes}
	if as.first != rules.Digest(data) {
		review.FirstDraft = as.first
	}
	as.last = &attempt{draft: data} // Setting last now lets restoreBest put the best draft back even if the gate returns an error.
	a, err := as.checkFiles(ctx, as.used+1, d.Faults)
	if err != nil {
		return nil, err
	}
	a.draft, a.reviews = data, map[string]journal.Review{output: review}
	as.rank(a)
	return a.gate.Results, nil
}

// amend writes a repaired version of a document that has passed in tools mode, and reruns the gate. That costs no attempt.
func (as *attempts) amend(ctx context.Context, path string, d Draft) error {
	reviews := map[string]journal.Review{path: {Path: path, Repairs: d.Repairs, FirstDraft: as.tree().FileDigest(path)}}
	maps.Copy(reviews, as.best.reviews)
	if err := as.write("", path, as.encode(path, d.Text)); err != nil {
		return err
	}
	a, err := as.checkFiles(ctx, 0, nil)
	if err != nil {
		return err
	}
	a.reviews = reviews
	as.rank(as.snapshot(a))
	return nil
}

// rank records an attempt as the last, and also as the best unless it fails and is no better than the best so far.
func (as *attempts) rank(a *attempt) {
	as.last = a
	if as.best == nil || a.verdict() != rules.Fail || slices.Compare(a.badness(), as.best.badness()) < 0 {
		as.best = a
	}
}

// badness returns a key by which the better of two attempts sorts first: the number of failed rules, and then the weight of their findings.
// An attempt that wrote nothing sorts last.
func (a *attempt) badness() []int {
	if a.draft == nil && a.files == nil {
		return []int{1}
	}
	failed, toMend := 0, 0
	for _, r := range a.gate.Results {
		if !r.Blocks() {
			continue
		}
		failed++
		for _, f := range r.Findings {
			toMend += f.Weight()
		}
	}
	return []int{0, failed, toMend}
}

// snapshot records the digests of an attempt's files in tools mode. If a later write replaces a file, the journal keeps its bytes.
func (as *attempts) snapshot(a *attempt) *attempt {
	tree := as.tree()
	for _, name := range as.record.Wrote {
		if a.files == nil {
			a.files = map[string]string{}
		}
		a.files[name] = tree.FileDigest(name)
	}
	return a
}

// restoreBest puts the best attempt's files back on disk.
// Unless the stage has stopped with an error, it reruns the gate if the recorded verdict does not describe those files.
func (as *attempts) restoreBest(ctx context.Context, stopped bool) (err error) {
	best := as.best
	if best == nil {
		return nil
	}
	if best.draft != nil && best != as.last && as.last != nil {
		err = as.write("", as.Outputs[0], best.draft)
	}
	if err != nil || stopped {
		return err
	}
	if best.files != nil && best != as.last {
		as.best, err = as.restoreFiles(ctx, best)
	} else if best.gate.Basis == "" && !best.blank { // This is the draft that a resumed stage began from, and only its failures were recorded.
		as.best, err = as.checkFiles(ctx, 0, nil)
	}
	return err
}

// restoreFiles writes the best attempt's files back. It reruns the gate, because files that a later attempt added are still there.
func (as *attempts) restoreFiles(ctx context.Context, best *attempt) (*attempt, error) {
	tree, changed := as.tree(), false
	for _, name := range slices.Sorted(maps.Keys(best.files)) {
		data, err := as.journal.Kept(best.files[name])
		if err != nil || tree.FileDigest(name) == best.files[name] {
			continue
		}
		if err := as.write("", name, data); err != nil {
			return as.last, err
		}
		changed = true
	}
	if !changed {
		return as.last, nil
	}
	return as.checkFiles(ctx, 0, nil)
}
