package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/engine/internal/failure"
	"sluice.example/sluice/engine/internal/journal"
	"sluice.example/sluice/engine/internal/prompt"
	"sluice.example/sluice/engine/internal/session"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/engine/project"
	"sluice.example/sluice/rules"
)

// A preview is a stage as a run would begin it.
type preview struct {
	journal.Standing
	Mode    workflow.Mode `json:"mode,omitempty"`
	Model   string        `json:"model,omitempty"`
	Writes  []string      `json:"writes,omitempty"`
	Tools   []string      `json:"tools,omitempty"`
	Checks  []string      `json:"checks,omitempty"`
	Flags   []string      `json:"flags,omitempty"`
	Observe []string      `json:"observe,omitempty"`
	Human   bool          `json:"human,omitempty"`
	// Lacks is what only an earlier stage can give the prompt.
	Lacks  string `json:"lacks,omitempty"`
	Prompt string `json:"prompt,omitempty"`
	Tokens int    `json:"estimated_tokens,omitempty"`
}

func (a *app) preview(ctx context.Context, p *project.Project, o project.RunOptions) error {
	job, err := p.Plan(ctx, o.Skip...)
	if err != nil && !errors.Is(err, project.ErrNotAllowed) {
		return err
	}
	job.Shard = o.Shard
	settings := p.Config()
	state, err := journal.Read(job.Workspace)
	if o.Fresh {
		state = journal.NewState()
	} else if err != nil {
		return failure.Incomplete(err)
	}
	state.Run = nil // What it skipped has no bearing on the next.
	var previews []preview
	for i, standing := range slices.DeleteFunc(session.Standings(job, state), func(s journal.Standing) bool { return s.Item != "" }) {
		stage := job.Plan.Stages[i]
		v := preview{
			Standing: standing, Mode: stage.Mode, Writes: stage.Writable(), Tools: stage.Tools, Checks: namesOf(stage.Checks),
			Flags: stage.Flagging(), Observe: namesOf(stage.Observe), Human: stage.Human,
		}
		if stage.HasWriter() && !stage.Skip {
			v.Model = strings.Join(workflow.ModelsOf(stage, settings.Model.Names), ", ")
			briefed, lacks := session.Preview(job, state, stage)
			request, err := p.FirstRequest(briefed, chat.Abilities{Window: settings.Model.Context, Tools: true})
			if err := cmp.Or(lacks, err); err != nil {
				v.Lacks = err.Error()
			}
			for _, m := range request.Messages {
				v.Prompt += fmt.Sprintf("[%s]\n%s\n", m.Role, m.Content)
			}
			v.Tokens = prompt.Estimate(request)
		}
		previews = append(previews, v)
	}
	return a.show(map[string]any{"stages": previews}, func() {
		for i, v := range previews {
			a.stdout.Linef("Stage %d/%d: %s (%s; %s)", i+1, len(previews), v.Name,
				cmp.Or(string(v.Mode), "checks only"), strings.TrimSuffix(string(v.Status)+": "+v.Reason, ": "))
			a.stdout.Fields("  %s: %s\n", [][2]string{
				{"part of", v.Parent}, {"model", v.Model}, {"writes", strings.Join(v.Writes, ", ")}, {"tools", strings.Join(v.Tools, ", ")},
				{"checks", strings.Join(v.Checks, ", ")}, {"flags", strings.Join(v.Flags, ", ")},
				{"observe", strings.Join(v.Observe, ", ")}, {"not there yet", terminal.Line(v.Lacks)},
				{"then", map[bool]string{true: "waits for a person"}[v.Human]},
			})
			if v.Prompt != "" {
				fmt.Fprintf(a.stdout, "  first prompt, about %d tokens of %d:%s\n",
					v.Tokens, settings.Model.Context, terminal.Lines("\n"+strings.TrimSpace(v.Prompt)))
			}
		}
	})
}

func namesOf(list []*rules.Rule) (names []string) {
	for _, rule := range list {
		names = append(names, rule.Name)
	}
	return names
}
