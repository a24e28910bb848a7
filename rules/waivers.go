package rules

import (
	"fmt"
	"slices"
	"strings"

	"sluice.example/sluice/rules/api"
)

// WaiverRule names the result for the comments that switch nothing off.
const WaiverRule = "waivers"

// waives reports whether a comment is about a rule of some name, which in Vale has another.
func waives(w api.Waiver, name, inVale string) bool {
	if w.Vale {
		return inVale != "" && (w.Rule == "" || w.Rule == inVale || strings.HasPrefix(inVale, w.Rule+"."))
	}
	return w.Rule == name || strings.HasSuffix(w.Rule, "/*") && strings.HasPrefix(name, strings.TrimSuffix(w.Rule, "*"))
}

// waiversOf returns the comments in a document that switch a rule off.
func (c *check) waiversOf(r *Rule, doc *api.Document) []api.Waiver {
	if len(doc.Waivers) == 0 || Covers(c.Untrusted, doc.Path) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(doc.Waivers), func(w api.Waiver) bool { return !waives(w, r.Name, r.Vale) })
}

// waive takes out of a result the findings that some comments cover.
// It returns the lines of the comments that name its rule and cover none.
func waive(result *Result, waivers []api.Waiver) (idle []int) {
	byLine, used := map[int][]*api.Waiver{}, map[int]bool{}
	for i, w := range waivers {
		for line := w.Line; line <= max(w.Line, w.EndLine); line++ {
			byLine[line] = append(byLine[line], &waivers[i])
		}
	}
	before := len(result.Findings)
	result.Findings = slices.DeleteFunc(result.Findings, func(f api.Finding) (isWaived bool) {
		for _, w := range byLine[f.Line] {
			if f.Path == result.Path && (w.Matches == "" || strings.Contains(w.Matches, `"`+f.Actual+`"`)) {
				used[w.At], isWaived = true, true
			}
		}
		return isWaived
	})
	result.Waived = before - len(result.Findings)
	for _, w := range waivers {
		if !used[w.At] && !w.Vale && w.Rule == result.Rule {
			idle = append(idle, w.At)
		}
	}
	return idle
}

// idleWaivers returns a note for each of a file's comments that switches nothing off, or nil.
func (c *check) idleWaivers(j job, waivers []api.Waiver, rawResults []*rawResult) *Result {
	if c.Known == nil || c.tree.isPrivate(j.path) {
		return nil
	}
	var notes []api.Finding
	note := func(line int, why, cure string) {
		notes = append(notes, api.Finding{Line: line, Message: "this comment switches nothing off: " + why, Suggestion: cure})
	}
	for _, w := range waivers {
		switch {
		case w.Vale || len(j.rules[0].needs) > 0: // An earlier wave saw it.
		case w.Rule == "":
			note(w.At, "it names no rule", "Name a rule, or PACK/*")
		case !slices.ContainsFunc(slices.Concat(c.Known, builtInNames()), func(name string) bool { return waives(w, name, "") }):
			note(w.At, fmt.Sprintf("no rule is named %.80q", w.Rule), "Correct the name; `sluice rules` lists them")
		case Covers(c.Untrusted, j.path):
			note(w.At, "a stage may write this file", "Give the rule an exclude or an ignore")
		}
	}
	for _, own := range rawResults {
		for _, line := range own.IdleWaivers {
			note(line, own.Rule+" finds nothing there", "Remove it")
		}
	}
	if notes == nil {
		return nil
	}
	result := NewResult(WaiverRule, j.path, notes...)
	result.Severity = Info
	return &result
}
