package rules

import "fmt"

// An outcome is a result as the rules that need it see it.
type outcome struct {
	status Status
	// warned says that the rule did not pass only because it, or one that it needs, found a fault that blocks nothing.
	warned bool
}

// note records a result for the later waves. The outcome under "" is the worst for any file.
func (c *check) note(r *boundRule, result Result) {
	own := outcome{result.Status, result.Status == Fail && !result.Blocks()}
	if result.Status == Skipped {
		unmet, onlyWarned := c.unmetNeed(r.Rule, result.Path)
		own.warned = unmet != "" && onlyWarned
	}
	r.outcomes[result.Path] = own
	if worst := r.outcomes[""].status; worst == "" || worst == Skipped || worst == Pass && own.status != Skipped {
		r.outcomes[""] = own
	}
}

// unmetNeed says which rule that r needs has not passed, or returns "". It looks at the needed rule's outcome for
// this file, or for all its files if it did not read this one. It also reports whether all such rules only warned.
func (c *check) unmetNeed(r *Rule, path string) (reason string, onlyWarned bool) {
	onlyWarned = true
	for _, needed := range r.needs {
		o, ok := c.bound[needed].outcomes[path]
		if !ok {
			o = c.bound[needed].outcomes[""]
		}
		if o.status == Pass {
			continue
		}
		onlyWarned = onlyWarned && o.warned
		if reason == "" {
			reason = fmt.Sprintf("it needs %s, which did not pass (%s)", needed.Name, o.status)
		}
	}
	return reason, onlyWarned
}
