package terminal

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sluice.example/sluice/wasmhost"
)

// Module writes what a module says of itself.
func (p *Printer) Module(m *wasmhost.Module) {
	p.printf("%s\nsha256:%s\n%d bytes, ABI %d\n", p.paint(bold, Line(m.Name+" "+m.Version)), m.Digest, m.Size, m.ABI)
	if m.License != "" {
		p.Linef("licence: %s", m.License)
	}
	for i, entry := range slices.Concat(m.Checkers, m.Tools) {
		kind, facts := "checker", "every fact"
		if i >= len(m.Checkers) {
			kind = "tool"
		}
		if entry.Facts != nil {
			facts = strings.Join(append([]string{"path"}, entry.Facts...), ", ")
		}
		p.printf("\n%s %s: %s\n", kind, p.paint(bold, Line(entry.Name)), Line(entry.Description))
		p.printf("  %s\n", p.paint(faint, Line("reads "+facts)))
		p.parameters(entry.Params)
	}
}

func (p *Printer) parameters(params []byte) {
	var schema struct {
		Required   []string
		Properties map[string]struct {
			Type, Default, Enum json.RawMessage
			Items               struct{ Enum json.RawMessage }
			Description         string
		}
	}
	if err := json.Unmarshal(params, &schema); err != nil && len(params) > 0 {
		p.Linef("  %s", params)
		return
	}
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		param := schema.Properties[name]
		notes := []string{strings.Trim(string(param.Type), `"`)}
		if choices := slices.Concat(param.Enum, param.Items.Enum); len(choices) > 0 {
			notes = append(notes, "of "+string(choices))
		}
		if param.Default != nil {
			notes = append(notes, "default "+string(param.Default))
		}
		if slices.Contains(schema.Required, name) {
			notes = append(notes, "required")
		}
		line := fmt.Sprintf("%s (%s): %s", name, strings.Trim(strings.Join(notes, ", "), ", "), param.Description)
		p.Linef("  %s", strings.TrimSuffix(line, ": "))
	}
}
