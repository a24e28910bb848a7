package ask

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

const (
	conflictJob = `You compare a task with a skill. Answer in JSON: "conflict" is true only if an instruction of the skill ` +
		`says the opposite of the task. "quote" is then that instruction, and otherwise "none".`
	conflictFormat = `{"type":"object","properties":{"conflict":{"type":"boolean"},"quote":{"type":"string","enum":%s}},` +
		`"required":["conflict","quote"]}`
	noQuote = "none"
)

// findConflict notes an instruction of a skill that the task overrules. A small model sees conflicts everywhere, so it
// is believed only if it sees none between the task and the task's own question.
func (r *review) findConflict(ctx context.Context) (notes []api.Finding) {
	task := strings.TrimSpace(r.pass.Task + "\n" + r.question)
	var instructions []unit
	for _, skill := range r.pass.Skills {
		units, _ := unitsOf(skill.Path, skill.Text) // A skill that is past the parser's limits has no instruction to quote.
		instructions = append(instructions, units...)
	}
	terms := wording.Terms(task)
	instructions = slices.DeleteFunc(instructions, func(u unit) bool {
		return wording.Shared(wording.Terms(u.Text), terms) == 0 && sameScript(u.Text, task)
	})
	if len(instructions) == 0 {
		return nil
	}
	var control *unit
	conflict, err := r.compare(ctx, task, instructions)
	if conflict != nil {
		control, err = r.compare(ctx, task, []unit{{Piece: facts.Piece{Span: api.Span{Text: r.question}}}})
	}
	switch {
	case control != nil, err != nil && r.fault == nil:
		return []api.Finding{{Path: instructions[0].path, Message: "the model could not tell whether a skill conflicts with the task"}}
	case err != nil, conflict == nil:
		return nil
	}
	message := fmt.Sprintf("the model finds that %q conflicts with the task, which outranks it", conflict.Text)
	return []api.Finding{{Kind: "conflict", Path: conflict.path, Actual: conflict.Text, Message: message}}
}

func (r *review) compare(ctx context.Context, task string, instructions []unit) (conflict *unit, err error) {
	texts := textsOf(instructions)
	request := chat.Request{
		Messages: prompt.Messages("<skill>\n"+strings.Join(texts, "\n")+"\n</skill>\n\nThe task: "+prompt.Inert(task), conflictJob),
		Format:   fmt.Appendf(nil, conflictFormat, prompt.JSON(append(texts, noQuote))), MaxTokens: 100 + longestUnit, Exact: true,
	}
	err = r.askJSON(ctx, "compare the skills with the task", request, func(data []byte) error {
		var answer struct {
			Conflict *bool
			Quote    string
		}
		if err := json.Unmarshal(data, &answer); err != nil || answer.Conflict == nil {
			return errors.New(`the answer lacks "conflict"`)
		} else if !*answer.Conflict || answer.Quote == noQuote {
			return nil
		}
		found, err := find(instructions, answer.Quote)
		conflict = found
		return err
	})
	return conflict, err
}
