package report

import (
	"cmp"
	"net/url"
	"path"
	"strings"

	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

type object = map[string]any

// SARIF returns a log of version 2.1.0, to be written as JSON. Prefix goes before each path.
func (r Report) SARIF(version, prefix string) any {
	levels := map[rules.Severity]string{rules.Error: "error", rules.Warning: "warning", rules.Info: "note", rules.Off: "none"}
	descriptors, results, notifications, indexes := []object{}, []object{}, []object{}, map[string]int{}
	for _, c := range r.current() {
		if _, known := indexes[c.Rule]; !known {
			indexes[c.Rule], descriptors = len(descriptors), append(descriptors, object{"id": c.Rule, "defaultConfiguration": object{"level": levels[c.Severity]}})
		}
		if c.URL != "" {
			descriptors[indexes[c.Rule]]["helpUri"] = c.URL
		}
		if c.Status == rules.Incomplete {
			notifications = append(notifications, object{
				"level": "error", "message": sarifMessage(c.Reason), "associatedRule": object{"id": c.Rule}, "locations": sarifLocations(prefix, api.Finding{Path: c.Path, Line: 1, Column: 1}),
			})
		}
		for _, f := range c.Findings {
			results = append(results, object{
				"ruleId": c.Rule, "ruleIndex": indexes[c.Rule], "level": levels[c.Severity], "message": sarifMessage(advice(f)), "locations": sarifLocations(prefix, f),
			})
		}
	}
	return object{"version": "2.1.0", "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "runs": []object{{
		"tool":        object{"driver": object{"name": "sluice", "version": version, "rules": descriptors}},
		"invocations": []object{{"executionSuccessful": len(notifications) == 0, "toolExecutionNotifications": notifications}},
		"columnKind":  "unicodeCodePoints", "results": results,
	}}}
}

// sarifMessage escapes what a viewer would read as a link or a placeholder.
func sarifMessage(text string) object {
	return object{"text": strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}").Replace(printable(text))}
}

// sarifLocations blames the configuration for what has no file, since a code host drops a result with no place.
func sarifLocations(prefix string, f api.Finding) []object {
	region := object{"startLine": f.Line, "startColumn": f.Column}
	if f.EndLine > 0 {
		region["endLine"], region["endColumn"] = f.EndLine, f.EndColumn
	}
	uri := url.URL{Path: path.Join(prefix, cmp.Or(f.Path, "sluice.toml"))}
	return []object{{"physicalLocation": object{"artifactLocation": object{"uri": uri.String()}, "region": region}}}
}
