package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"sluice.example/sluice/engine/internal/lsp"
)

func newLSPCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lsp",
		Short: "Show findings in an editor as you type",
		Long:  "Be a language server on standard input and output. It runs expression and wasm rules, and never a model or a command.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			err := lsp.Serve(cmd.Context(), standardStreams{os.Stdin, cmd.OutOrStdout()}, g.options(), version())
			if errors.Is(err, lsp.ErrNoShutdown) {
				fmt.Fprintln(cmd.ErrOrStderr(), "sluice:", err)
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
