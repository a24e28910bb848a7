package repair

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/rules/dataformat"
	"sluice.example/sluice/rules/facts"
	"sluice.example/sluice/rules/wording"
)

// valueOf returns the one plain value of a JSON document that a finding is about, with its path, or else nil.
func (v *version) valueOf(f Finding) (path string, value *dataformat.Place) {
	at, count := v.rangeOf(f), 0
	facts.Places(v.path, v.text).Leaves(func(keys []string, leaf *dataformat.Place) {
		if at.overlaps(span{leaf.Start, leaf.To}) && !strings.ContainsAny(v.text[leaf.From:leaf.From+1], "[{") {
			if count++; count == 1 || leaf.Start == at.start {
				path, value = strings.Join(keys, "."), leaf
			}
		}
	})
	if f.Unplaced || count == 0 || count > 1 && value.Start != at.start {
		return "", nil
	}
	return path, value
}

// rewriteValue asks the model for a new version of one value in a JSON document. No other byte changes.
// The model is not shown the finding's suggestion, which may quote a source that the model would then copy.
func (s *search) rewriteValue(ctx context.Context) {
	const format = `{"type":"object","properties":{"value":{"type":[%q,"null"]}},"required":["value"]}`
	path, value := s.valueOf(s.finding)
	if value == nil || !s.isDraft() {
		return
	}
	old, kind := s.text[value.From:value.To], "string"
	if strings.ContainsAny(old[:1], "-0123456789") {
		kind = "number"
	} else if old == "true" || old == "false" {
		kind = "boolean"
	}
	question := prompts.In(wording.IsChinese(s.Task)).Render("value", map[string]string{"Path": path, "Fault": s.finding.Message})
	messages := append(slices.Clip(s.Prompt), chat.Message{Role: "assistant", Content: prompt.Inert(s.text)},
		chat.Message{Role: "user", Content: question})
	for variation := range min(s.tries, 2) { // A model that has failed twice is unlikely to do better.
		request := chat.Request{
			Messages: messages, Format: fmt.Appendf(nil, format, kind), MaxTokens: 2*prompt.Tokens(old) + 60, Exact: true, Variation: variation,
		}
		var answer struct{ Value json.RawMessage }
		var next *version
		if prompt.DecodeJSON(s.ask(ctx, "mend "+path, request).Text, &answer) == nil && answer.Value != nil {
			own := span{value.From, value.To}
			next = s.attempt(ctx, edit{span: own, text: string(answer.Value), byModel: true, around: span{value.Start, value.To}})
		}
		s.submit(ctx, next)
	}
}
