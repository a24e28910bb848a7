package repair

import (
	"context"
	"errors"
	"iter"

	"sluice.example/sluice/rules/facts"
)

// A move is one kind of repair. If the finding is not for it, it returns true at once. Otherwise it makes edits, has
// [run.judge] turn them into versions, and yields each: nil stands for a reply of the model that was refused.
// It returns false once yield does, or if no later move should be tried.
type move func(ctx context.Context, v *version, f Finding, yield func(*version) bool) (goOn bool)

// moves yields the versions that each move makes for a finding, the cheapest first.
func (r *run) moves(ctx context.Context, v *version, f Finding) iter.Seq[*version] {
	return func(yield func(*version) bool) {
		moves := []move{
			r.replace,           // Apply the finding's own replacement.
			r.place,             // Put in a literal that a rule wants.
			r.insertBreak,       // Put in a line such as ***.
			r.split,             // Break a long paragraph or line.
			r.addFenceLanguage,  // Ask for a code block's language.
			r.deletePlaceholder, // Take out a line such as [Your Name].
			r.rewrite,           // Ask for the faulty sentence again.
			r.cut,               // Drop the sentences that are least missed.
			r.condense,          // Ask for long sentences in fewer words.
			r.add,               // Continue the draft, or ask for the missing part.
		}
		if facts.Format(r.Path) == "json" {
			moves = []move{r.rewriteValue}
		}
		for _, try := range moves {
			if r.err != nil || r.tries <= 0 || !try(ctx, v, f, yield) {
				return
			}
		}
	}
}

// judge returns the version that some edits make, or nil if it cannot be judged or would harm another file.
// The edits are in order and do not overlap.
func (r *run) judge(ctx context.Context, v *version, edits ...edit) *version {
	next, _ := r.try(ctx, v, edits)
	return next
}

// try is like [run.judge], and also returns what [Loop.BrokenLinks] has said.
func (r *run) try(ctx context.Context, v *version, edits []edit) (_ *version, linked []int) {
	saved := v.apply(edits)
	if r.err != nil || saved == v.saved || !keepsWaivers(v.saved, saved) {
		return nil, nil
	}
	verdict, err := r.Check(ctx, saved)
	if err == nil && r.BrokenLinks != nil {
		linked, err = r.BrokenLinks(v.saved, saved)
	}
	if err != nil || linked != nil {
		if !errors.Is(err, ErrUnjudged) {
			r.err = err
		}
		return nil, linked
	}
	next := r.newVersion(saved, verdict)
	next.follow(v, edits)
	return next, nil
}

// offer yields the version that an edit of the loop's own makes, unless that is refused.
func (r *run) offer(ctx context.Context, v *version, yield func(*version) bool, edits ...edit) bool {
	next := r.judge(ctx, v, edits...)
	return next == nil || yield(next)
}
