package ask_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"sluice.example/sluice/engine/internal/ask"
	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// A model gives one reply to everything, and keeps answers in memory.
type model struct {
	reply chat.Reply
	err   error
	calls int
	kept  map[string]json.RawMessage
}

func (*model) ModelName() string { return "test" }

func (m *model) Ask(context.Context, string, chat.Request) (chat.Reply, error) {
	m.calls++
	return m.reply, m.err
}

func (m *model) Answer(key string) (json.RawMessage, bool) { return m.kept[key], m.kept[key] != nil }

func (m *model) Answered(key string, value json.RawMessage) error {
	m.kept[key] = value
	return nil
}

func check(t *testing.T, m *model, args map[string]any, text string, sources ...string) ([]api.Finding, error) {
	if m.kept == nil {
		m.kept = map[string]json.RawMessage{}
	}
	pass := &api.Pass{Documents: []*api.Document{{Path: "a.md", Raw: text}}}
	for _, source := range sources {
		pass.Context = append(pass.Context, &api.Document{Path: "source.md", Raw: source})
	}
	return ask.Check(t.Context(), m, rules.Spec{Ask: "Is it right?", Args: args}, pass)
}

func problem(quotation string) chat.Reply {
	return chat.Reply{Text: fmt.Sprintf(`{"ok":false,"problems":[{"quote":%q,"problem":"It is rude.","fix":"Be kind."}]}`, quotation)}
}

func TestAProblemCountsOnlyWithItsQuotation(t *testing.T) {
	const text = "Hello there.\n\nGo away, please, you pest.\n"
	m := &model{reply: problem("go away please you pest")}
	for range 2 {
		if findings, err := check(t, m, nil, text); err != nil || len(findings) != 1 || findings[0].Line != 3 || m.calls != 1 {
			t.Errorf("got %+v after %d calls, %v", findings, m.calls, err)
		}
	}
	for _, quotation := range []string{"e", "pest", "You are a fool."} {
		if findings, err := check(t, &model{reply: problem(quotation)}, nil, text); err == nil || len(findings) > 0 {
			t.Errorf("%q gave %+v, %v", quotation, findings, err)
		}
	}
}

func TestAYesDoesNotOutweighAFigure(t *testing.T) {
	claims := map[string]any{"claims": true}
	for claim, want := range map[string]int{"The plan costs $12,000.": 0, "The plan lasts 9 years.": 1, "<p>The plan lasts 9 years.</p>": 1} {
		findings, err := check(t, &model{reply: chat.Reply{Text: "Yes"}}, claims, claim, "The plan costs $12k. The plan lasts two years.")
		if err != nil || len(findings) != want {
			t.Errorf("%q gave %+v, %v", claim, findings, err)
		}
	}
}

func TestACheckThatCannotRunIsNoPass(t *testing.T) {
	if _, err := check(t, &model{}, map[string]any{"claims": true}, "It is red."); err == nil {
		t.Error("claims passed with no source")
	}
	down := &model{err: errors.New("the server is down")}
	if _, err := check(t, down, nil, strings.Repeat("# Part\n\nIt is red.\n\n", 400)); !errors.Is(err, down.err) || down.calls != 1 {
		t.Errorf("got %v after %d calls", err, down.calls)
	}
}
