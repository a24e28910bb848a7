package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/crypto/ssh"
	"golang.org/x/term"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/modules"
)

func (a *app) modSign(ctx context.Context, m *modules.Manager, args []string) error {
	return m.Sign(ctx, args[0], func() (ssh.Signer, error) {
		signer, err := readSigner(a.path(a.privateKey), a.stderr)
		if err != nil {
			return nil, fmt.Errorf("--key %s: %w", a.privateKey, err)
		}
		return signer, nil
	})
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

func modPush(ctx context.Context, m *modules.Manager, args []string) error {
	return m.Push(ctx, args[0], args[1])
}
