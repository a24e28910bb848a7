package facts

import (
	"maps"
	"slices"
	"strings"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/wording"
)

// A disabling is the last sluice-disable comment for a rule.
type disabling struct {
	waiver, line int // The waiver is an index into the document's waivers.
	enabled      bool
}

// addWaivers reads "sluice-disable[-line|-next-line|-file] RULE... [-- reason]", and "sluice-enable [RULE...]".
func (w *walker) addWaivers(comment string, start, end int) {
	comment, _, _ = strings.Cut(comment, " --")
	fields, line := strings.Fields(strings.ReplaceAll(comment, ",", " ")), w.src.line(start)
	if fields[0] == "sluice-enable" {
		w.enable(fields[1:], line)
		return
	} else if len(fields) == 1 {
		w.doc.Waivers = append(w.doc.Waivers, api.Waiver{Line: line, At: line})
	}
	for _, rule := range fields[1:] {
		waiver := api.Waiver{Rule: rule, At: line}
		switch fields[0] {
		case "sluice-disable":
			w.disable(rule, line)
			continue
		case "sluice-disable-file":
		case "sluice-disable-line":
			waiver.Line = line
		case "sluice-disable-next-line":
			waiver.Line = w.src.line(len(w.src.text) - len(strings.TrimLeft(w.src.text[lineEnd(w.src.text, end):], " \t\n")))
		default: // It is misspelt, and so names no rule.
			waiver.Rule, waiver.Line = "", line
		}
		w.doc.Waivers = append(w.doc.Waivers, waiver)
	}
}

var valeComment = wording.Pattern(`^vale +(?:(on|off)|([\w.-]+)(\[.*\])? *= *(YES|NO))$`)

// addValeWaiver reads "vale off", "vale on", and "vale Style.Rule = NO" or YES. Each holds from its own line on.
func (w *walker) addValeWaiver(comment string, start int) {
	match, line := valeComment().FindStringSubmatch(comment), w.src.line(start)
	if match == nil {
		return
	}
	at, isOff := w.valeOff[match[2]+match[3]]
	switch turnsOff := match[1] == "off" || match[4] == "NO"; {
	case turnsOff && !isOff:
		w.valeOff[match[2]+match[3]] = len(w.doc.Waivers)
		waiver := api.Waiver{Rule: match[2], Vale: true, Matches: match[3], Line: line, EndLine: w.src.lastLine(), At: line}
		w.doc.Waivers = append(w.doc.Waivers, waiver)
	case !turnsOff && isOff:
		w.doc.Waivers[at].EndLine = line
		delete(w.valeOff, match[2]+match[3])
	}
}

// disable switches a rule off for the whole file, or from here on if it has been switched on again before.
func (w *walker) disable(rule string, line int) {
	last, known := w.disabled[rule]
	waiver := api.Waiver{Rule: rule, At: line}
	if known && !last.enabled {
		return
	} else if known {
		waiver.Line, waiver.EndLine = line, w.src.lastLine()
	}
	w.disabled[rule], w.doc.Waivers = disabling{waiver: len(w.doc.Waivers), line: line}, append(w.doc.Waivers, waiver)
}

// enable ends the waivers of some rules, or of all if it names none.
func (w *walker) enable(rules []string, line int) {
	if len(rules) == 0 {
		rules = slices.Collect(maps.Keys(w.disabled))
	}
	for _, rule := range rules {
		if pack, _, ok := strings.Cut(rule, "/"); ok && w.disabled[rule] == (disabling{}) {
			rule = pack + "/*" // A pack's waiver cannot leave out one rule, so all of it ends.
		}
		if last, known := w.disabled[rule]; known && !last.enabled {
			w.doc.Waivers[last.waiver] = api.Waiver{Rule: rule, Line: last.line, EndLine: line, At: last.line}
			w.disabled[rule] = disabling{enabled: true}
		}
	}
}
