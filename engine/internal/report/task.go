package report

import (
	"cmp"
	"slices"
	"strings"
)

// task states what the latest run was set to do.
func (r Report) task(language Language) string {
	p := newPage(language, "Task")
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
		may := []string{p.say("only checks, and writes nothing")}
		if len(s.Writes) > 0 {
			may[0] = p.say("may write %s", plainList(s.Writes))
		}
		if len(s.Tools) > 0 {
			may = append(may, p.say("has the tools %s", plainList(s.Tools)))
		}
		if len(s.Commands) > 0 {
			may = append(may, p.say("runs %s", plainList(s.Commands)))
		}
		allowed = append(allowed, name+": "+strings.Join(may, "; "))
		if s.Attempts > 0 {
			stops = append(stops, p.say("%s stops after %d attempts.", name, s.Attempts))
		}
		if s.Turns > 0 {
			stops = append(stops, p.say("%s stops after %d model calls.", name, s.Turns))
		}
		if s.Human {
			stops = append(stops, p.say("%s waits for a person.", name))
		}
	}
	if limit := r.plan.Limits.Time; limit > 0 {
		stops = append(stops, p.say("The run stops after %v.", limit))
	}
	if limit := r.plan.Limits.Tokens; limit > 0 {
		stops = append(stops, p.say("The run stops after %d tokens.", limit))
	}
	p.list("Goal", goals)
	p.list("Inputs", slices.Compact(slices.Sorted(slices.Values(inputs))))
	p.list("Allowed operations", allowed)
	p.list("Stop conditions", stops)
	return p.String()
}
