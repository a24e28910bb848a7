package report

import (
	"bufio"
	"fmt"
	"io"
	"path"
	"strings"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// GitHub writes each finding as a workflow command, which Actions shows beside its line. Prefix goes before each path.
func (r Report) GitHub(out io.Writer, prefix string) error {
	levels := map[rules.Severity]string{rules.Error: "error", rules.Warning: "warning", rules.Info: "notice"}
	// The runner also takes an older form of command, ##[name], from anywhere in a line.
	data := strings.NewReplacer("%", "%25", "##[", "## [")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C", "##[", "## [")
	w := bufio.NewWriter(out)
	command := func(level, rule string, f api.Finding, message string) {
		place := ""
		if f.Path != "" {
			place = fmt.Sprintf("file=%s,line=%d,col=%d,", property.Replace(Printable(path.Join(prefix, f.Path))), f.Line, f.Column)
		}
		fmt.Fprintf(w, "::%s %stitle=%s::%s\n", level, place, property.Replace(Printable(rule)), data.Replace(Printable(message)))
	}
	for _, c := range r.current() {
		if c.Status == rules.Incomplete {
			command("error", c.Rule, api.Finding{Path: c.Path, Line: 1, Column: 1}, "incomplete: "+c.Reason)
		}
		for _, f := range c.Findings {
			command(levels[c.Severity], c.Rule, f, strings.TrimSpace(advice(f)+" "+c.URL))
		}
	}
	fmt.Fprintln(w, "sluice:", r.Verdict)
	return w.Flush()
}
