package session

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"sluice.example/sluice/engine/internal/grounding"
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/dataformat"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// These notes tell a reader what the flags do not cover.
const (
	foreignNote  = "it is not in its sources' language, so only figures, code and addresses were compared"
	ownWordsNote = " more of its sentences have many words of the model's own, which the report marks"
)

// Sources returns the index of what the stage's documents are compared with: its references, and any other file that its model has read.
// What is withheld is not in it.
func (s *Stage) Sources() (*grounding.Sources, error) {
	files := make([]grounding.File, 0, len(s.Brief.References))
	for _, file := range s.Brief.References {
		files = append(files, grounding.File{Path: file.Path, Text: file.Text})
	}
	var opened []journal.Input
	if s.Mode == workflow.Tools {
		opened = s.record.Opened
	}
	for _, in := range opened {
		if !s.MayWrite(in.Path) && !slices.ContainsFunc(files, func(f grounding.File) bool { return f.Path == in.Path }) {
			if text, err := s.ReadSource(s.tree(), in.Path); err == nil { // A deleted file supports no claim.
				files = append(files, grounding.File{Path: in.Path, Text: s.Brief.withholding.Redact(in.Path, text)})
			}
		}
	}
	if s.index == nil || !slices.Equal(files, s.indexed) {
		index, err := grounding.NewSources(files, s.Given())
		if err != nil {
			return nil, err
		}
		s.index, s.indexed = index, files
	}
	return s.index, nil
}

// Given returns all that the model is told besides the references.
func (s *Stage) Given() string {
	texts := []string{s.Brief.Within, s.Brief.Task, s.Brief.Rejection}
	for _, file := range s.Brief.Outline.Templates {
		texts = append(texts, file.Text)
	}
	for _, skill := range s.Brief.Skills {
		texts = append(texts, skill.Text)
	}
	var schema any
	_ = json.Unmarshal(s.Brief.Schema, &schema) // Most stages have none.
	for _, choice := range choicesOf(schema) {
		texts = append(texts, fmt.Sprint(choice))
	}
	for _, rule := range s.Checks {
		texts = append(texts, rule.Description)
		if !rule.BuiltIn() { // The expression may require a literal text.
			texts = append(texts, quoted().FindAllString(rule.Expr, -1)...)
		}
	}
	return strings.Join(texts, "\n")
}

// IsGrounded reports whether the stage's documents are compared with references.
func (s *Stage) IsGrounded() bool { return len(s.Brief.References) > 0 && s.Grounding != workflow.Off }

// Departures returns the findings that grounding should mend in a version of a document: figures, code and names that appear in no source.
// Other flags are left out, since they may be wrong and a model would then make a true sentence false.
// So is text that a person wrote or accepted.
func (s *Stage) Departures(path, text string) ([]api.Finding, error) {
	if !s.IsGrounded() || s.Grounding == workflow.FlagOnly {
		return nil, nil
	}
	text = facts.UnixLines(text)
	statements, err := s.compare(path, text)
	findings, _ := grounding.Findings(path, text, statements, func(statement grounding.Statement, f grounding.Flag) bool {
		source := text[statement.Start:statement.End]
		isMendable := statement.Kind == facts.Sentence || statement.Kind == facts.TableRow || facts.Format(path) == "json"
		return f.IsAbsent && f.Kind != grounding.Quotations &&
			isMendable && !slices.Contains(s.Edits.Wrote, source) &&
			!s.record.Accepted[sentenceOf(statement, source).Key()]
	})
	return findings, err
}

func (s *Stage) compare(path, text string) ([]grounding.Statement, error) {
	sources, err := s.Sources()
	if err != nil {
		return nil, err
	}
	return sources.Compare(path, text)
}

// Written returns the documents and data files that the stage's model has written, as they are now.
func (s *Stage) Written() (files []workflow.File) {
	names, tree := s.record.Wrote, s.tree()
	if s.Mode != workflow.Tools {
		names = s.Outputs[:1]
	}
	for _, name := range names {
		text, err := workflow.ReadText(tree, name)
		if err == nil && (facts.IsProse(name) || facts.Format(name) != "text" || s.Mode != workflow.Tools) {
			files = append(files, workflow.File{Path: name, Text: text})
		}
	}
	return files
}

// review adds to end a review of each document that the best attempt left on disk. It asks the judge only if askJudge is set.
func (s *Stage) review(ctx context.Context, best *attempt, end *journal.End, askJudge bool) (err error) {
	var verdicts []rules.Result
	written := s.Written()
	if askJudge && s.IsGrounded() && s.ClaimRule != nil {
		verdicts, err = s.checkClaims(ctx, written)
	}
	for _, file := range written {
		review, edits, isKnown := best.reviews[file.Path], s.Edits, true
		if s.Mode == workflow.Tools && review.Path == "" {
			var carried *journal.Review
			carried, edits = s.carryReview(file.Path, file.Text, best.gate.Files[file.Path])
			review, isKnown = *cmp.Or(carried, &journal.Review{}), s.IsGrounded()
		} else if review.Path == "" {
			isKnown = s.writtenBy(file.Path, best.gate.Files[file.Path]) >= 0
		}
		if !isKnown {
			continue
		}
		if review.Path = file.Path; s.hasClient && s.ClaimRule != nil {
			review.AddNote("no judge read its sentences, since an outside client wrote it")
		}
		trace, reviewErr := s.describe(&review, facts.UnixLines(file.Text), edits, verdicts)
		if err = errors.Join(err, reviewErr); end.Review == nil {
			end.Review, end.Trace = &review, trace
		} else {
			end.Others = append(end.Others, &review)
		}
	}
	return err
}

// checkClaims asks the judge about each claim in the prose files. A claim that the judge could not read is an error.
func (s *Stage) checkClaims(ctx context.Context, files []workflow.File) ([]rules.Result, error) {
	rule := *s.ClaimRule
	rule.Files = nil
	for _, file := range files {
		if facts.IsProse(file.Path) {
			rule.Files = append(rule.Files, file.Path)
		}
	}
	if rule.Files == nil {
		return nil, nil
	}
	results, err := s.gate().Check(ctx, s.gateTree(), []*rules.Rule{&rule})
	if i := slices.IndexFunc(results, func(r rules.Result) bool { return r.Status == rules.Incomplete }); i >= 0 && err == nil {
		err = fmt.Errorf("grounding is close, and the judge did not read all of %s: %s", results[i].Path, results[i].Reason)
	}
	return results, err
}

// describe fills in a review's sentences. The trace ties each line to its sources, and then lists the sources that no line uses.
func (s *Stage) describe(review *journal.Review, text string, edits Edits, verdicts []rules.Result) (trace []journal.Origin, err error) {
	review.Sentences, review.Removed = []journal.Sentence{}, edits.Removed
	var statements []grounding.Statement
	if s.IsGrounded() && (facts.IsProse(review.Path) || facts.Format(review.Path) != "text" || dataformat.IsSeparated(review.Path)) {
		statements, err = s.compare(review.Path, text)
		review.Notes = slices.DeleteFunc(slices.Clone(review.Notes), func(note string) bool {
			return note == foreignNote || strings.HasSuffix(note, ownWordsNote)
		})
		for i, statement := range statements { // Flags are limited in number, and a person's sentences must not use them up.
			if slices.Contains(edits.Wrote, text[statement.Start:statement.End]) {
				statements[i].Flags = nil
			}
		}
		if more := grounding.Thin(statements); more > 0 {
			review.AddNote(fmt.Sprint(more, ownWordsNote))
		}
	} else if facts.IsProse(review.Path) {
		pieces, _ := facts.Pieces(review.Path, text, false) // The gate has reported a text that is past the parser's limits.
		for _, p := range pieces {
			statements = append(statements, grounding.Statement{Piece: p, IsClaim: p.Kind != facts.Heading && p.Kind != facts.Field})
		}
	}
	judgements, used, isForeign := judgementsOf(review, verdicts), map[*grounding.Passage]bool{}, false
	for _, statement := range statements {
		for _, p := range statement.Nearest {
			used[p] = true
		}
		source := text[statement.Start:statement.End]
		if slices.Contains(edits.Wrote, source) {
			review.Sentences = append(review.Sentences, journal.NewSentence(statement.Span, source, journal.Edited))
			continue
		}
		sentence := sentenceOf(statement, source)
		if j, ok := judgements[api.Position{Line: statement.Line, Column: statement.Column}]; ok && statement.IsClaim {
			j.addTo(&sentence)
		}
		review.Sentences = append(review.Sentences, sentence)

		if len(statement.Nearest) > 0 {
			trace = append(trace, originOf(statement.Line, statement.Nearest[0]))
		}
		isForeign = isForeign || statement.IsForeign && statement.IsClaim
	}
	trace = slices.Compact(trace)
	if isForeign {
		review.AddNote(foreignNote)
	} else if len(used) > 0 {
		trace = s.withUnused(trace, used)
	}
	return trace, err
}

// A judgement is the judge's verdict on one sentence.
type judgement struct {
	api.Finding
	isDoubt bool
}

// judgementsOf returns the judge's verdicts on a document by position. If the judge gave only plain answers, it notes that in the review.
func judgementsOf(review *journal.Review, verdicts []rules.Result) map[api.Position]judgement {
	judgements := map[api.Position]judgement{}
	for _, r := range verdicts {
		for i, f := range slices.Concat(r.Evidence, r.Findings) {
			if f.Path == review.Path && f.Score != nil {
				judgements[api.Position{Line: f.Line, Column: f.Column}] = judgement{f, i >= len(r.Evidence)}
			} else if f.Kind == api.PlainAnswers {
				review.AddNote(f.Message)
			}
		}
	}
	return judgements
}

// addTo copies the judge's score to a sentence. A doubt becomes the sentence's reason, unless the sentence is already flagged.
func (j judgement) addTo(s *journal.Sentence) {
	if s.Score = j.Score; s.Reason == "" || j.isDoubt {
		s.Kind = j.Kind
	}
	if s.Reason == "" && j.isDoubt {
		s.Reason, s.Rank = "the judge doubts that the sources support it", slices.Index(grounding.Kinds(), grounding.Wording)
	}
}

func sentenceOf(statement grounding.Statement, source string) journal.Sentence {
	s, passages := journal.NewSentence(statement.Span, source, journal.Unchecked), statement.Nearest
	if len(statement.Flags) > 0 {
		f := statement.Flags[0]
		s.Kind, s.Reason, s.Rank = journal.Flagged, f.Reason, 1+slices.Index(grounding.Kinds(), f.Kind)
		if f.Kind == grounding.Wording {
			s.Kind = journal.Unverifiable
		}
		if i := slices.Index(passages, f.Passage); i > 0 {
			passages = slices.Concat(passages[i:i+1], passages[:i], passages[i+1:])
		}
	} else if !statement.IsClaim {
		s.Kind = journal.NoClaim
	}
	var basis []string
	for _, p := range passages {
		s.Sources, basis = append(s.Sources, originOf(0, p)), append(basis, p.Text)
	}
	if basis != nil {
		s.Nearest, s.Basis = fmt.Sprintf("%.400s", basis[0]), journal.Key(basis)[:16]
	}
	for _, m := range statement.Marks {
		s.Marks = append(s.Marks, journal.Mark{
			Text: s.Text[m.Start:m.End], Offset: utf8.RuneCountInString(s.Text[:m.Start]), Instead: m.Instead, Flagged: m.IsFlagged,
		})
	}
	return s
}

func (s *Stage) withUnused(trace []journal.Origin, used map[*grounding.Passage]bool) []journal.Origin {
	most := len(trace) + journal.MostUnused
	for _, p := range s.index.Passages {
		if !used[p] && p.Kind != facts.Heading && p.Kind != facts.TableHeader && len(trace) < most {
			o := originOf(0, p)
			o.Reason = fmt.Sprintf("“%.200s”", p.Text)
			trace = append(trace, o)
		}
	}
	return trace
}

func originOf(line int, p *grounding.Passage) journal.Origin {
	return journal.Origin{Line: line, Source: p.Path, From: p.From, To: p.To, Where: p.Where}
}

var quoted = wording.Pattern("\"[^\"]*\"|`[^`]*`|'[^']*'")
