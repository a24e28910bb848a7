package cli

import (
	"context"
	"time"
)

// restore finds the workspace as fix does.
func (a *app) restore(ctx context.Context, args []string) error {
	file := append(args, ".")[0]
	if file == "-" { // It is a file, and not standard input.
		file = "./-"
	}
	return a.withPaths(func(_ context.Context, in *input) error {
		if len(args) == 0 {
			return a.listVersions(in)
		}
		v, err := in.Restore(in.paths[0], append(args, "")[1])
		if err == nil {
			a.stdout.Linef("Restored %s to %.12s", v.Path, v.SHA256)
		}
		return err
	})(ctx, []string{file})
}

func (a *app) listVersions(in *input) error {
	versions, err := in.Versions()
	for _, v := range versions {
		whose := "yours"
		if v.Drafted {
			whose = "a model's draft"
		}
		a.stdout.Linef("%s  %.12s  replaced %s  (%s)", v.Path, v.SHA256, v.Replaced.Local().Format(time.DateTime), whose)
	}
	return err
}
