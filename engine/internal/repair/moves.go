package repair

import (
	"context"
	"errors"
	"iter"

	"sluice.example/sluice/rules/facts"
)

// A move is one kind of repair. If it does not apply to the finding, it returns true at once. Otherwise it makes edits,
// turns them into versions with [run.applyAndCheck], and yields each version. Yielding nil reports an unusable reply from
// the model, and costs a try. A move returns false once yield does, or if no later move should be tried.
type move func(ctx context.Context, v *version, f Finding, yield func(*version) bool) (goOn bool)

// moves yields the versions that each move makes for a finding, in the order of the list.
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
			r.cut,               // Drop the least informative sentences.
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

// applyAndCheck applies edits and runs the rules on the new version. It returns nil if the edits change nothing, alter a
// waiver comment or break a link, or if a rule cannot run. The edits must be in order and must not overlap.
func (r *run) applyAndCheck(ctx context.Context, v *version, edits ...edit) *version {
	next, _ := r.try(ctx, v, edits)
	return next
}

// try is like [run.applyAndCheck], and also returns the lines that [Loop.BrokenLinks] reported.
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
		if !errors.Is(err, ErrCheckIncomplete) {
			r.err = err
		}
		return nil, linked
	}
	next := r.newVersion(saved, verdict)
	next.follow(v, edits)
	return next, nil
}

// offer applies edits that needed no model, and yields the version. Edits that are refused yield nothing, and so cost no try.
func (r *run) offer(ctx context.Context, v *version, yield func(*version) bool, edits ...edit) bool {
	next := r.applyAndCheck(ctx, v, edits...)
	return next == nil || yield(next)
}
