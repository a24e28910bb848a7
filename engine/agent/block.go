package agent

import (
	"context"
	"fmt"
	"strings"

	"sluice.example/sluice/engine/internal/caller"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/rules/facts"
)

// Mend asks for a block again without its faults. It returns "" for a reply that did not end.
func (a *Agent) Mend(ctx context.Context, m Mending) (string, error) {
	l := lessons()["mend"]
	if m.Language {
		l, m.Block = lessons()["language"], fmt.Sprintf("%.400s", m.Block)
	}
	request := Request{MaxTokens: 2*prompt.Tokens(m.Block) + 150, Exact: true, Variation: m.Try}
	request.Messages = taught(prompt.Messages(render("mend.tmpl", m), l.Order, a.System), l.Examples)
	request.Stop = func(text string) bool {
		return prompt.Loops(text) || m.Language && strings.Contains(strings.TrimLeft(prompt.Unthink(text), " \n"), "\n")
	}
	model := a.modelNames()[m.Try*len(a.modelNames())/m.Tries]
	reply, err := a.caller(&a.writers).Send(ctx, caller.Call{Model: model, Purpose: fmt.Sprintf("mend %s:%d", m.Path, m.Line), Record: recorder(a.stage)}, request)
	if err != nil || reply.Cut && !m.Language {
		return "", err
	}
	// The fence around a mended code block is its own, and is not unwrapped.
	if blocks, _ := facts.Blocks(strings.TrimSpace(m.Block)); len(blocks) > 0 && (blocks[0].Kind == facts.CodeBlock || blocks[0].Kind == facts.UnclosedBlock) {
		return strings.TrimSpace(prompt.Unmark(prompt.Unthink(strings.ReplaceAll(reply.Text, "\r\n", "\n")))), nil
	}
	return Unwrap(reply.Text, "markdown"), nil
}
