package draft

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/engine/chat"
	"sluice.example/sluice/engine/internal/claim"
	"sluice.example/sluice/engine/internal/repair"
	"sluice.example/sluice/engine/journal"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// doubtThreshold is the score under which a sentence is flagged. It is low because most sentences of a draft are true.
const doubtThreshold = 0.2

// groundingRule names the setting grounding where it is the cause of a change.
const groundingRule = "grounding"

// isGrounded reports whether the document is compared with references.
func (w *Writer) isGrounded() bool { return len(w.opening.Notes) > 0 && w.Grounding != workflow.Off }

func (w *Writer) mendsDepartures() bool {
	return w.isGrounded() && w.Grounding != "" && facts.IsProse(w.path())
}

// weigh compares a piece with the references. If the judge has no answer, the piece is doubted.
func (w *Writer) weigh(ctx context.Context, p facts.Piece, source string) (claim.Verdict, error) {
	v, err := w.checker.Check(ctx, fmt.Sprintf("check %.30q", p.Text), p, source)
	if errors.Is(err, claim.ErrNoAnswer) || errors.Is(err, chat.ErrTooLong) {
		if v = w.checker.Glance(p, source); !v.Doubted() {
			v.Kind, v.Reason = claim.Unverifiable, "it could not be checked: "+err.Error()
		}
		return v, nil
	}
	return v, err
}

// departures returns a finding for each figure, piece of code and name of the model's that the references do not bear out.
func (w *Writer) departures(ctx context.Context, text string) (findings []repair.Finding, _ error) {
	cursor := facts.NewCursor(text)
	for _, p := range w.piecesOf(text) {
		source := text[p.Start:p.End]
		if p.Kind != facts.Sentence && p.Kind != facts.TableRow || slices.Contains(w.Edits.Wrote, source) {
			continue
		}
		v, err := w.weigh(ctx, p, source)
		if err != nil {
			return nil, err
		}
		at := strings.Index(source, v.Disputed)
		if !v.False || v.Disputed == "" || at < 0 {
			continue
		}
		f := api.Finding{Path: w.path(), Message: v.Reason, Actual: v.Disputed, Suggestion: "Leave it out"}
		if len(v.Evidence) > 0 {
			f.Suggestion = "The notes say: " + v.Evidence[0].Text
		}
		f.Line, f.Column = cursor.Position(p.Start + at)
		f.EndLine, f.EndColumn = cursor.Position(p.Start + at + len(v.Disputed))
		findings = append(findings, repair.Finding{Finding: f, Rule: groundingRule})
	}
	return findings, nil
}

// review says what is known of each sentence and what was changed. The trace ties each line to its sources, and then lists the sources that no line uses.
func (w *Writer) review(ctx context.Context, d document) (*journal.Review, []journal.Origin, error) {
	const mostUnused = 100
	review := &journal.Review{Path: w.path(), Sentences: []journal.Sentence{}, Repairs: d.changes, Removed: w.Edits.Removed}
	if !facts.IsProse(w.path()) {
		return review, nil, nil
	}
	var trace []journal.Origin
	used := map[*claim.Passage]bool{}
	for _, p := range w.piecesOf(d.text) {
		source := d.text[p.Start:p.End]
		s := journal.NewSentence(p.Span, source, journal.Unchecked)
		switch {
		case slices.Contains(w.Edits.Wrote, source):
			s.Kind = journal.Edited
		case p.Kind == facts.Heading, p.Kind == facts.Field:
			s.Kind = claim.NoClaim
		case w.isGrounded():
			v, err := w.weigh(ctx, p, source)
			if err != nil {
				return nil, nil, err
			}
			if v.Kind == claim.NoClaim {
				s.Kind = v.Kind
			} else if v.Doubted() || w.Grounding == workflow.Close {
				s.Kind, s.Reason, s.Score = v.Kind, v.Reason, &v.Score
			}
			for _, passage := range v.Evidence {
				s.Sources, used[passage] = append(s.Sources, originOf(0, passage)), true
			}
			if len(v.Evidence) > 0 {
				trace = append(trace, originOf(p.Line, v.Evidence[0]))
			}
		}
		review.Sentences = append(review.Sentences, s)
	}
	trace = slices.Compact(trace)
	for _, p := range w.checker.Sources.Passages {
		if !used[p] && p.Kind != facts.Heading && len(used) > 0 && len(trace) < len(review.Sentences)+mostUnused {
			o := originOf(0, p)
			o.Reason = fmt.Sprintf("“%.200s”", p.Text)
			trace = append(trace, o)
		}
	}
	if w.excerpted {
		review.Notes = append(review.Notes, "the references do not fit the model's context, so each section was written from only the nearest passages")
	}
	if w.checker.Plain {
		review.Notes = append(review.Notes, claim.PlainNote)
	}
	return review, trace, nil
}

func originOf(line int, p *claim.Passage) journal.Origin {
	return journal.Origin{Line: line, Source: p.Path, From: p.From, To: p.To}
}
