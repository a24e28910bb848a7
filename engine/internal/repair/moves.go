package repair

import (
	"context"
	"slices"

	"sluice.example/sluice/rules/facts"
)

// A search tries the moves on one finding of one version. A move makes one kind of repair, or returns at once if that does not apply.
// Once the work on the finding is over, ask and attempt do nothing. A move that asks in a loop must end it by canAsk.
type search struct {
	*run
	*version
	finding Finding
	// steps counts down the edits that may together mend the first finding.
	steps int
	// isClosed is set by a move after which no other is to be tried.
	isClosed bool
}

func (r *run) tryMoves(ctx context.Context, v *version, f Finding, steps int) {
	s := &search{run: r, version: v, finding: f, steps: steps}
	moves := []func(context.Context){
		s.replace,           // Apply the finding's own replacement.
		s.place,             // Put in a literal that a rule wants.
		s.insertBreak,       // Put in a line such as ***.
		s.split,             // Break a long paragraph or line.
		s.addFenceLanguage,  // Ask for a code block's language.
		s.deletePlaceholder, // Take out a line such as [Your Name].
		s.rewrite,           // Ask for the faulty sentence again.
		s.cut,               // Drop the least informative sentences.
		s.condense,          // Ask for long sentences in fewer words.
		s.add,               // Continue the draft, or ask for the missing part.
	}
	if facts.Format(r.Path) == "json" {
		moves = []func(context.Context){s.rewriteValue}
	}
	for _, move := range moves {
		if !r.isOver() && !s.isClosed {
			move(ctx)
		}
	}
}

// isOver reports whether the model's work on the current finding has ended.
func (r *run) isOver() bool { return r.mended != nil || r.tries <= 0 || r.err != nil }

// attempt returns the version that some edits make, or nil. An edit that has no targets is for the search's finding.
func (s *search) attempt(ctx context.Context, edits ...edit) *version {
	if s.isOver() {
		return nil
	}
	for i, e := range edits {
		if e.targets == nil {
			edits[i].targets = []Finding{s.finding}
		}
	}
	next, _ := s.try(ctx, s.version, edits...)
	return next
}

// attemptWithinBlocks is like [search.attempt], and also refuses an edit that changes the block structure.
func (s *search) attemptWithinBlocks(ctx context.Context, e edit) *version {
	if !slices.Equal(skeleton(s.text), skeleton(s.text[:e.start]+e.text+s.text[e.end:])) {
		return nil
	}
	return s.attempt(ctx, e)
}

// submit takes a version that reduces the finding, and then works on what is left of that or on any finding that the edit brought.
// A model's version that leads nowhere costs a try, as does nil, which stands for an unusable reply.
func (s *search) submit(ctx context.Context, next *version) {
	if next.reduces(s.version, s.finding) {
		if surplus, found := next.newFinding(s.allowed, s.Waiting); !found {
			s.mended = next
		} else if s.steps > 1 {
			s.tryMoves(ctx, next, surplus, s.steps-1)
		}
	}
	if next == nil || next.byModel {
		s.tries--
	}
}

// offer submits edits that needed no model. They cost no try.
func (s *search) offer(ctx context.Context, edits ...edit) {
	if next := s.attempt(ctx, edits...); next != nil {
		s.submit(ctx, next)
	}
}
