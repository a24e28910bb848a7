package rules

import "sluice.example/sluice/rules/api"

// A Status is the outcome of one rule on one file, or the verdict over many.
type Status string

// The statuses. A verdict is never Skipped.
const (
	Pass Status = "pass"
	Fail Status = "fail"
	// Incomplete means that the checker could not tell.
	Incomplete Status = "incomplete"
	Skipped    Status = "skipped"
)

// A Result is one rule's judgement of one file. Path is empty when the rule had no file.
type Result struct {
	Rule     string        `json:"rule"`
	Path     string        `json:"path"`
	Status   Status        `json:"status"`
	Severity Severity      `json:"severity"`
	Findings []api.Finding `json:"findings"`
	// URL is the rule's own, and is set only beside findings.
	URL string `json:"url,omitempty"`
	// Reason says why the rule was skipped or incomplete.
	Reason string `json:"reason,omitempty"`
	// Language is the page's, if the rule was skipped for that.
	Language string `json:"language,omitempty"`
	// Unread says that the rule could not read the file, whose format lacks its facts.
	Unread bool `json:"unread,omitempty"`
	// Unreadable says that the rule is incomplete because the file could not be read at all.
	Unreadable bool `json:"-"`
	// Evidence is what the checker says that it verified.
	Evidence []api.Finding `json:"evidence,omitempty"`
	// Shared holds the values that the checker set for later stages.
	Shared map[string]any `json:"shared,omitempty"`
	// Waived counts the findings that comments in the document switched off.
	Waived int `json:"waived,omitempty"`
	// Baselined counts the findings that the baseline hid.
	Baselined int `json:"baselined,omitempty"`
	// Unknown counts the links that a rule against broken ones could not judge, since only the site's generator could tell.
	Unknown int `json:"unknown,omitempty"`
}

// Blocks reports whether the result makes the verdict [Fail].
func (r Result) Blocks() bool { return r.Status == Fail && r.Severity == Error }

// Verdict sums up results. It is Incomplete if any result is, or else Fail if any blocks, or else Pass.
func Verdict(results []Result) Status {
	verdict := Pass
	for _, r := range results {
		if r.Status == Incomplete {
			return Incomplete
		}
		if r.Blocks() {
			verdict = Fail
		}
	}
	return verdict
}

// NewResult returns the result of an error-level rule that made these findings.
func NewResult(rule, path string, findings ...api.Finding) Result {
	result := Result{Rule: rule, Path: path, Status: Pass, Severity: Error, Findings: []api.Finding{}}
	for _, f := range findings {
		if f.Path == "" {
			f.Path = path
		}
		f.Unplaced, f.Line, f.Column = f.Unplaced || f.Line < 1, max(f.Line, 1), max(f.Column, 1)
		result.Status, result.Findings = Fail, append(result.Findings, f)
	}
	return result
}

func (r *Rule) newResult(path string, findings ...api.Finding) Result {
	result := NewResult(r.Name, path, findings...)
	result.Severity = r.Severity
	if len(findings) > 0 {
		result.URL = r.URL
	}
	return result
}

func (r *Rule) notRun(path string, status Status, reason string) Result {
	result := r.newResult(path)
	result.Status, result.Reason = status, reason
	return result
}
