package cli

import (
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"sluice.example/sluice/engine/internal/report"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/engine/project"
	"sluice.example/sluice/rules"
)

// sharedFormats are the formats that `check` and `report` write alike.
var sharedFormats = []string{"markdown", "html", "sarif", "junit", "github"}

func writeAs(out io.Writer, p *project.Project, f format, r report.Report, tree *rules.Tree) (err error) {
	language := languageOf(p)
	switch f {
	case "sarif":
		if n := r.CountFindings(); n > report.MostSARIFResults {
			fmt.Fprintf(os.Stderr, "sluice: the log has the gravest 25,000 of %d findings, since GitHub refuses more\n", n)
		}
		err = r.WriteSARIF(out, report.SARIFOptions{Version: version(), Prefix: repositoryPrefix(p.Config().Dir), Describe: p.Describe})
	case "junit":
		err = r.JUnit(out)
	case "github":
		err = r.GitHub(out, repositoryPrefix(p.Config().Dir))
	case "html":
		material := report.Material{
			Encoding:   p.Config().Encoding,
			Read:       func(name string) (string, error) { return workflow.ReadText(tree, name) },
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
			fmt.Fprintln(os.Stderr, "sluice: the report is cut at 1 MiB; --format json has all of it")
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
