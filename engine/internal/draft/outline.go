package draft

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/engine/internal/workflow"
)

const outlineFormat = `{"type":"object","properties":{"sections":` +
	`{"type":"array","items":{"type":"string","maxLength":60},"minItems":2,"maxItems":6}},"required":["sections"]}`

// settleOutline asks the model to propose an outline, if a stage in sections mode has none.
func (w *Writer) settleOutline(ctx context.Context) error {
	const tries = 3
	if w.Mode != workflow.Sections || len(w.outline.Headings) > 0 {
		return nil
	}
	for try := range tries * len(w.Models) {
		request := w.outlineRequest()
		request.Variation = try
		reply, err := w.Models[try/tries].Ask(ctx, "propose an outline", request)
		if err != nil {
			return err
		} else if titles := titlesIn(prompt.Unwrap(reply.Text, "json")); len(titles) > 0 {
			w.outline = w.outline.With(titles)
			return nil
		}
	}
	return errors.New("the model proposed no usable outline; give the stage a template, or a has_sections check")
}

func (w *Writer) outlineRequest() chat.Request {
	return chat.Request{Messages: w.opening.With(w.instruction("outline", question{})), Format: json.RawMessage(outlineFormat), MaxTokens: 300}
}

// titlesIn returns the titles in a reply, without markup. It accepts a plain list as well as JSON, since a server may ignore the format.
func titlesIn(reply string) (titles []string) {
	const most, longest = 8, 80
	var proposal struct{ Sections []string }
	if json.Unmarshal([]byte(reply), &proposal) != nil && json.Unmarshal([]byte(reply), &proposal.Sections) != nil {
		proposal.Sections = slices.DeleteFunc(strings.Split(reply, "\n"), func(line string) bool {
			return strings.HasSuffix(line, ":") || strings.ContainsAny(line, "{}")
		})
	}
	for _, title := range proposal.Sections {
		title = strings.Join(strings.FieldsFunc(title, func(r rune) bool { return r <= ' ' || strings.ContainsRune("#*`<>[]{}|\\", r) }), " ")
		title = strings.TrimRight(strings.TrimLeft(title, "0123456789.)- "), ".: ")
		isSame := func(t string) bool { return strings.EqualFold(t, title) }
		if title != "" && len(title) <= longest && len(titles) < most && !slices.ContainsFunc(titles, isSame) {
			titles = append(titles, title)
		}
	}
	return titles
}
