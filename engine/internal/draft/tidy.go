package draft

import (
	"context"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/claim"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/engine/internal/wording"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

// blank matches a placeholder in square brackets that is no link, reference or check box.
var blank = wording.Pattern(`(?:^|[^\]\w!\\])(\[[\pL][^\[\]\n]{1,60}\])(?:$|[^(\[:])`)

// dropEchoes takes out instructions that the model said back. They go even if the document is then too short.
func (w *Writer) dropEchoes() {
	text := w.doc.text
	for _, s := range slices.Backward(w.doc.sections) {
		for _, b := range slices.Backward(s.blocks) {
			if b.Kind == facts.ParagraphBlock && isEcho(b.Source) && !slices.ContainsFunc(b.pieces, func(p piece) bool { return w.theirs[p.raw] }) {
				text = text[:b.start] + strings.TrimLeft(text[b.end:], "\n")
			}
		}
	}
	if text != w.doc.text {
		w.doc = w.parse(strings.TrimRight(text, "\n") + "\n")
	}
}

// tidy takes out chatter, a sentence said twice, and placeholders that the notes do not have.
func (w *Writer) tidy(ctx context.Context) error {
	const shortestRepeat = 6
	for _, p := range slices.Backward(w.doc.pieces) {
		first, _ := w.doc.find(p.raw)
		isRepeat := first.Start < p.Start && p.Item < 0 && api.CountWords(p.Text) >= shortestRepeat && p.Kind == first.Kind && w.sourced()
		at := slices.IndexFunc(w.doc.pieces, func(now piece) bool { return now.Start == p.Start && now.raw == p.raw })
		if at >= 0 && !w.theirs[p.raw] && (isRepeat || chatter().MatchString(p.block.Source)) {
			if err := w.drop(ctx, cutOut, w.doc.pieces[at]); err != nil {
				return err
			}
		}
	}
	return w.each(func(p piece) error { return w.fillBlanks(ctx, p) })
}

func (w *Writer) blanksOf(p piece) (found []string) {
	for _, match := range blank().FindAllStringSubmatch(p.Text, -1) {
		isOwn := slices.ContainsFunc(w.opening.Notes, func(note prompt.Source) bool { return strings.Contains(note.Text, match[1]) })
		if !w.task.blanks && !isOwn && !slices.ContainsFunc(wording.Code(p.raw), func(code string) bool { return strings.Contains(code, match[1]) }) && p.Kind == facts.Sentence {
			found = append(found, match[1])
		}
	}
	return found
}

// fillBlanks drops a line that is little but a placeholder, and has any other sentence written again without it.
func (w *Writer) fillBlanks(ctx context.Context, p piece) error {
	const longestLabel = 2
	blanks := w.blanksOf(p)
	if blanks == nil {
		return nil
	}
	lines := slices.DeleteFunc(strings.Split(p.raw, "\n"), func(line string) bool {
		return blank().MatchString(line) && api.CountWords(blank().ReplaceAllString(line, "")) <= longestLabel && !claim.IsCourtesy(line)
	})
	text := strings.TrimSpace(strings.Join(lines, "\n"))
	if blank().MatchString(text) {
		var err error
		text, err = w.askLine(ctx, "rewrite a placeholder", 0, "without", question{Text: p.Text, Demand: strings.Join(blanks, ", ")}, api.CountWords(p.Text))
		if err != nil {
			return err
		}
	}
	if !blank().MatchString(text) {
		if done, err := w.rewrite(ctx, rewritten, p, text); done || err != nil {
			return err
		}
	}
	return w.drop(ctx, dropped, p)
}
