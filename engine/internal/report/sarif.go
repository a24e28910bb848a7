package report

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"path"
	"strings"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

type object = map[string]any

// SARIFOptions give what a log holds beside the report.
type SARIFOptions struct {
	// Version is Sluice's, and Prefix goes before each path.
	Version, Prefix string
	// Describe returns what a rule is for, or "". It may be nil.
	Describe func(rule string) string
}

var sarifLevels = map[rules.Severity]string{rules.Error: "error", rules.Warning: "warning", rules.Info: "note", rules.Off: "none"}

// A sarifWriter writes one finding at a time, and keeps only the rules.
type sarifWriter struct {
	*bufio.Writer
	SARIFOptions
	descriptors []object
	indexes     map[string]int
	// separator goes before the next element of the list being written.
	separator string
}

// WriteSARIF writes a log of version 2.1.0 on one line, with all that GitHub's code scanning requires.
func (r Report) WriteSARIF(out io.Writer, options SARIFOptions) error {
	w := &sarifWriter{Writer: bufio.NewWriter(out), SARIFOptions: options, descriptors: []object{}, indexes: map[string]int{}}
	w.open(`{"$schema":"https://json.schemastore.org/sarif-2.1.0.json","version":"2.1.0",`)
	w.open(`"runs":[{"columnKind":"unicodeCodePoints","results":[`)
	left, passes := MostSARIFResults, []string{"error warning info off"}
	if r.CountFindings() > left { // Some must be left out, so the gravest go first.
		passes = []string{"error", "warning", "info off"}
	}
	for _, severities := range passes {
		for c := range r.current() {
			if strings.Contains(severities, string(c.Severity)) {
				c.Findings = c.Findings[:min(len(c.Findings), left)]
				left -= len(c.Findings)
				w.results(c.Result)
			}
		}
	}
	w.open(`],"invocations":[{"toolExecutionNotifications":[`)
	for c := range r.current() {
		if c.Status == rules.Incomplete {
			at := w.locations(api.Finding{Path: c.Path, Line: 1, Column: 1})
			w.element(object{"level": "error", "message": sarifMessage(c.Reason), "associatedRule": object{"id": c.Rule}, "locations": at})
		}
	}
	w.open(fmt.Sprintf(`],"executionSuccessful":%t}],"tool":`, w.separator == ""))
	w.element(object{"driver": object{"name": "sluice", "version": w.Version, "rules": w.descriptors}})
	w.open("}]}\n")
	return w.Flush()
}

// MostSARIFResults is how many findings a log has at most, since GitHub refuses one with more.
const MostSARIFResults = 25_000

// A bufio.Writer keeps its first error for Flush, so these two ignore it.

func (w *sarifWriter) open(text string) {
	_, _ = w.WriteString(text)
	w.separator = ""
}

func (w *sarifWriter) element(value object) {
	_, _ = w.WriteString(w.separator)
	w.separator = ","
	data, _ := json.Marshal(value) // It holds only plain values.
	_, _ = w.Write(data)
}

func (w *sarifWriter) results(result rules.Result) {
	index, known := w.indexes[result.Rule]
	if !known {
		index, w.indexes[result.Rule] = len(w.descriptors), len(w.descriptors)
		w.descriptors = append(w.descriptors, w.descriptor(result))
	}
	if result.URL != "" {
		w.descriptors[index]["helpUri"] = result.URL
	}
	counts := map[string]int{}
	for _, f := range result.Findings {
		// A fingerprint has no line in it, so that an alert outlives a move. Its number tells findings that are alike apart.
		hash := rules.Digest([]byte(result.Rule + "\x00" + f.Path + "\x00" + rules.Identity(f, "")))[:16]
		counts[hash]++
		w.element(object{
			"ruleId": result.Rule, "ruleIndex": index, "level": sarifLevels[result.Severity], "message": sarifMessage(advice(f)),
			"locations": w.locations(f), "partialFingerprints": object{"primaryLocationLineHash": fmt.Sprint(hash, ":", counts[hash])},
		})
	}
}

func (w *sarifWriter) descriptor(result rules.Result) object {
	about := result.Rule
	if w.Describe != nil {
		about = cmp.Or(w.Describe(result.Rule), about)
	}
	text := func(longest int) object { return object{"text": fmt.Sprintf("%.*s", longest, Printable(about))} }
	return object{
		"id": result.Rule, "defaultConfiguration": object{"level": sarifLevels[result.Severity]},
		"shortDescription": text(200), "fullDescription": text(1000), "help": text(1000),
	}
}

var sarifEscapes = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

// sarifMessage escapes what a viewer would read as a link or a placeholder.
func sarifMessage(text string) object { return object{"text": sarifEscapes.Replace(Printable(text))} }

// locations blames the configuration for what has no file, since a code host drops a result with no place.
func (w *sarifWriter) locations(f api.Finding) []object {
	region := object{"startLine": f.Line, "startColumn": f.Column}
	region["endLine"], region["endColumn"] = cmp.Or(f.EndLine, f.Line), cmp.Or(f.EndColumn, f.Column)
	uri := url.URL{Path: path.Join(w.Prefix, cmp.Or(f.Path, "sluice.toml"))}
	return []object{{"physicalLocation": object{"artifactLocation": object{"uri": uri.String()}, "region": region}}}
}
