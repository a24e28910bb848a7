package terminal

import (
	"fmt"
	"io"
)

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

// Print writes it as one line.
func (d Diagnosis) Print(out io.Writer) error {
	colour := map[string]style{Fine: green, Warning: yellow, Problem: red}[d.Status]
	_, err := fmt.Fprintf(out, "%s %-10s %s\n", newScreen(out).paint(colour, fmt.Sprintf("%-7s", d.Status)), d.Subject, Lines(d.Detail))
	return err
}
