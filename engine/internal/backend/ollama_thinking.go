package backend

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/types/model"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/prompt"
)

// levels are the ones that any server takes, from the least thinking to the most.
var levels = []any{"low", "medium", "high", "max"}

// settleThinking returns what requests should say of thinking: what the user asks for, or else the least that the model can do.
func (m *ollama) settleThinking(ctx context.Context, shown *api.ShowResponse, p Profile) (any, error) {
	o := m.options
	var values []any
	if shown.Thinking.Valid() {
		values = shown.Thinking.Values
	}
	thinking := slices.DeleteFunc(slices.Clone(values), func(value any) bool { return value == false })
	canThink := len(thinking) > 0 || values == nil && can(shown, model.CapabilityThinking)
	switch {
	case !canThink && (o.Think || o.ThinkLevel != ""):
		return nil, fmt.Errorf("model %s cannot think; set model.think = false", o.Name)
	case o.ThinkLevel != "":
		return o.ThinkLevel, checkLevel(o, values)
	case o.Think && (values == nil || slices.Contains(values, true)):
		return true, nil
	case o.Think && shown.Thinking.Default != false:
		return shown.Thinking.Default, nil
	case !o.Think && (!canThink || slices.Contains(values, false)):
		return false, nil
	case values != nil: // Told not to think, it still would, and the server would send the reasoning as the answer.
		return leastOf(thinking), nil
	}
	return m.probeThinking(ctx, p)
}

// checkLevel refuses a level that is not among a model's values. A model that lists none takes the usual levels.
func checkLevel(o Options, values []any) error {
	if values == nil {
		values = append([]any{false, true}, levels...)
	}
	if slices.Contains(values, any(o.ThinkLevel)) {
		return nil
	}
	choices := strings.ReplaceAll(strings.Trim(prompt.JSON(values), "[]"), ",", ", ")
	return fmt.Errorf("model %s has no level of thinking called %q; set model.think to one of %s", o.Name, o.ThinkLevel, choices)
}

func leastOf(values []any) any {
	for _, level := range append([]any{"minimal"}, levels...) {
		if slices.Contains(values, level) {
			return level
		}
	}
	return values[0]
}

// probeThinking tells a model not to think, and sees whether it obeys. One that does not is asked to think from then
// on, since otherwise the server sends its reasoning as the answer.
func (m *ollama) probeThinking(ctx context.Context, p Profile) (any, error) {
	const enough = 48
	question := []chat.Message{{Role: "user", Content: "Reply with only the word yes."}}
	s, err := m.send(ctx, p, chat.Request{Messages: question, MaxTokens: enough, Exact: true})
	switch {
	case err != nil && !errors.Is(err, errOverthought):
		return nil, err
	case s.apart: // It ignores true and false, and goes only by a level.
		return levels[0], nil
	}
	return s.reasoned() || s.isCut() || prompt.ClosesThinking(s.text.String()), nil
}
