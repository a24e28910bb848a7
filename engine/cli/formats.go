package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"sluice.example/sluice/engine/internal/failure"
	"sluice.example/sluice/engine/internal/report"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/engine/project"
	"sluice.example/sluice/rules"
)

// sharedFormats are the formats that `check` and `report` write alike.
var sharedFormats = []string{"markdown", "html", "sarif", "junit", "github"}

// show writes a value as JSON if that is the format, and otherwise calls asText.
func (a *app) show(value any, asText func()) error {
	if a.format == "json" {
		return writeJSON(a.stdout, value)
	}
	asText()
	return nil
}

// writeJSON writes one line.
func writeJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(inertJSON{out})
	encoder.SetEscapeHTML(false)
	return unwritten(encoder.Encode(value))
}

// inertJSON escapes what a CI runner would take for a command. In JSON that can stand only inside a string.
type inertJSON struct{ io.Writer }

func (w inertJSON) Write(data []byte) (int, error) {
	escaped := data
	for _, command := range []string{"[", "vso["} {
		if bytes.Contains(escaped, []byte("##"+command)) {
			escaped = bytes.ReplaceAll(escaped, []byte("##"+command), []byte(`#\u0023`+command))
		}
	}
	_, err := w.Writer.Write(escaped)
	return len(data), err
}

func unwritten(err error) error {
	if err != nil {
		return failure.Incomplete(fmt.Errorf("cannot write the results: %w", err))
	}
	return nil
}

func languageOf(p *project.Project) report.Language {
	return report.Language(p.Config().Report.Language)
}

func textIn(tree *rules.Tree) func(name string) (string, error) {
	return func(name string) (string, error) { return workflow.ReadText(tree, name) }
}

// writeReport writes a report as JSON, or in one of the shared formats.
func (a *app) writeReport(p *project.Project, r report.Report, tree *rules.Tree) (err error) {
	out, language := a.stdout, languageOf(p)
	switch a.format {
	case "json":
		return writeJSON(out, r)
	case "sarif":
		if n := r.CountFindings(); n > report.MostSARIFResults {
			a.stderr.Notef("the log has the gravest 25,000 of %d findings, since GitHub refuses more", n)
		}
		err = r.WriteSARIF(out, report.SARIFOptions{Version: version(), Prefix: repositoryPrefix(p.Config().Dir), Describe: p.Describe})
	case "junit":
		err = r.JUnit(out)
	case "github":
		err = r.GitHub(out, repositoryPrefix(p.Config().Dir))
	case "html":
		material := report.Material{
			Encoding:   p.Config().Encoding,
			Read:       textIn(tree),
			ReadSource: func(name string) (string, error) { return workflow.ReadSource(tree, name) },
		}
		if !r.Began.IsZero() {
			material.History, err = p.History(r.Detailed())
			if err != nil {
				return err
			}
		}
		err = r.HTML(out, language, material)
	default:
		const longest = 1<<20 - 200 // GitHub drops a longer job summary.
		text := r.Markdown(language)
		if len(text) > longest && r.Began.IsZero() {
			text = text[:strings.LastIndexByte(text[:longest], '\n')] + "\n\n…\n"
			a.stderr.Notef("the report is cut at 1 MiB; --format json has all of it")
		}
		_, err = io.WriteString(out, text)
	}
	return unwritten(err)
}

// repositoryPrefix is the workspace's path in the repository, since GitHub reads paths from that one's root.
func repositoryPrefix(dir string) string {
	root := os.Getenv("GITHUB_WORKSPACE")
	prefix, err := filepath.Rel(realFolder(root), dir)
	if root == "" || err != nil || !filepath.IsLocal(prefix) {
		return "."
	}
	parts := strings.Split(filepath.ToSlash(prefix), "/")
	for i := range len(parts) + 1 { // The repository may be checked out in a folder.
		if _, err := os.Lstat(filepath.Join(root, filepath.Join(parts[:i]...), ".git")); err == nil {
			return path.Join(".", path.Join(parts[i:]...))
		}
	}
	return filepath.ToSlash(prefix)
}
