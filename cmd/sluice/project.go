package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"sluice.example/sluice/cmd/sluice/internal/terminal"
	"sluice.example/sluice/engine/agent"
	"sluice.example/sluice/engine/ask"
	"sluice.example/sluice/engine/config"
	"sluice.example/sluice/engine/ollama"
	"sluice.example/sluice/engine/workflow"
	"sluice.example/sluice/engine/workspace"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

// A project is the settings, and all that is wired up from them.
type project struct {
	*config.Config
	workspace *workspace.Workspace
	rulebook  *workflow.Rulebook
	modules   *modules
	makeTool  func(workflow.ToolSpec) (api.Tool, error)
	agent     *agent.Agent
	asker     *ask.Asker
	listed    *rules.Tree // as the workspace was when first looked at
	unchosen  error       // why no model was found for a project that names none
	fleet     ollama.Fleet
}

// settings loads the configuration: file, or else the one found upward from dir.
func (g *globals) settings(dir, file string) (*config.Config, error) {
	return config.Load(g.sources(dir, file))
}

// defaults loads every layer but the project's.
func (g *globals) defaults() (*config.Config, error) {
	sources := g.sources(g.dir, "")
	sources.NoProject = true
	return config.Load(sources)
}

func (g *globals) sources(dir, file string) config.Sources {
	sources := config.Sources{Dir: dir, File: file, Host: os.Getenv("OLLAMA_HOST"), Sets: g.sets}
	if g.allowRemote {
		sources.Sets = append(sources.Sets, "allow_remote=true")
	}
	if g.allowCommands {
		sources.Sets = append(sources.Sets, "allow_commands=true")
	}
	if home := userDir("XDG_CONFIG_HOME", userConfigDir); home != "" {
		sources.UserFile = filepath.Join(home, "config.toml")
	}
	return sources
}

func userConfigDir() (string, error) {
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".config"), err
}

// userDir returns Sluice's folder under an XDG variable, on every system, or "" if the user has no home.
func userDir(variable string, fallback func() (string, error)) string {
	dir := os.Getenv(variable)
	if !filepath.IsAbs(dir) { // a relative one would be the project's to fill
		var err error
		if dir, err = fallback(); err != nil || !filepath.IsAbs(dir) {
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
func (g *globals) withProject(run func(*cobra.Command, *project, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		settings, err := g.settings(g.dir, g.configFile())
		if err != nil {
			return err
		}
		p, err := openProject(cmd.Context(), settings)
		if err != nil {
			return err
		}
		defer p.close()
		return run(cmd, p, args)
	}
}

func openProject(ctx context.Context, settings *config.Config) (*project, error) {
	p := &project{Config: settings, modules: newModules(settings)}
	p.makeTool = func(spec workflow.ToolSpec) (api.Tool, error) { return p.tool(ctx, spec) }
	p.agent = p.newAgent()
	p.asker = &ask.Asker{Model: p.agent}
	var err error
	p.rulebook, err = workflow.NewRulebook(p.Vars, p.RuleSpecs(), func(spec rules.Spec) (api.Checker, error) { return p.checker(ctx, spec) })
	if err != nil {
		return nil, p.Locate(err)
	}
	if p.workspace, err = workspace.Open(p.Dir); err != nil {
		return nil, err
	}
	p.listed = p.tree()
	if err := p.checkLinkFolders(); err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

func (p *project) close() {
	p.modules.host.Close()
	_ = p.workspace.Close()
}

func (p *project) tree() *rules.Tree { return rules.NewTree(p.workspace.FS(), p.Links) }

// checkLinkFolders refuses a misspelt folder in [links], which would break every link to it.
func (p *project) checkLinkFolders() error {
	tree := p.tree()
	check := func(folder string, key ...any) error {
		if folder == "" || tree.Exists(folder) {
			return nil
		}
		wrong := &workflow.KeyError{Key: workflow.Key{"links"}}
		for _, part := range key {
			wrong.Key = wrong.Key.With(part)
		}
		hint := "write a path relative to the workspace"
		if near, ok := tree.Nearest(folder); ok {
			hint = fmt.Sprintf("did you mean %q?", near)
		}
		wrong.Err = fmt.Errorf("there is no folder %q; %s", folder, hint)
		return p.Locate(wrong)
	}
	for prefix, folder := range p.Links.Routes {
		if err := check(folder, "routes", prefix); err != nil {
			return err
		}
	}
	for i, folder := range p.Links.Assets {
		if err := check(folder, "assets", i); err != nil {
			return err
		}
	}
	return check(p.Links.Root, "root")
}

func newPrinter(out io.Writer, tree *rules.Tree) *terminal.Printer {
	return terminal.NewPrinter(out, func(path string) (string, error) { return workflow.ReadText(tree, path) })
}
