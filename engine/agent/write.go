package agent

import (
	"context"
	"errors"
	"slices"
	"strings"

	"sluice.example/sluice/engine"
	"sluice.example/sluice/engine/internal/draft"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/engine/internal/wording"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
)

var cutOff = api.Finding{
	Message: "the reply was cut off at the model's token limit, or where it began to loop", Actual: "unfinished", Expected: "a whole document",
	Suggestion: "Write a shorter document, and finish it",
}

// An approach is a way to ask again. Shown its old draft, a small model mostly sends it back, so that comes last.
type approach int

const (
	// extend asks only for what the best draft lacks, and joins the two.
	extend approach = iota
	// afresh asks for a new draft, with the broken rules said last.
	afresh
	// revise shows the best draft and its failures.
	revise
)

// A wholeWriter is write mode: the reply is the file.
type wholeWriter struct {
	*Agent
	stage *engine.Stage
	// writer prompts for prose that has references or a person's edits, and repairs it. It is nil for any other file.
	writer *draft.Writer
	// best is the draft that fails least, and results are the gate's on it.
	best    string
	results []rules.Result
	// stalls counts the times that each approach has brought nothing better.
	stalls [revise + 1]int
}

func (a *Agent) newWholeWriter(stage *engine.Stage, window int) (w *wholeWriter, err error) {
	w = &wholeWriter{Agent: a, stage: stage, best: stage.Draft}
	if w.best != "" {
		w.results = stage.Failures
	}
	if w.isProse() && len(stage.Brief.References)+len(stage.Edits) > 0 && (len(stage.Brief.Outline.Templates) == 0 || len(stage.Brief.Outline.Headings) > 0) {
		w.writer, err = a.newWriter(stage, stage.Brief.Outline, window)
	}
	return w, err
}

func (w *wholeWriter) opening() []Message {
	if w.writer != nil {
		return w.writer.Whole(nil)
	}
	return prompt.Messages(render("write.tmpl", w.stage), w.system(w.stage)...)
}

func (a *Agent) system(stage *engine.Stage) []string {
	return []string{render("system.tmpl", stage.Brief.References), a.System, render("skills.tmpl", stage)}
}

func (a *Agent) writeWhole(ctx context.Context, stage *engine.Stage, window int) error {
	w, err := a.newWholeWriter(stage, window)
	if err != nil {
		return err
	} else if w.writer != nil && len(stage.Edits) > 0 {
		return a.writeAndMend(ctx, stage, w.writer)
	}
	for stage.Open() {
		if err := w.attempt(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (w *wholeWriter) attempt(ctx context.Context) error {
	how, err := w.choose(ctx)
	if err != nil {
		return err
	}
	reply, err := w.ask(ctx, how)
	if err != nil {
		return err
	}
	finished, err := w.finish(ctx, how, reply)
	if err != nil {
		return err
	}
	results, err := w.stage.Submit(ctx, finished)
	if err != nil {
		return err
	}
	draft := finished.Text
	first := w.results == nil
	better := first || draft != "\n" && (w.best == "\n" || slices.Compare(w.stage.Badness(draft, results), w.stage.Badness(w.best, w.results)) < 0)
	w.stalls[how] += w.stall(better, draft)
	if better {
		w.best, w.results = draft, results
	}
	if w.stage.Open() && (!better || w.stage.Attempt() == w.stage.Attempts) && w.hasNextModel() {
		w.nextModel()
		clear(w.stalls[:])
	}
	return nil
}

// finish makes a draft of a reply.
func (w *wholeWriter) finish(ctx context.Context, how approach, reply Reply) (d engine.Draft, err error) {
	d.Text = Unwrap(reply.Text, facts.Format(w.stage.Outputs[0])) + "\n"
	if reply.Cut {
		d.Faults = []api.Finding{cutOff}
		return d, nil
	}
	if how == extend {
		d.Text, err = w.join(ctx, d.Text)
		if err != nil {
			return d, err
		}
	}
	if w.writer == nil {
		return d, nil
	}
	w.writer.Load(d.Text, nil)
	err = w.writer.Revise(ctx)
	return engine.Draft{Text: w.writer.Text(), Trace: w.writer.Trace(), Review: w.writer.Review()}, err
}

// stall weighs an attempt against its approach. The same draft again rules that approach out.
func (w *wholeWriter) stall(better bool, draft string) int {
	switch {
	case better:
		return 0
	case draft == w.best:
		return 10
	}
	return 1
}

// choose takes the approach that has stalled least. It mends a person's draft, or a data file, before it replaces one.
func (w *wholeWriter) choose(ctx context.Context) (approach, error) {
	if w.results == nil || w.best == "\n" {
		return afresh, nil
	}
	scores := w.stalls
	switch {
	case !w.isProse() || w.stage.Draft != "":
		scores[extend], scores[afresh] = 1000, scores[afresh]+1
	case w.writer != nil && w.writer.Exhausted():
		scores[extend], scores[revise] = 1000, scores[revise]+2
	default:
		lacking, err := w.onlyLacks(ctx)
		if err != nil {
			return 0, err
		}
		scores[revise] += 2
		if !lacking {
			scores[extend] = 1000
		}
	}
	return approach(slices.Index(scores[:], slices.Min(scores[:]))), nil
}

// onlyLacks reports whether more text could mend the best draft: each rule that it fails, a document with nothing in it fails too.
func (w *wholeWriter) onlyLacks(ctx context.Context) (bool, error) {
	if most := w.stage.Demands.MaxWords; most > 0 && api.CountWords(w.best) >= most {
		return false, nil
	}
	bare, err := w.stage.Try(ctx, "0\n", everyRule)
	return !slices.ContainsFunc(w.results, func(r rules.Result) bool {
		return r.Blocks() && !slices.ContainsFunc(bare, func(other rules.Result) bool { return other.Rule == r.Rule && other.Blocks() })
	}), err
}

func everyRule(*rules.Rule) bool { return true }

// join returns what fails least: the reply alone, after the best draft, or before it.
func (w *wholeWriter) join(ctx context.Context, addition string) (best string, err error) {
	const longest = 100
	// A repeat is no addition, and neither is a second whole answer.
	if strings.Contains(w.best, addition) || 2*wording.Copied(addition, w.best, 4) > api.CountWords(addition) || !w.isShort() && api.CountWords(addition) > longest {
		return addition, nil
	}
	var least []int
	for _, draft := range []string{addition, w.best + "\n" + addition, addition + "\n" + w.best} {
		results, err := w.stage.Try(ctx, draft, everyRule)
		if err != nil {
			return "", err
		}
		badness := w.stage.Badness(draft, results)
		if draft == addition && badness[0] == 0 && len(addition) < len(w.best)/2 {
			badness[2]++ // A postscript may pass the rules, and is still not the document.
		}
		if least == nil || slices.Compare(badness, least) < 0 {
			best, least = draft, badness
		}
	}
	return best, nil
}

// prompts lists the ways to ask, the longest first.
func (w *wholeWriter) prompts(how approach) [][]Message {
	opening := w.opening()
	if w.results == nil {
		return [][]Message{opening}
	}
	held, broken := restate(w.stage.Checks, w.results)
	data := map[string]any{"Stage": w.stage, "Held": held, "Broken": broken, "Prose": w.isProse(), "Short": w.isShort()}
	data["Subject"] = firstSentence(w.stage.Brief.Task) // Given the whole task, a model does it all again.
	if how == extend && w.writer != nil && w.isShort() {
		return [][]Message{w.writer.More(w.stage.Demands.MinWords - api.CountWords(w.best))}
	} else if how == extend {
		return [][]Message{prompt.Messages(render("extend.tmpl", data), w.system(w.stage)...)}
	}
	fresh := prompt.Messages(render("afresh.tmpl", data), w.system(w.stage)...)
	if w.writer != nil {
		w.writer.Redraft()
		fresh = w.writer.Whole(broken)
	}
	if how == afresh {
		return [][]Message{fresh}
	}
	return [][]Message{slices.Concat(opening, []Message{{Role: "assistant", Content: Inert(w.best)}, {Role: "user", Content: render("retry.tmpl", w.results)}}), fresh}
}

func firstSentence(text string) string {
	if pieces, _ := facts.Pieces("task.txt", text, true); len(pieces) > 0 {
		return pieces[0].Text
	}
	return ""
}

func (w *wholeWriter) isShort() bool { return api.CountWords(w.best) < w.stage.Demands.MinWords }

func (w *wholeWriter) isProse() bool { return facts.IsProse(w.stage.Outputs[0]) }

// ask falls back on a prompt without the old draft, if that does not fit.
func (w *wholeWriter) ask(ctx context.Context, how approach) (Reply, error) {
	model, err := w.writerModel(ctx)
	if err != nil {
		return Reply{}, err
	}
	stage, window, options := w.stage, model.Window, w.prompts(how)
	needed := tokensFor(stage.Demands.MinWords) / 2
	for i, messages := range options {
		room := window - Estimate(Request{Messages: messages})
		if last := i == len(options)-1; room < max(needed, prompt.Tokens(w.best)) && !last || room < -window/4 {
			continue // Near the edge, the server's own count decides.
		}
		limit := window
		if most := stage.Demands.MaxWords; most > 0 {
			limit = tokensFor(most) + 1000 // Code and markup are no words.
		}
		request := Request{Messages: messages, MaxTokens: min(limit, max(room, window/8)), Variation: stage.Attempt() - 1, Stop: prompt.Loops}
		verb := map[approach]string{extend: "extend ", afresh: "write ", revise: "revise "}[how]
		if reply, err := w.write(ctx, verb+stage.Outputs[0], request); !errors.Is(err, ErrTooLong) {
			return reply, err
		}
	}
	return Reply{}, tooLong(stage, Estimate(Request{Messages: w.opening()}), window)
}
