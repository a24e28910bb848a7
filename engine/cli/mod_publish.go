package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/crypto/ssh"
	"golang.org/x/term"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/modules"
)

func (a *app) modSignCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sign FILE --key PRIVATE_KEY",
		Short: "Sign a module or a pack with an SSH key",
		Long: "Write FILE.sig, as `ssh-keygen -Y sign -n sluice` does. A pack's signature covers its files too. " +
			"`mod push` and `mod save` carry it, and `mod add --key` checks it.",
		Example: "  sluice mod sign house/house.wasm --key ~/.ssh/id_ed25519",
		Args:    cobra.ExactArgs(1),
	}
	key := cmd.Flags().String("key", "", "the `FILE` of an SSH private key")
	_ = cmd.MarkFlagRequired("key") // It fails only if the flag is missing.
	cmd.RunE = a.withManager(func(ctx context.Context, m *modules.Manager, args []string) error {
		return m.Sign(ctx, args[0], func() (ssh.Signer, error) {
			signer, err := readSigner(a.path(*key), a.stderr)
			if err != nil {
				return nil, fmt.Errorf("--key %s: %w", *key, err)
			}
			return signer, nil
		})
	})
	return cmd
}

// readSigner asks on the terminal for a key's passphrase.
func readSigner(name string, prompt io.Writer) (ssh.Signer, error) {
	text, err := config.ReadText(name)
	if err != nil {
		return nil, err
	}
	const hint = "sign with `ssh-keygen -Y sign -n sluice -f KEY FILE`"
	signer, err := ssh.ParsePrivateKey([]byte(text))
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); !locked && err != nil {
		return nil, errors.New("it is not an SSH private key that Sluice can read; name the file without .pub, or " + hint)
	} else if !locked {
		return signer, nil
	}
	input := int(os.Stdin.Fd())
	if !term.IsTerminal(input) {
		return nil, errors.New("it has a passphrase; run this on a terminal, or " + hint)
	}
	fmt.Fprint(prompt, "Passphrase: ")
	passphrase, err := term.ReadPassword(input)
	fmt.Fprintln(prompt)
	if err != nil {
		return nil, err
	}
	return ssh.ParsePrivateKeyWithPassphrase([]byte(text), passphrase)
}

func (a *app) modPushCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "push FILE oci://REGISTRY/NAME:TAG",
		Short: "Publish a module or a pack to an OCI registry",
		Long: "Publish a module or a pack, with FILE.sig if that is there, to an OCI registry. " +
			"It uses the credentials of `docker login` if it needs any.",
		Example: "  sluice mod push house/house.wasm oci://registry.example/team/house:1.0\n" +
			"  sluice mod push style.toml oci://registry.example/team/style:1",
		Args: cobra.ExactArgs(2),
		RunE: a.withManager(func(ctx context.Context, m *modules.Manager, args []string) error {
			return m.Push(ctx, args[0], args[1])
		}),
	}
}
