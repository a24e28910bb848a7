package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules/wording"
)

// overrideRules merges rules into the rules so far. One that has a test of its own takes the place of the test beneath it.
// Written has the origins of the file that they come from.
func (s *stack) overrideRules(above map[string]any, written origins) error {
	tests := []string{"expr", "script", "wasm", "command", "ask", "use"}
	for _, name := range slices.Sorted(maps.Keys(above)) { // PACK/* sorts before the pack's rules, so a rule's own table wins.
		if table, ok := above[name].(map[string]any); ok && strings.HasSuffix(name, "/*") {
			if err := s.overridePack(name, table, written); err != nil {
				return err
			}
			continue
		}
		below, known := s.rules[name].(map[string]any)
		table, isTable := above[name].(map[string]any)
		hasTest := !isTable || slices.ContainsFunc(tests, func(key string) bool { return table[key] != nil })
		switch {
		case !known && !hasTest && strings.Contains(name, "/") && !s.sources.SkipBadPacks:
			hint := wording.DidYouMean(name, slices.Collect(maps.Keys(s.rules)))
			return wrong(workflow.Key{"rules", name}, "no pack has a rule %q to change; %s", name, hint)
		case !known, !isTable:
			if known {
				s.packOrigins.dropWithin("rules", name)
			}
			s.rules[name] = above[name]
			continue
		case !hasTest:
			if unread := unreadArgs(below, table); unread != nil {
				return wrong(workflow.Key{"rules", name, "args", unread[0]},
					"%s does not read args.%s; `sluice rules %[1]s` shows its expression, which you can replace with your own", name, unread[0])
			}
		default:
			for _, key := range tests {
				delete(below, key)
				delete(s.packOrigins, flat([]string{"rules", name, key}))
			}
		}
		merge(below, table)
	}
	return nil
}

// unreadArgs lists the arguments that one table would give to the expression of another, and that nothing in either mentions.
func unreadArgs(below, above map[string]any) (unread []string) {
	args, _ := above["args"].(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(args)) {
		mentions := fmt.Sprint(below["expr"], below["args"], below["when"], below["message"], below["suggestion"],
			above["when"], above["message"], above["suggestion"])
		if expr, _ := below["expr"].(string); strings.ContainsAny(expr, " (") && !strings.Contains(mentions, key) {
			unread = append(unread, key)
		}
	}
	return unread
}

// overridePack merges the table of PACK/* into each of the pack's rules.
func (s *stack) overridePack(name string, table map[string]any, written origins) error {
	each, places, prefix := map[string]any{}, origins{}, flat([]string{"rules", name, ""})
	for key, from := range written {
		if setting, ok := strings.CutPrefix(key, prefix); ok {
			places[setting] = from
		}
	}
	for rule := range s.rules {
		if strings.HasPrefix(rule, strings.TrimSuffix(name, "*")) {
			own := maps.Clone(table)
			if args, ok := table["args"].(map[string]any); ok { // Each rule takes the arguments that it reads.
				below, _ := s.rules[rule].(map[string]any)
				args = maps.Clone(args)
				for _, key := range unreadArgs(below, table) {
					delete(args, key)
				}
				if own["args"] = args; len(args) == 0 {
					delete(own, "args")
				}
			}
			each[rule] = own
			for setting, from := range places {
				s.packOrigins[flat([]string{"rules", rule, setting})] = from
			}
		}
	}
	if len(each) == 0 && !s.sources.SkipBadPacks {
		return wrong(workflow.Key{"rules", name}, "no pack %q has rules to change; add it to extends", strings.TrimSuffix(name, "/*"))
	}
	return s.overrideRules(each, written)
}
