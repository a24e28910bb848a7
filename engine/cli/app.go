package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/backend"
	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/engine/project"
)

// An app is one use of the command. A handler need not check its writes, since a failed one makes the command incomplete.
type app struct {
	flagValues
	stdout, stderr *terminal.Printer
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// settle completes the parsed flags, and adds what the environment grants.
func (a *app) settle(cmd *cobra.Command, _ []string) error {
	if info, err := os.Stat(a.dir); err != nil || !info.IsDir() {
		return fmt.Errorf("-C %s: there is no such folder", a.dir)
	}
	dir, err := filepath.Abs(a.dir)
	if err == nil {
		a.dir, err = filepath.EvalSymlinks(dir)
	}
	if flag := cmd.Flag("format"); flag != nil {
		a.format = flag.Value.String()
	}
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
	a.useConfig(o.File)
	return err
}

// path resolves an argument against -C.
func (a *app) path(arg string) string {
	if filepath.IsAbs(arg) {
		return filepath.Clean(arg)
	}
	return filepath.Join(a.dir, arg)
}

// useConfig names the project's configuration by its file or its folder. An empty argument changes nothing.
func (a *app) useConfig(arg string) {
	if arg == "" {
		return
	}
	a.options.File = a.path(arg)
	if folderOf(a.options.File) == a.options.File {
		a.options.File = filepath.Join(a.options.File, config.FileName)
	}
}

// configArgument lets a command's one argument stand for --config.
func (a *app) configArgument(_ *cobra.Command, args []string) { a.useConfig(cmp.Or(args...)) }

// showGuestLog writes once, so that the lines of guests that run at the same time do not mix.
func (a *app) showGuestLog(module, text string) {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(terminal.Line(module+": "+strings.TrimRight(line, "\r\n")) + "\n")
	}
	fmt.Fprint(a.stderr, out.String())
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
func (a *app) withProject(run func(context.Context, *project.Project, []string) error) handler {
	return func(ctx context.Context, args []string) error {
		p, err := project.Open(ctx, a.dir, a.options)
		if err != nil {
			return err
		}
		defer p.Close()
		return run(ctx, p, args)
	}
}
