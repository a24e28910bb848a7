package ask

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/grounding"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/rules/api"
)

// tries is how often one part is asked before it is given up.
const tries = 3

// A review is one rule on one pass.
type review struct {
	chat.Judge
	// fault is how the model has failed, if it has.
	fault    error
	pass     *api.Pass
	question string
	context  []grounding.File
	sources  *grounding.Sources
	findings []api.Finding
}

func newReview(judge chat.Judge, pass *api.Pass, question string) (r *review, err error) {
	r = &review{Judge: judge, pass: pass, question: question}
	for _, doc := range pass.Context {
		r.context = append(r.context, grounding.File{Path: doc.Path, Text: doc.Raw})
	}
	r.sources, err = grounding.NewSources(r.context, pass.Task)
	return r, err
}

// Ask makes no more calls once the model has failed. The answers that the judge has kept still serve.
func (r *review) Ask(ctx context.Context, purpose string, request chat.Request) (chat.Reply, error) {
	if r.fault != nil {
		return chat.Reply{}, r.fault
	}
	reply, err := r.Judge.Ask(ctx, purpose, request)
	if !errors.Is(err, chat.ErrTooLong) {
		r.fault = err
	}
	return reply, err
}

// A step checks one part of a document.
type step struct {
	line int
	do   func(ctx context.Context, purpose string) error
}

// read goes on past a part that could not be checked, and returns what was not checked, and why.
func (r *review) read(ctx context.Context, path string, steps []step) (unread []error) {
	skipped := 0
	for i, s := range steps {
		switch err := s.do(ctx, fmt.Sprintf("read %s, part %d of %d", path, i+1, len(steps))); {
		case err == nil:
		case r.fault != nil:
			skipped++
		case errors.Is(err, chat.ErrTooLong):
			unread = append(unread, fmt.Errorf("the part at line %d was not checked: %w; raise model.context, or shorten the skills", s.line, err))
		default:
			unread = append(unread, fmt.Errorf("the part at line %d was not checked: %w", s.line, err))
		}
	}
	if skipped > 0 {
		unread = append(unread, fmt.Errorf("%d of %d parts were not read: %w", skipped, len(steps), r.fault))
	}
	return unread
}

// askJSON asks until accept takes an answer, and keeps that one. An answer that accept refuses must leave no record.
func (r *review) askJSON(ctx context.Context, purpose string, request chat.Request, accept func(answer []byte) error) error {
	question, key := request.Messages[1].Content, prompt.AnswerKey(r, request)
	if answer, ok := r.Answer(key); ok && accept(answer) == nil {
		return nil
	}
	for {
		reply, err := r.Ask(ctx, purpose, request)
		if err != nil {
			return err
		}
		var answer json.RawMessage
		if prompt.DecodeJSON(reply.Text, &answer) != nil {
			err = errors.New("the answer is not the JSON that was asked for")
		} else if err = accept(answer); err == nil {
			err = r.Answered(key, answer)
			r.fault = cmp.Or(r.fault, err)
			return err
		}
		if request.Variation++; request.Variation == tries {
			return fmt.Errorf("%w (asked %d times)", err, tries)
		}
		request.Messages[1].Content = question + "\n\nAn earlier answer was refused: " + prompt.Inert(err.Error()) +
			". Copy each quotation exactly."
	}
}

// brief is the stage's task and skills, each with a blank line after it.
func (r *review) brief() string {
	var out strings.Builder
	if r.pass.Task != "" {
		fmt.Fprintf(&out, "The task: %s\n\n", prompt.Inert(r.pass.Task))
	}
	if len(r.pass.Skills) > 0 {
		out.WriteString("Follow these skills. Where one differs from the task or the question, the task and the question win.\n")
		for _, skill := range r.pass.Skills {
			fmt.Fprintf(&out, "<skill name=%q>\n%s\n</skill>\n", prompt.Inert(skill.Name), prompt.Inert(skill.Text))
		}
		out.WriteString("\n")
	}
	return out.String()
}

// nearest returns the passages of the context that bear on a text, as a block for a prompt.
func (r *review) nearest(text string) string {
	const most = 6
	passages := r.sources.Nearest(text, most)
	// Two languages share no words, so a short source in another is given whole.
	if all := r.sources.Passages; len(all) > 0 && len(all) <= 10*most && !sameScript(text, all[len(all)/2].Text) {
		passages = all
	}
	if len(passages) == 0 {
		return ""
	}
	var lines []string
	for _, p := range passages {
		lines = append(lines, prompt.Inert(p.Text))
	}
	return "<sources>\n" + strings.Join(lines, "\n") + "\n</sources>\n\n"
}
