package withhold

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/claim"
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

//go:embed prompts
var promptFiles embed.FS

var prompts = prompt.NewSet(promptFiles)

const subjectsFormat = `{"type":"object","properties":{"leave_out":` +
	`{"type":"array","items":{"type":"string","maxLength":80},"maxItems":6}},"required":["leave_out"]}`

// These are log-odds. A small model often answers No even for the right sentences, so those are recognized by their gap above the rest.
const (
	clearGap = 2.5
	// sureNo is the value at or below which a No is believed, whatever the other sentences score.
	sureNo = -6
)

// A note is a passage of a reference, with the odds that it is about each subject.
type note struct {
	journal.Withheld
	odds []float64
}

// Find asks the judge which subjects the task wants left out, and which sentences of the references are about each.
// A subject with no such sentence gets an entry with no text. If the judge cannot list the subjects, Find returns one empty entry.
func Find(ctx context.Context, judge chat.Judge, task string, references []workflow.File) (withheld []journal.Withheld, _ error) {
	subjects, err := subjectsOf(ctx, judge, task)
	if errors.Is(err, claim.ErrNoAnswer) || errors.Is(err, chat.ErrTooLong) {
		return []journal.Withheld{{}}, nil
	} else if err != nil || len(subjects) == 0 {
		return nil, err
	}
	var notes []note
	for _, file := range references {
		passages, err := facts.Passages(file.Path, file.Text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Path, err)
		}
		isLabel := func(p facts.Piece) bool { return p.Kind == facts.Heading || p.Kind == facts.TableHeader }
		for _, p := range slices.DeleteFunc(passages, isLabel) {
			n := note{Withheld: journal.Withheld{Source: file.Path, Line: p.Line, Where: p.Where, Text: file.Text[p.Start:p.End]}}
			for _, subject := range subjects { // The server keeps the sentence in its cache from one subject to the next.
				odds, err := mentions(ctx, judge, cmp.Or(p.Text, n.Text), subject)
				if err != nil {
					return nil, err
				}
				n.odds = append(n.odds, odds)
			}
			notes = append(notes, n)
		}
	}
	for i, subject := range subjects {
		found, err := withholdFor(ctx, judge, notes, i, subject)
		if err != nil {
			return nil, err
		}
		withheld = append(withheld, found...)
	}
	return withheld, nil
}

// subjectsOf asks the judge which subjects the task leaves out. The answer is cached for other items of a batch and for later runs.
func subjectsOf(ctx context.Context, judge chat.Judge, task string) ([]string, error) {
	request := chat.Request{
		Messages: prompts.In(false).Lesson("subjects", prompt.Inert(task)), Format: json.RawMessage(subjectsFormat), MaxTokens: 120, Exact: true,
	}
	key := prompt.AnswerKey(judge, request)
	type listing struct {
		LeaveOut []string `json:"leave_out"`
	}
	answer, err := chat.Remember(judge, key, func() (answer listing, _ error) {
		reply, err := judge.Ask(ctx, "find what to leave out", request)
		_ = prompt.DecodeJSON(reply.Text, &answer) // Any other reply leaves the list nil.
		return answer, err
	})
	if err != nil {
		return nil, err
	} else if answer.LeaveOut == nil {
		return nil, claim.ErrNoAnswer
	}
	subjects := slices.Compact(slices.DeleteFunc(answer.LeaveOut, func(subject string) bool { return api.CountWords(subject) == 0 }))
	if isMadeUp, err := areMadeUp(ctx, judge, subjects, task); isMadeUp || err != nil {
		return nil, err
	}
	return subjects, nil
}

// areMadeUp reports whether the judge invented the subjects: none uses the task's words, and the judge is sure that the task
// leaves nothing out.
func areMadeUp(ctx context.Context, judge chat.Judge, subjects []string, task string) (bool, error) {
	const sure = -4
	isOwn := func(subject string) bool { return wording.Shared(wording.Terms(subject), wording.Terms(task)) >= 0.5 }
	if len(subjects) == 0 || slices.ContainsFunc(subjects, isOwn) {
		return false, nil
	}
	answer, err := claim.Weigh(ctx, judge, "find what to leave out",
		prompt.Messages(prompts.In(false).Render("forbids", task), "Answer Yes or No."))
	if errors.Is(err, claim.ErrNoAnswer) {
		return false, nil
	}
	return answer.Odds < sure, err
}

// mentions returns the log-odds that a text is about a subject. A judge with no answer is taken to say No.
func mentions(ctx context.Context, judge chat.Judge, text, subject string) (float64, error) {
	question := prompts.In(wording.IsChinese(subject)).Render("mentions",
		map[string]string{"Text": fmt.Sprintf("%.2000s", text), "Subject": subject})
	answer, err := claim.Weigh(ctx, judge, "ask which sentences are about that", prompt.Messages(question, "Answer Yes or No."))
	if errors.Is(err, claim.ErrNoAnswer) {
		return sureNo, nil
	} else if answer.Plain {
		answer.Odds *= -sureNo
	}
	return answer.Odds, err
}

// withholdFor returns what is to be withheld for one subject, in the order of the references.
func withholdFor(ctx context.Context, judge chat.Judge, notes []note, i int, subject string) (withheld []journal.Withheld, _ error) {
	var odds []float64
	for _, n := range notes {
		odds = append(odds, n.odds[i])
	}
	line, ok := divideOdds(odds)
	for _, n := range notes {
		if !ok || n.odds[i] <= line {
			continue
		}
		clauses, err := clausesOn(ctx, judge, n.Text, subject, min(line, 0))
		if err != nil {
			return nil, err
		}
		for _, n.Text = range clauses {
			n.Subject = subject
			withheld = append(withheld, n.Withheld)
		}
	}
	if withheld == nil {
		return []journal.Withheld{{Subject: subject}}, nil
	}
	return withheld, nil
}

// divideOdds returns the threshold above which sentences are about a subject. The threshold lies in the lowest clear gap that leaves above
// it at most a third of the sentences, or only those that got a Yes. With no clear gap it is 0, provided that few sentences got a Yes.
func divideOdds(odds []float64) (line float64, ok bool) {
	odds = slices.Sorted(slices.Values(odds))
	if len(odds) == 1 {
		return 0, true
	}
	for i := 1; i < len(odds); i++ {
		isFew := len(odds)-i <= max(1, len(odds)/3)
		if odds[i]-odds[i-1] >= clearGap && odds[i] > sureNo && (isFew || odds[i] > 0 && odds[i-1] < 0) {
			return (odds[i] + odds[i-1]) / 2, true
		}
	}
	yes := len(odds) - sort.Search(len(odds), func(i int) bool { return odds[i] > 0 })
	return 0, yes > 0 && yes <= max(1, len(odds)/3)
}

var clauseEnd = wording.Pattern(`[,;]\s+|[，；]`)

// clausesOn returns the clauses of a sentence that are about a subject, so that the reader does not lose a fact that
// stands beside a secret.
// It returns the whole sentence unless the rest of it, read together, is clearly about something else.
func clausesOn(ctx context.Context, judge chat.Judge, sentence, subject string, line float64) (secret []string, _ error) {
	const mostClauses = 8
	ends := clauseEnd().FindAllStringIndex(sentence, -1)
	if len(ends) == 0 || len(ends) >= mostClauses {
		return []string{sentence}, nil
	}
	from, rest := 0, ""
	for _, end := range append(ends, []int{0, len(sentence)}) {
		clause := sentence[from:end[1]]
		odds, err := mentions(ctx, judge, strings.TrimSpace(clause), subject)
		if err != nil {
			return nil, err
		}
		if from = end[1]; odds > min(line, sureNo) {
			secret = append(secret, clause)
		} else {
			rest += clause
		}
	}
	if secret == nil || rest == "" {
		return []string{sentence}, nil
	}
	if odds, err := mentions(ctx, judge, rest, subject); odds > min(line, sureNo) || err != nil {
		return []string{sentence}, err
	}
	return secret, nil
}
