package terminal

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"sluice.example/sluice/wasmhost"
)

// Module writes what a module says of itself.
func Module(out io.Writer, m *wasmhost.Module) error {
	s := NewPrinter(out, nil)
	s.printf("%s\nsha256:%s\n%d bytes, ABI %d\n", s.paint(bold, Line(m.Name+" "+m.Version)), m.Digest, m.Size, m.ABI)
	if m.License != "" {
		s.printf("licence: %s\n", Line(m.License))
	}
	for i, entry := range slices.Concat(m.Checkers, m.Tools) {
		kind, facts := "checker", "every fact"
		if i >= len(m.Checkers) {
			kind = "tool"
		}
		if entry.Facts != nil {
			facts = strings.Join(append([]string{"path"}, entry.Facts...), ", ")
		}
		s.printf("\n%s %s: %s\n", kind, s.paint(bold, Line(entry.Name)), Line(entry.Description))
		s.printf("  %s\n", s.paint(faint, Line("reads "+facts)))
		for _, line := range parameters(entry.Params) {
			s.printf("  %s\n", Line(line))
		}
	}
	return s.Flush()
}

func parameters(params []byte) (lines []string) {
	var schema struct {
		Required   []string
		Properties map[string]struct {
			Type, Default, Enum json.RawMessage
			Items               struct{ Enum json.RawMessage }
			Description         string
		}
	}
	if err := json.Unmarshal(params, &schema); err != nil && len(params) > 0 {
		return []string{string(params)}
	}
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		p := schema.Properties[name]
		notes := []string{strings.Trim(string(p.Type), `"`)}
		if choices := slices.Concat(p.Enum, p.Items.Enum); len(choices) > 0 {
			notes = append(notes, "of "+string(choices))
		}
		if p.Default != nil {
			notes = append(notes, "default "+string(p.Default))
		}
		if slices.Contains(schema.Required, name) {
			notes = append(notes, "required")
		}
		line := fmt.Sprintf("%s (%s): %s", name, strings.Trim(strings.Join(notes, ", "), ", "), p.Description)
		lines = append(lines, strings.TrimSuffix(line, ": "))
	}
	return lines
}
