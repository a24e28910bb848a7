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
	// If a later write replaces such a file, the journal keeps its bytes.
	draft []byte
	files map[string]string
	// blank says that the model wrote nothing.
	blank bool
	gate  journal.Gate
	// reviews record how each document was made, by path. Their sentences are filled in only when the stage ends.
	reviews map[string]journal.Review
}

func (a *attempt) verdict() rules.Status { return rules.Verdict(a.gate.Results) }

// Attempt returns the number of the next attempt, counting from 1.
func (s *Stage) Attempt() int { return s.used + 1 }

// Open reports whether the model has work to do and an attempt left.
// A checker that could not run closes the stage, since no draft would mend that.
func (s *Stage) Open() bool {
	return s.HasWriter() && !s.reused && !s.isRecheck && s.used < s.Attempts && (s.last == nil || s.last.verdict() == rules.Fail)
}

// Passed reports whether the model's last attempt has passed the gate.
func (s *Stage) Passed() bool { return s.last != nil && s.last.verdict() == rules.Pass }

// Stalled reports whether the last attempt was no better than an earlier one.
func (s *Stage) Stalled() bool { return s.best != s.last }

// checkFiles runs the gate on the files on disk and records the result. It costs an attempt only if counts is set and every checker ran.
func (s *Stage) checkFiles(ctx context.Context, counts bool, faults ...api.Finding) (*attempt, error) {
	verdict, err := s.runGate(ctx, faults)
	if err != nil {
		return nil, err
	}
	a := &attempt{gate: verdict}
	if counts && a.verdict() != rules.Incomplete {
		s.used++
		a.gate.Attempt = s.used
	}
	return a, s.announce(a)
}

func (s *Stage) announce(a *attempt) error {
	s.listener.GateRan(a.gate.Attempt, a.gate.Results)
	return s.log(journal.Event{Gate: &a.gate})
}

// WriteFirstDraft writes the model's unrepaired first draft to the output file, without running the gate.
// The journal then keeps a copy when a repair replaces it. A later or blank draft is ignored.
func (s *Stage) WriteFirstDraft(text string) error {
	if s.first != "" || gate.IsBlank(s.Outputs[0], text) {
		return nil
	}
	data := s.encode(s.Outputs[0], text)
	s.first = rules.Digest(data)
	return s.write("", s.Outputs[0], data)
}

// Submit writes the stage's one output and runs the gate, which costs an attempt. A blank draft fails without being written.
// If the file exists, the draft is saved in its encoding and with its line ends.
func (s *Stage) Submit(ctx context.Context, d Draft) ([]rules.Result, error) {
	output := s.Outputs[0]
	if gate.IsBlank(output, d.Text) {
		s.used++
		results := []rules.Result{rules.NewResult(gate.OutputRule, output, append(d.Faults, gate.EmptyOutput)...)}
		a := &attempt{blank: true, gate: journal.Gate{Attempt: s.used, Gating: 1, Results: results}}
		s.rank(a)
		return results, s.announce(a)
	}
	data := s.encode(output, d.Text)
	s.first = cmp.Or(s.first, rules.Digest(data))
	if err := s.write("", output, data); err != nil {
		return nil, err
	}
	review := journal.Review{Path: output, Repairs: d.Repairs, Notes: d.Notes}
	if s.first != rules.Digest(data) {
		review.FirstDraft = s.first
	}
	s.last = &attempt{draft: data} // Setting last now lets restoreBest put the best draft back even if the gate returns an error.
	a, err := s.checkFiles(ctx, true, d.Faults...)
	if err != nil {
		return nil, err
	}
	a.draft, a.reviews = data, map[string]journal.Review{output: review}
	s.rank(a)
	return a.gate.Results, nil
}

// Amend replaces a document of a stage that has [Stage.Passed] in tools mode with a repaired version, and reruns the gate.
// That costs no attempt. If the repaired version fails, [Stage.End] restores the earlier one.
func (s *Stage) Amend(ctx context.Context, path string, d Draft) error {
	reviews := map[string]journal.Review{path: {Path: path, Repairs: d.Repairs, FirstDraft: s.tree().FileDigest(path)}}
	maps.Copy(reviews, s.best.reviews)
	if err := s.write("", path, s.encode(path, d.Text)); err != nil {
		return err
	}
	a, err := s.checkFiles(ctx, false)
	if err != nil {
		return err
	}
	a.reviews, a.files = reviews, digestsOf(s.tree(), s.record.Wrote)
	s.rank(a)
	return nil
}

// rank records an attempt as the last, and also as the best unless it fails and is no better than the best so far.
func (s *Stage) rank(a *attempt) {
	s.last = a
	if s.best == nil || a.verdict() != rules.Fail || slices.Compare(a.badness(), s.best.badness()) < 0 {
		s.best = a
	}
}

// badness returns a key by which the better of two attempts sorts first: the number of failed rules, and then the weight of their findings.
// An attempt that wrote nothing sorts last.
func (a *attempt) badness() []int {
	if a.draft == nil && len(a.files) == 0 {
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

// restoreBest puts the best attempt's files back on disk.
// Unless the stage has stopped with an error, it reruns the gate if the recorded verdict does not describe those files.
func (s *Stage) restoreBest(ctx context.Context, stopped bool) (err error) {
	best := s.best
	if best == nil {
		return nil
	}
	if best.draft != nil && best != s.last && s.last != nil {
		err = s.write("", s.Outputs[0], best.draft)
	}
	if err != nil || stopped {
		return err
	}
	if len(best.files) > 0 && best != s.last {
		s.best, err = s.restoreFiles(ctx, best)
	} else if best.gate.Basis == "" && !best.blank { // This is the draft that a resumed stage began from, and only its failures were recorded.
		s.best, err = s.checkFiles(ctx, false)
	}
	return err
}

// restoreFiles writes the best attempt's files back. It reruns the gate, because files that a later attempt added are still there.
func (s *Stage) restoreFiles(ctx context.Context, best *attempt) (*attempt, error) {
	tree, changed := s.tree(), false
	for _, name := range slices.Sorted(maps.Keys(best.files)) {
		data, err := s.journal.Kept(best.files[name])
		if err != nil || tree.FileDigest(name) == best.files[name] {
			continue
		}
		if err := s.write("", name, data); err != nil {
			return s.last, err
		}
		changed = true
	}
	if !changed {
		return s.last, nil
	}
	return s.checkFiles(ctx, false)
}
