// Package draft asks a model to write a stage's one output. It drafts the document, hands it to the repair loop,
// and drafts afresh if that is not enough. It checks nothing itself: every requirement is a rule of the gate.
//
// The model drafts the whole document. Rewording the sources a sentence at a time would keep to them, but ignore the task.
package draft

import (
	"context"
	"errors"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/grounding"
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/engine/internal/repair"
	"sluice.example/sluice/engine/internal/session"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// repairTries is how many of a model's replies may be refused for one finding before the loop gives up on it.
const repairTries = 4

var cutOff = api.Finding{
	Message: "the reply was cut off at the model's token limit, or where it began to loop", Actual: "unfinished", Expected: "a whole document",
	Suggestion: "Write a shorter document, and finish it",
}

// A Writer works on one stage.
type Writer struct {
	*session.Stage
	// System is added after the built-in system prompt.
	System string
	// Window is the context length in tokens.
	Window int
	// Models are tried in order. OnStall is called with a model's index when the next model takes over from it.
	Models  []*repair.Model
	OnStall func(model int)

	outline workflow.Outline
	opening prompt.Opening
	sources *grounding.Sources
	// links maps a section's title to the passages that it links to. sectionNotes holds them as notes, if the references do not fit.
	links        map[string][]*grounding.Passage
	sectionNotes map[string][]grounding.File
	// remarks tell a reader how the references were read.
	remarks []string
	// model is the index of the current model, and round counts the drafts before this one.
	model, round int
	// bySections says that the model did not follow the outline in one call, or that each section has its own notes.
	bySections bool
	// target is the length to ask for, once a draft has shown how far the model strays from it.
	target int
	// isFormatRefused says that the server cannot hold a reply to the stage's schema.
	isFormatRefused bool
}

// A document is a draft on its way to the gate.
type document struct {
	// first is the text as the model wrote it.
	first, text string
	cut         bool
	changes     []journal.Repair
}

func (w *Writer) path() string { return w.Outputs[0] }

func (w *Writer) prepare() (err error) {
	w.outline, w.links = w.Brief.Outline, map[string][]*grounding.Passage{}
	w.opening = prompt.Opening{System: w.System, Chinese: wording.IsChinese(w.Brief.Within + w.Brief.Task)}
	for _, file := range w.Brief.Notes() {
		source := grounding.File{Path: file.Path, Text: facts.WithoutLandmarks(file.Path, file.Text)}
		if facts.IsRow(file.Path) { // A row's number would change its prompt whenever another row came before it.
			source.Path = source.Path[:strings.LastIndexByte(source.Path, '#')]
		}
		w.opening.Notes = append(w.opening.Notes, source)
	}
	w.sources, err = w.Sources()
	return err
}

// Write makes attempts until the gate passes or none is left.
func (w *Writer) Write(ctx context.Context) error {
	if err := w.prepare(); err != nil {
		return err
	}
	last, results := w.Draft, w.Failures
	// The first round mends a draft that is already on disk, and asks for no new one.
	for isOld := last != "" && !w.Rejected(); w.Open(); isOld = false {
		d, err := document{text: last}, error(nil)
		if !isOld {
			d, err = w.readAndDraft(ctx, last, results)
			if err == nil {
				err = w.WriteFirstDraft(d.first)
			}
			w.round++
		}
		if err == nil && !d.cut {
			err = w.repair(ctx, w.path(), &d)
		}
		if err != nil {
			return err
		}
		if !isOld || d.text != last {
			last = d.text
			w.adjustTarget(d.first)
			if results, err = w.submit(ctx, d); err != nil {
				return err
			}
		}
		if isOld && w.Edits.Any() && facts.IsProse(w.path()) {
			return nil // A new draft would lose a person's work.
		}
		if w.Open() && (w.Stalled() || w.Attempt() == w.Attempts) && w.model+1 < len(w.Models) {
			w.OnStall(w.model)
			w.model++
		}
	}
	return nil
}

// readAndDraft fits the notes to the window and returns a new draft.
// If the server still finds the prompt too long, it selects fewer notes and tries again.
func (w *Writer) readAndDraft(ctx context.Context, last string, results []rules.Result) (d document, err error) {
	const tries = 3
	for try := 1; ; try++ {
		if err = w.fitNotes(ctx); err != nil {
			return d, err
		}
		d, err = w.nextDraft(ctx, last, results)
		notes := w.opening.Tokens()
		if !errors.Is(err, chat.ErrTooLong) || try == tries || notes < w.Window/4 {
			return d, err
		}
		w.Window, w.remarks = w.Window-w.roomForNotes()+notes*2/3, nil
	}
}

// nextDraft returns a new draft. After a rejection the model revises the document that the person read, and it corrects a data file.
// Other prose is written afresh, since a small model that is shown its old draft sends it back.
func (w *Writer) nextDraft(ctx context.Context, last string, results []rules.Result) (d document, err error) {
	switch {
	case w.Rejected() && w.Draft != "":
		return w.revise(ctx, results)
	case strings.TrimSpace(last) != "" && !facts.IsProse(w.path()) && !w.Stalled():
		d, err = w.correct(ctx, last, results)
	default:
		d, err = w.compose(ctx, results)
	}
	for _, r := range slices.Backward(results) {
		if r.Blocks() && last != "" {
			d.changes = slices.Insert(d.changes, 0, journal.Repair{Kind: journal.Redrafted, Rule: r.Rule})
		}
	}
	return d, err
}

func (w *Writer) submit(ctx context.Context, d document) ([]rules.Result, error) {
	draft := session.Draft{Text: d.text, Repairs: d.changes, Notes: w.remarks}
	if d.cut {
		draft.Faults = []api.Finding{cutOff}
	}
	return w.Submit(ctx, draft)
}
