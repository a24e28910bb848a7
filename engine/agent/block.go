package agent

import (
	"context"
	"fmt"
	"strings"

	"sluice.example/sluice/rules/api"
)

// A Mending is one block of a document, and what is wrong with it.
type Mending struct {
	Path     string
	Line     int
	Block    string
	Findings []api.Finding
	// Try counts from 0. The Tries are shared out among the models.
	Try, Tries int
	// Language asks only for that of a code block, on the reply's first line.
	Language bool
}

// Mend asks for a block again without its faults. It returns "" for a reply that did not end.
func (a *Agent) Mend(ctx context.Context, m Mending) (string, error) {
	l := lessons()["mend"]
	if m.Language {
		l, m.Block = lessons()["language"], fmt.Sprintf("%.400s", m.Block)
	}
	request := Request{MaxTokens: 2*estimateText(m.Block) + 150, Exact: true, Variation: m.Try}
	request.Messages = taught(messages(render("mend.tmpl", m), l.Order, a.System), l.English)
	request.Stop = func(text string) bool {
		return loops(text) || m.Language && strings.Contains(strings.TrimLeft(unthink(text), " \n"), "\n")
	}
	a.rung = m.Try * len(a.ladder()) / m.Tries
	defer func() { a.rung = 0 }()
	reply, err := a.send(ctx, 0, fmt.Sprintf("mend %s:%d", m.Path, m.Line), "", request)
	if err != nil || reply.Cut && !m.Language {
		return "", err
	} else if isFence(strings.TrimSpace(m.Block)) {
		return strings.TrimSpace(unmark(unthink(strings.ReplaceAll(reply.Text, "\r\n", "\n")))), nil
	}
	return Unwrap(reply.Text, "markdown"), nil
}
