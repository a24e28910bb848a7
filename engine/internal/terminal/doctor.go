package terminal

import "fmt"

// A Diagnosis is one thing that `sluice doctor` looked at. Detail ends in the cure, if one is needed.
type Diagnosis struct {
	Subject string `json:"subject"`
	Status  string `json:"status"`
	Detail  string `json:"detail"`
}

// The statuses of a diagnosis.
const (
	Fine    = "ok"
	Warning = "warning"
	Problem = "problem"
)

// Diagnosis writes one as a line.
func (p *Printer) Diagnosis(d Diagnosis) {
	colour := map[string]style{Fine: green, Warning: yellow, Problem: red}[d.Status]
	p.printf("%s %-10s %s\n", p.paint(colour, fmt.Sprintf("%-7s", d.Status)), d.Subject, Lines(d.Detail))
}
