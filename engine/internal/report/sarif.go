package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"path"
	"slices"
	"strings"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// An object is a part of a log. It takes much less memory once it is encoded.
type object map[string]any

func (o object) encode() string {
	data, _ := json.Marshal(o) // It holds only plain values.
	return string(data)
}

// SARIFOptions give what a log holds beside the report.
type SARIFOptions struct {
	// Version is Sluice's, and Prefix goes before each path.
	Version, Prefix string
	// Describe returns what a rule is for, or "". It may be nil.
	Describe func(rule string) string
}

var sarifLevels = map[rules.Severity]string{rules.Error: "error", rules.Warning: "warning", rules.Info: "note", rules.Off: "none"}

// MostSARIFResults is how many findings a log has at most, since GitHub refuses one with more.
const MostSARIFResults = 25_000

const sarifLog = `{"$schema":"https://json.schemastore.org/sarif-2.1.0.json","version":"2.1.0",` +
	`"runs":[{"columnKind":"unicodeCodePoints","results":[%s],` +
	`"invocations":[{"toolExecutionNotifications":[%s],"executionSuccessful":%t}],"tool":%s}]}` + "\n"

// WriteSARIF writes a log of version 2.1.0 on one line, with all that GitHub's code scanning requires.
func (r Report) WriteSARIF(out io.Writer, o SARIFOptions) error {
	var results, incomplete []string
	checks, findings := r.current(), 0
	for _, c := range checks {
		findings += len(c.Findings)
		if c.Status == rules.Incomplete {
			at := o.locations(api.Finding{Path: c.Path, Line: 1, Column: 1})
			note := object{"level": "error", "message": sarifMessage(c.Reason), "associatedRule": object{"id": c.Rule}, "locations": at}
			incomplete = append(incomplete, note.encode())
		}
	}
	if findings > MostSARIFResults { // Some must be left out, so the gravest go first.
		gravity := map[rules.Severity]int{rules.Error: 2, rules.Warning: 1}
		slices.SortStableFunc(checks, func(a, b check) int { return gravity[b.Severity] - gravity[a.Severity] })
	}
	descriptors, indexes := []object{}, map[string]int{}
	for _, c := range checks {
		if _, known := indexes[c.Rule]; !known {
			indexes[c.Rule], descriptors = len(descriptors), append(descriptors, o.descriptor(c))
		}
		if c.URL != "" {
			descriptors[indexes[c.Rule]]["helpUri"] = c.URL
		}
		counts := map[string]int{}
		for _, f := range c.Findings[:min(len(c.Findings), MostSARIFResults-len(results))] {
			// A fingerprint has no line in it, so that an alert outlives a move. Its number tells findings that are alike apart.
			hash := rules.Digest([]byte(c.Rule + "\x00" + f.Path + "\x00" + rules.Identity(f, "")))[:16]
			counts[hash]++
			results = append(results, object{
				"ruleId": c.Rule, "ruleIndex": indexes[c.Rule], "level": sarifLevels[c.Severity], "message": sarifMessage(advice(f)),
				"locations": o.locations(f), "partialFingerprints": object{"primaryLocationLineHash": fmt.Sprint(hash, ":", counts[hash])},
			}.encode())
		}
	}
	tool := object{"driver": object{"name": "sluice", "version": o.Version, "rules": descriptors}}
	_, err := fmt.Fprintf(out, sarifLog, strings.Join(results, ","), strings.Join(incomplete, ","), incomplete == nil, tool.encode())
	return err
}

func (o SARIFOptions) descriptor(c check) object {
	about := c.Rule
	if o.Describe != nil {
		about = cmp.Or(o.Describe(c.Rule), about)
	}
	text := func(longest int) object { return object{"text": fmt.Sprintf("%.*s", longest, Printable(about))} }
	return object{
		"id": c.Rule, "defaultConfiguration": object{"level": sarifLevels[c.Severity]},
		"shortDescription": text(200), "fullDescription": text(1000), "help": text(1000),
	}
}

var sarifEscapes = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

// sarifMessage escapes what a viewer would read as a link or a placeholder.
func sarifMessage(text string) object { return object{"text": sarifEscapes.Replace(Printable(text))} }

// locations blames the configuration for what has no file, since a code host drops a result with no place.
func (o SARIFOptions) locations(f api.Finding) []object {
	region := object{"startLine": f.Line, "startColumn": f.Column}
	region["endLine"], region["endColumn"] = cmp.Or(f.EndLine, f.Line), cmp.Or(f.EndColumn, f.Column)
	uri := url.URL{Path: path.Join(o.Prefix, cmp.Or(f.Path, "sluice.toml"))}
	return []object{{"physicalLocation": object{"artifactLocation": object{"uri": uri.String()}, "region": region}}}
}
