package report

import (
	"cmp"
	"slices"
	"strings"
)

// task states what the latest run was set to do.
func (r Report) task(language Language) string {
	p := &page{language, []string{marker, "# " + language.say("Task")}}
	var goals, inputs, allowed []string
	stops := []string{
		p.say("The run is finished when every stage has passed its gate."),
		p.say("It stops when a gate still fails, or when a checker or the model cannot do its job."),
	}
	for _, s := range r.plan.Stages {
		if s.Skip {
			continue
		}
		name := plain(s.Name)
		goals = append(goals, name+": "+plain(cmp.Or(s.Goal, strings.Join(s.Rules, ", "))))
		for _, glob := range s.Reads {
			inputs = append(inputs, plain(glob))
		}
		allowed = append(allowed, name+": "+strings.Join(nonEmpty(
			p.sayIf(len(s.Writes) == 0, "only checks, and writes nothing"),
			p.sayIf(len(s.Writes) > 0, "may write %s", plainList(s.Writes)),
			p.sayIf(len(s.Tools) > 0, "has the tools %s", plainList(s.Tools)),
			p.sayIf(len(s.Commands) > 0, "runs %s", plainList(s.Commands)),
		), "; "))
		stops = append(stops,
			p.sayIf(s.Attempts > 0, "%s stops after %d attempts.", name, s.Attempts),
			p.sayIf(s.Turns > 0, "%s stops after %d model calls.", name, s.Turns),
			p.sayIf(s.Human, "%s waits for a person.", name))
	}
	stops = append(stops,
		p.sayIf(r.plan.Limits.Time > 0, "The run stops after %v.", r.plan.Limits.Time),
		p.sayIf(r.plan.Limits.Tokens > 0, "The run stops after %d tokens.", r.plan.Limits.Tokens))
	p.list("Goal", goals)
	p.list("Inputs", slices.Compact(slices.Sorted(slices.Values(inputs))))
	p.list("Allowed operations", allowed)
	p.list("Stop conditions", nonEmpty(stops...))
	return p.String()
}
