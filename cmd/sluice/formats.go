package main

import (
	"io"
	"os"
	"path/filepath"

	"sluice.example/sluice/engine/journal"
	"sluice.example/sluice/engine/report"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/rules"
)

// sharedFormats are those that `check` and `report` write alike.
var sharedFormats = []string{"markdown", "html", "sarif", "junit", "github"}

func (p *project) writeAs(out io.Writer, f format, r report.Report, tree *rules.Tree) (err error) {
	language := report.Language(p.Report.Language)
	switch f {
	case "sarif":
		return writeJSON(out, r.SARIF(version(), p.repositoryPrefix()))
	case "junit":
		err = r.JUnit(out)
	case "github":
		err = r.GitHub(out, p.repositoryPrefix())
	case "html":
		material := report.Material{Read: func(name string) (string, error) { return workflow.ReadText(tree, name) }}
		if !r.Began.IsZero() {
			if material.History, err = journal.ReadHistory(p.workspace, r.Detailed()); err != nil {
				return incomplete{err}
			}
		}
		err = r.HTML(out, language, material)
	default:
		_, err = io.WriteString(out, r.Markdown(language))
	}
	return unwritten(err)
}

// repositoryPrefix is the workspace's path in the repository, since GitHub reads paths from that one's root.
func (p *project) repositoryPrefix() string {
	root := os.Getenv("GITHUB_WORKSPACE")
	if prefix, err := filepath.Rel(realFolder(root), p.Dir); root != "" && err == nil && filepath.IsLocal(prefix) {
		return filepath.ToSlash(prefix)
	}
	return "."
}
