package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/backend"
	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/modules"
	"sluice.example/sluice/engine/internal/report"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/engine/project"
	"sluice.example/sluice/rules"
)

// options returns what the user's flags and environment grant.
func (g *globals) options() project.Options {
	return project.Options{
		File: g.configFile(), UserFile: userFile(), CacheDir: cacheDir(), Sets: g.sets,
		Host: os.Getenv("OLLAMA_HOST"), Token: strings.TrimSpace(os.Getenv(backend.TokenVariable)),
		AllowCommands: g.allowCommands, AllowRemote: g.allowRemote, Progress: terminal.NewProgress(os.Stderr), GuestLog: g.guestLog(),
		Stdin: g.stdin,
	}
}

// settings loads the configuration alone, for a command that runs no rule and no stage.
func (g *globals) settings() (*config.Config, error) { return config.Load(g.sources()) }

func (g *globals) sources() config.Sources {
	o := g.options()
	return config.Sources{Dir: g.dir, File: o.File, UserFile: o.UserFile, Host: o.Host, Sets: o.Sets, ReadPack: modules.PackReader(o.CacheDir)}
}

// guestLog returns what shows a guest's standard error, or nil without --verbose.
func (g *globals) guestLog() func(module, text string) {
	if !g.verbose {
		return nil
	}
	return func(module, text string) {
		var out strings.Builder
		for line := range strings.Lines(text) {
			out.WriteString(terminal.Line(module+": "+strings.TrimRight(line, "\r\n")) + "\n")
		}
		fmt.Fprint(os.Stderr, out.String())
	}
}

func cacheDir() string { return userDir("XDG_CACHE_HOME", os.UserCacheDir) }

func userFile() string {
	if dir := userDir("XDG_CONFIG_HOME", userConfigDir); dir != "" {
		return filepath.Join(dir, "config.toml")
	}
	return ""
}

func userConfigDir() (string, error) {
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".config"), err
}

// userDir returns Sluice's folder under an XDG variable, on every system, or "" if the user has no home.
func userDir(variable string, fallback func() (string, error)) string {
	dir := os.Getenv(variable)
	if !filepath.IsAbs(dir) { // A relative path would let the project supply the folder's files.
		var err error
		dir, err = fallback()
		if err != nil || !filepath.IsAbs(dir) {
			return ""
		}
	}
	return filepath.Join(dir, "sluice")
}

// configFile is the project's configuration if a flag or an argument names it, else "".
func (g *globals) configFile() string {
	if g.file == "" {
		return ""
	} else if file := g.path(g.file); folderOf(file) != file {
		return file
	}
	return filepath.Join(g.path(g.file), config.FileName)
}

// withProject gives a command the project around the working folder.
func (g *globals) withProject(run func(*cobra.Command, *project.Project, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		p, err := project.Open(cmd.Context(), g.dir, g.options())
		if err != nil {
			return err
		}
		defer p.Close()
		return run(cmd, p, args)
	}
}

func languageOf(p *project.Project) report.Language {
	return report.Language(p.Config().Report.Language)
}

func newPrinter(out io.Writer, tree *rules.Tree) *terminal.Printer {
	return terminal.NewPrinter(out, func(path string) (string, error) { return workflow.ReadText(tree, path) })
}
