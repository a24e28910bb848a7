package main

import (
	"io"
	"os"
	"path/filepath"

	"sluice.example/sluice/engine/journal"
	"sluice.example/sluice/engine/project"
	"sluice.example/sluice/engine/report"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/engine/workspace"
	"sluice.example/sluice/rules"
)

// sharedFormats are those that `check` and `report` write alike.
var sharedFormats = []string{"markdown", "html", "sarif", "junit", "github"}

func writeAs(out io.Writer, p *project.Project, f format, r report.Report, tree *rules.Tree) (err error) {
	language := languageOf(p)
	switch f {
	case "sarif":
		err = r.WriteSARIF(out, report.SARIFOptions{Version: version(), Prefix: repositoryPrefix(p.Config().Dir), Describe: p.Describe})
	case "junit":
		err = r.JUnit(out)
	case "github":
		err = r.GitHub(out, repositoryPrefix(p.Config().Dir))
	case "html":
		material := report.Material{Encoding: tree.Encoding(), Read: func(name string) (string, error) { return workflow.ReadText(tree, name) }}
		material.ReadSource = func(name string) (string, error) { return workflow.ReadSource(tree, name) }
		if !r.Began.IsZero() {
			material.History, err = readHistory(p.Config().Dir, r.Detailed())
			if err != nil {
				return incomplete{err}
			}
		}
		err = r.HTML(out, language, material)
	default:
		_, err = io.WriteString(out, r.Markdown(language))
	}
	return unwritten(err)
}

func readHistory(dir string, stages []string) (map[string]*journal.History, error) {
	w, err := workspace.Open(dir)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	return journal.ReadHistory(w, stages)
}

// repositoryPrefix is the workspace's path in the repository, since GitHub reads paths from that one's root.
func repositoryPrefix(dir string) string {
	root := os.Getenv("GITHUB_WORKSPACE")
	if prefix, err := filepath.Rel(realFolder(root), dir); root != "" && err == nil && filepath.IsLocal(prefix) {
		return filepath.ToSlash(prefix)
	}
	return "."
}
