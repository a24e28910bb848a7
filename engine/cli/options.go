package cli

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/backend"
	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/engine/project"
)

// withPermissions gives a command the flags that grant what a project cannot grant itself.
func (a *app) withPermissions(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&a.options.AllowRemote, "allow-remote", false,
		"let text leave this machine, for a cloud model or a host that the project names")
	cmd.Flags().BoolVar(&a.options.AllowCommands, "allow-commands", false, "let the project's rules and tools run programs, with no sandbox")
	return cmd
}

// settleOptions adds what the environment grants to what the flags have set.
func (a *app) settleOptions() {
	o := &a.options
	o.Host, o.Token = os.Getenv("OLLAMA_HOST"), strings.TrimSpace(os.Getenv(backend.TokenVariable))
	o.CacheDir = userPath("XDG_CACHE_HOME", os.UserCacheDir, "sluice")
	o.UserFile = userPath("XDG_CONFIG_HOME", userConfigDir, "sluice/config.toml")
	o.Progress = terminal.NewProgress(os.Stderr)
	if info, err := os.Stdin.Stat(); err == nil && info.Mode()&os.ModeCharDevice == 0 { // It is a pipe or a file.
		o.Stdin = os.Stdin
	}
	if a.verbose {
		o.GuestLog = a.showGuestLog
	}
	a.useConfig(nil, []string{o.File})
}

// useConfig takes a command's argument, if it has one, for the project's configuration or for the folder of that.
func (a *app) useConfig(_ *cobra.Command, args []string) {
	if arg := cmp.Or(args...); arg != "" && folderOf(a.path(arg)) == a.path(arg) {
		a.options.File = filepath.Join(a.path(arg), config.FileName)
	} else if arg != "" {
		a.options.File = a.path(arg)
	}
}

// showGuestLog writes once, so that the lines of guests that run at the same time do not mix.
func (a *app) showGuestLog(module, text string) {
	var out []byte
	for line := range strings.Lines(text) {
		out = append(out, terminal.Line(module+": "+strings.TrimRight(line, "\r\n"))+"\n"...)
	}
	a.stderr.Document(out)
}

func userConfigDir() (string, error) {
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".config"), err
}

// userPath returns a path under the folder of an XDG variable, on every system, or "" if the user has no home.
func userPath(variable string, fallback func() (string, error), name string) string {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) { // A relative path would let the project supply the folder's files.
		return filepath.Join(dir, name)
	} else if dir, err := fallback(); err == nil && filepath.IsAbs(dir) {
		return filepath.Join(dir, name)
	}
	return ""
}

// withProject gives a command the project around the working folder.
func (a *app) withProject(run func(context.Context, *project.Project, []string) error) runner {
	return func(cmd *cobra.Command, args []string) error {
		p, err := project.Open(cmd.Context(), a.dir, a.options)
		if err != nil {
			return err
		}
		defer p.Close()
		return run(cmd.Context(), p, args)
	}
}
