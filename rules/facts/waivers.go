package facts

import (
	"maps"
	"slices"
	"strings"

	"sluice.example/sluice/rules/api"
	"sluice.example/sluice/rules/wording"
)

// enabled stands in place of a waiver's index once its rule has been switched on again.
const enabled = -1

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
		case "sluice-disable": // It holds for the whole file, or from here on if the rule has been switched on again before.
			if at, known := w.disabled[rule]; at == enabled {
				waiver.Line, waiver.EndLine = line, w.src.lastLine()
			} else if known {
				continue
			}
			w.disabled[rule] = len(w.doc.Waivers)
		case "sluice-disable-file":
		case "sluice-disable-line":
			waiver.Line = line
		case "sluice-disable-next-line":
			waiver.Line = w.src.line(len(w.src.text) - len(strings.TrimLeft(w.src.text[wording.LineEnd(w.src.text, end):], " \t\n")))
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

// enable ends the waivers of some rules, or of all if it names none.
func (w *walker) enable(rules []string, line int) {
	if len(rules) == 0 {
		rules = slices.Collect(maps.Keys(w.disabled))
	}
	for _, rule := range rules {
		if _, known := w.disabled[rule]; !known && strings.Contains(rule, "/") {
			pack, _, _ := strings.Cut(rule, "/")
			rule = pack + "/*" // A pack's waiver cannot leave out one rule, so all of it ends.
		}
		if at, known := w.disabled[rule]; known && at != enabled {
			waiver := &w.doc.Waivers[at]
			waiver.Line, waiver.EndLine, w.disabled[rule] = waiver.At, line, enabled
		}
	}
}
