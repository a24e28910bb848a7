package cli

import (
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/lsp"
)

func (a *app) lspCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lsp",
		Short: "Show findings in an editor as you type",
		Long:  "Be a language server on standard input and output. It runs expression and wasm rules, and never a model or a command.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			err := lsp.Serve(cmd.Context(), standardStreams{os.Stdin, os.Stdout}, a.options, version())
			if errors.Is(err, lsp.ErrNoShutdown) {
				a.stderr.Notef("%v", err)
				return exitFailed
			}
			return err
		},
	}
	cmd.Flags().Bool("stdio", true, "accepted for clients that pass it")
	cmd.Flags().Int("clientProcessId", 0, "accepted for clients that pass it; the server ends when its input does")
	return cmd
}

type standardStreams struct {
	io.ReadCloser
	io.Writer
}
