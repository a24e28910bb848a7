package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	Failure *junitNote `xml:"failure"`
	Error   *junitNote `xml:"error"`
	Skipped *junitNote `xml:"skipped"`
	Output  string     `xml:"system-out,omitempty"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit writes a suite for each stage, and a case for each rule and file. A warning passes, with its findings as output.
func (r Report) JUnit(out io.Writer) error {
	var all struct {
		XMLName xml.Name `xml:"testsuites"`
		junitCounts
		Suites []junitSuite `xml:"testsuite"`
	}
	checks := r.current()
	if r.isCheck() && r.Verdict == rules.Fail && !slices.ContainsFunc(checks, check.Blocks) {
		tooMany := rules.NewResult("max-warnings", "", api.Finding{Message: "there are more warnings than are allowed"})
		checks = append(checks, check{&tooMany, &r.Stages[0]})
	}
	for _, stage := range groupBy(checks, func(c check) string { return Printable(cmp.Or(c.stage.Name, "sluice")) }) {
		suite := junitSuite{Name: stage.Key}
		for _, c := range stage.Items {
			suite.add(c)
		}
		all.Tests, all.Failures = all.Tests+suite.Tests, all.Failures+suite.Failures
		all.Errors, all.Skipped = all.Errors+suite.Errors, all.Skipped+suite.Skipped
		all.Suites = append(all.Suites, suite)
	}
	data, err := xml.MarshalIndent(all, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(out, "%s%s\n", xml.Header, data)
	}
	return err
}

func (s *junitSuite) add(c check) {
	var findings []string
	for _, f := range c.Findings {
		findings = append(findings, Printable(fmt.Sprintf("%s:%d:%d: %s: %s", f.Path, f.Line, f.Column, c.Severity, advice(f))))
	}
	test, text := junitCase{Name: Printable(c.Rule), Class: Printable(cmp.Or(c.Path, s.Name))}, strings.Join(findings, "\n")
	switch {
	case c.Status == rules.Incomplete:
		test.Error = &junitNote{Printable(c.Reason), text}
		s.Errors++
	case c.Status == rules.Skipped:
		test.Skipped = &junitNote{Message: Printable(c.Reason)}
		s.Skipped++
	case c.Blocks():
		test.Failure = &junitNote{Printable(c.Findings[0].Message), text}
		s.Failures++
	default:
		test.Output = text
	}
	s.Cases = append(s.Cases, test)
	s.Tests++
}
