package facts

import (
	"maps"
	"slices"
	"strings"

	"sluice.example/sluice/rules/api"
)

// A disabling is the last sluice-disable comment for a rule.
type disabling struct {
	waiver, line int // Waiver is its index in the document's.
	enabled      bool
}

// addWaivers reads "sluice-disable[-line|-next-line|-file] RULE... [-- reason]", and "sluice-enable [RULE...]".
func (w *walker) addWaivers(comment string, start, end int) {
	comment, _, _ = strings.Cut(comment, " --")
	fields, line := strings.Fields(strings.ReplaceAll(comment, ",", " ")), w.src.line(w.base+start)
	if fields[0] == "sluice-enable" {
		w.enable(fields[1:], line)
	}
	for _, rule := range fields[1:] {
		switch fields[0] {
		case "sluice-disable":
			w.disable(rule, line)
		case "sluice-disable-file":
			w.doc.Waivers = append(w.doc.Waivers, api.Waiver{Rule: rule})
		case "sluice-disable-line":
			w.doc.Waivers = append(w.doc.Waivers, api.Waiver{Rule: rule, Line: line})
		case "sluice-disable-next-line":
			rest := strings.TrimLeft(w.body[lineEnd(w.body, end):], " \t\n")
			w.doc.Waivers = append(w.doc.Waivers, api.Waiver{Rule: rule, Line: w.src.line(len(w.src.text) - len(rest))})
		}
	}
}

// disable switches a rule off for the whole file, or from here on if it has been switched on again before.
func (w *walker) disable(rule string, line int) {
	last, known := w.disabled[rule]
	waiver := api.Waiver{Rule: rule}
	switch {
	case known && !last.enabled:
		return
	case known:
		waiver.Line, waiver.EndLine = line, len(w.src.lineStarts())
	case w.disabled == nil:
		w.disabled = map[string]disabling{}
	}
	w.disabled[rule], w.doc.Waivers = disabling{waiver: len(w.doc.Waivers), line: line}, append(w.doc.Waivers, waiver)
}

// enable ends the waivers of some rules, or of all if it names none.
func (w *walker) enable(rules []string, line int) {
	if len(rules) == 0 {
		rules = slices.Collect(maps.Keys(w.disabled))
	}
	for _, rule := range rules {
		if last, known := w.disabled[rule]; known && !last.enabled {
			w.doc.Waivers[last.waiver], w.disabled[rule] = api.Waiver{Rule: rule, Line: last.line, EndLine: line}, disabling{enabled: true}
		}
	}
}
