// Package draft writes a document with a model, and then repairs the least that it must.
// It drafts the whole in one conversation, checks each sentence against the references,
// and changes only what is clearly false, misplaced, missing, unwanted or too long.
//
// It does no I/O of its own and writes no prose: new text is a model's, or a quotation of
// a source. No repair undoes a rule that passed, and only a finding in it changes a person's sentence.
package draft

import (
	"context"
	"slices"
	"strings"

	"sluice.example/sluice/engine/chat"
	"sluice.example/sluice/engine/internal/claim"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/engine/internal/wording"
	"sluice.example/sluice/engine/journal"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/exprrule"
)

// doubtThreshold is the score under which a sentence is flagged. It is low because most sentences of a draft are true.
const doubtThreshold = 0.2

// A Plan is what a document is made from, and by whom.
type Plan struct {
	// Path is the output's. Within is the task of the stages around this one, and Rejection what a person asks.
	Path, Task, Within, Rejection string
	Outline                       workflow.Outline
	// Proposed says that the outline is the model's own, so a section with nothing to say is left out.
	Proposed   bool
	References []workflow.File
	Checks     []*rules.Rule
	// State puts a rule into English.
	State   func(*rules.Rule) string
	Demands exprrule.Demands
	// Grounding is [workflow.Close], [workflow.Loose], or empty to change no sentence for what it claims.
	Grounding string
	System    string
	// Window is in tokens. Models is how many there are, each to be tried after the one before.
	Window, Models int

	// Send calls one of the models, which count from 0.
	Send  func(ctx context.Context, purpose string, model int, request chat.Request) (chat.Reply, error)
	Judge chat.Judge
	// Try runs those of the gate's rules that are wanted and cost nothing.
	Try func(ctx context.Context, text string, wanted func(*rules.Rule) bool) ([]rules.Result, error)
}

// A Writer holds one document, and what is known of its sentences.
type Writer struct {
	Plan
	task    task
	opening prompt.Opening
	checker *claim.Checker
	// material is the passages that the model has been shown, which is all of them if they fit.
	material []*claim.Passage
	guides   []prompt.Source

	doc *document
	// theirs holds the source of each sentence that a person wrote.
	theirs   map[string]bool
	verdicts map[string]claim.Verdict
	glances  map[string]claim.Verdict
	replies  map[string]chat.Reply
	// withheld holds the passages that the task leaves out, suspect those that it may, and tried those that have been offered to the model.
	withheld, suspect, tried map[*claim.Passage]bool
	// banned lists the words of the notes that the task forbids, and secrets the figures that it leaves out.
	banned, secrets []string
	// allowed holds each pair of a ban's object and a name that the judge has found it not to cover.
	allowed map[[2]string]bool
	// unlocated lists the clauses that say to leave something out, and that no passage was found for.
	unlocated []string
	repairs   []journal.Repair
	// strict makes each repair keep the length in range, and not just the last.
	strict bool
	// round counts the drafts and mendings before this one, so that asking again gives another answer.
	round int
}

// New plans a document, and calls no model. Its error names a reference that cannot be read.
func New(plan Plan) (*Writer, error) {
	w := &Writer{
		Plan: plan, task: readTask(plan.Within + "\n" + plan.Task),
		verdicts: map[string]claim.Verdict{}, glances: map[string]claim.Verdict{}, replies: map[string]chat.Reply{},
		withheld: map[*claim.Passage]bool{}, suspect: map[*claim.Passage]bool{}, tried: map[*claim.Passage]bool{}, allowed: map[[2]string]bool{},
	}
	w.opening = prompt.Opening{System: plan.System, Chinese: wording.IsChinese(plan.Within + plan.Task)}
	var factual []prompt.Source
	for _, file := range plan.References {
		source := prompt.Source{Path: file.Path, Text: file.Text}
		w.opening.Notes = append(w.opening.Notes, source)
		if isGuide(file.Text) {
			w.guides = append(w.guides, source)
		} else {
			factual = append(factual, source)
		}
	}
	sources, err := claim.NewSources(factual)
	if err != nil {
		return nil, err
	}
	given := []string{plan.Within, plan.Task, plan.Rejection}
	for _, h := range plan.Outline.Headings {
		given = append(given, h.Title, h.Guidance)
	}
	w.checker = &claim.Checker{Sources: sources, Given: strings.Join(given, "\n"), Opening: w.opening, Threshold: doubtThreshold, Drafting: true}
	if plan.Grounding == workflow.Close {
		w.checker.Judge = plan.Judge
	}
	w.material = sources.Passages
	w.doc = w.parse("")
	return w, nil
}

// Text returns the document as it stands.
func (w *Writer) Text() string { return w.doc.text }

// Load takes over a document. Theirs lists the sentences that a person wrote, as a reader sees them.
func (w *Writer) Load(text string, theirs []string) {
	w.doc, w.theirs, w.repairs = w.parse(text), map[string]bool{}, nil
	clear(w.tried)
	theirs = slices.Sorted(slices.Values(theirs))
	for _, p := range w.doc.pieces {
		if _, found := slices.BinarySearch(theirs, p.Text); found {
			w.theirs[p.raw] = true
		}
	}
	if !w.fits() && len(w.material) == len(w.checker.Sources.Passages) {
		w.chooseMaterial()
	}
}

// sourced reports whether there are references with facts in them.
func (w *Writer) sourced() bool { return len(w.checker.Sources.Passages) > 0 }

// guideWords are those with which a style sheet speaks of writing.
var guideWords = wording.Pattern(`(?i)\b(?:sentences?|paragraphs?|headings?|tone|voice|spelling|jargon|punctuation|style|readers?|words?|wording|tense|` +
	`capitali[sz]\w+|contractions?|abbreviations?|acronyms?|plain english|(?:first|second|third) person|oxford comma|bullets?|exclamation)\b|` +
	`(?m:^\W*(?:write|avoid|prefer|be (?:brief|concise|friendly|clear))\b)|句子|短句|段落|标题|语气|标点|用词|措辞|文风|风格|读者|术语|人称|语态`)

// isGuide reports a reference that says how to write, and not what.
func isGuide(text string) bool {
	const longest, sparsest = 20_000, 120 // These count bytes.
	if len(text) > longest {
		return false
	}
	lines, about := 0, 0
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		lines++
		if guideWords().MatchString(line) {
			about++
		}
	}
	return 2*about > lines && len(guideWords().FindAllStringIndex(text, -1)) > max(1, len(text)/sparsest)
}

// glance returns what can be told of a piece with no model.
func (w *Writer) glance(p piece) claim.Verdict {
	v, ok := w.glances[p.raw]
	if !ok {
		v = w.checker.Glance(p.Piece, p.raw)
		w.glances[p.raw] = v
	}
	return v
}

// verdict returns that of a piece which has been checked, or else a glance at it.
func (w *Writer) verdict(p piece) claim.Verdict {
	if v, ok := w.verdicts[p.raw]; ok {
		return v
	}
	return w.glance(p)
}
