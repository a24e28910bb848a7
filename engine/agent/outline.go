package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/engine"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules/facts"
)

const outlineFormat = `{"type":"object","properties":{"sections":{"type":"array","items":{"type":"string","maxLength":60},"minItems":2,"maxItems":6}},"required":["sections"]}`

// outline is the stage's own; or, if it has none, that of the draft being mended, or one that the model proposes.
func (a *Agent) outline(ctx context.Context, stage *engine.Stage) (workflow.Outline, error) {
	outline := stage.Brief.Outline
	if len(outline.Headings) > 0 {
		return outline, nil
	}
	if doc, err := facts.Parse("draft.md", []byte(stage.Draft), nil); err == nil && len(doc.Headings) > 0 {
		var titles []string
		for _, h := range doc.Headings {
			titles = append(titles, h.Text)
		}
		return outline.With(titles), nil
	}
	const tries = 3
	for try := range tries * len(a.modelNames()) {
		request := a.outlineRequest(stage)
		request.Variation, a.modelIndex = try, try/tries
		reply, err := a.write(ctx, "propose an outline", request)
		a.modelIndex = 0
		if err != nil {
			return outline, err
		} else if titles := titlesIn(Unwrap(reply.Text, "json")); len(titles) > 0 {
			a.Progress.Note("outline: " + strings.Join(titles, "; "))
			return outline.With(titles), nil
		}
	}
	return outline, errors.New("the model proposed no usable outline; give the stage a template, or a has_sections check")
}

// outlineRequest shows the start of lines from all over the references, so that their size does not matter.
func (a *Agent) outlineRequest(stage *engine.Stage) Request {
	const mostLines = 24
	var lines, sample []string
	for _, file := range stage.Brief.References {
		lines = append(lines, slices.DeleteFunc(strings.Split(file.Text, "\n"), func(line string) bool { return len(line) < 20 && !strings.HasPrefix(line, "#") })...)
	}
	for i := range min(len(lines), mostLines) {
		sample = append(sample, fmt.Sprintf("%.70s", lines[i*len(lines)/min(len(lines), mostLines)]))
	}
	text := render("outline.tmpl", map[string]any{"Stage": stage, "Sample": strings.Join(sample, "\n")})
	return Request{Messages: prompt.Messages(text, render("system.tmpl", sample), a.System), Format: json.RawMessage(outlineFormat), MaxTokens: 300}
}

// titlesIn reads a list too, since a server may ignore the format. A title holds no markup.
func titlesIn(reply string) (titles []string) {
	const most, longest = 8, 80
	var proposal struct{ Sections []string }
	if json.Unmarshal([]byte(reply), &proposal) != nil && json.Unmarshal([]byte(reply), &proposal.Sections) != nil {
		proposal.Sections = slices.DeleteFunc(strings.Split(reply, "\n"), func(line string) bool { return strings.HasSuffix(line, ":") || strings.ContainsAny(line, "{}") })
	}
	for _, title := range proposal.Sections {
		title = strings.Join(strings.FieldsFunc(title, func(r rune) bool { return r <= ' ' || strings.ContainsRune("#*`<>[]{}|\\", r) }), " ")
		title = strings.TrimRight(strings.TrimLeft(title, "0123456789.)- "), ".: ")
		if title != "" && len(title) <= longest && len(titles) < most && !slices.ContainsFunc(titles, func(t string) bool { return strings.EqualFold(t, title) }) {
			titles = append(titles, title)
		}
	}
	return titles
}
