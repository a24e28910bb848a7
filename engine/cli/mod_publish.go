package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/crypto/ssh"
	"golang.org/x/term"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/store"
	"sluice.example/sluice/engine/internal/terminal"
	"sluice.example/sluice/rules"
)

func newModSignCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "sign FILE --key PRIVATE_KEY",
		Short:   "Sign a module or a pack with an SSH key",
		Long:    "Write FILE.sig, as `ssh-keygen -Y sign -n sluice` does. That of a pack covers its files too. `mod push` and `mod save` carry it, and `mod add --key` checks it.",
		Example: "  sluice mod sign house/house.wasm --key ~/.ssh/id_ed25519",
		Args:    cobra.ExactArgs(1),
	}
	key := cmd.Flags().String("key", "", "the `FILE` of an SSH private key")
	_ = cmd.MarkFlagRequired("key") // It fails only if the flag is missing.
	cmd.RunE = g.withModules(func(cmd *cobra.Command, m moduleSet, args []string) error {
		file := cmp.Or(g.packFileOf(args[0]), args[0])
		data, err := m.fetch(cmd.Context(), g.path(file))
		if err != nil {
			return err
		}
		signer, err := readSigner(g.path(*key), cmd.ErrOrStderr())
		if err != nil {
			return fmt.Errorf("--key %s: %w", *key, err)
		}
		signature, err := store.Sign(data, signer)
		if err == nil {
			err = store.WriteFile(g.path(file)+store.SignatureSuffix, signature)
		}
		if err != nil {
			return incomplete{err}
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s%s, signed by %s\n", terminal.Line(file), store.SignatureSuffix, ssh.FingerprintSHA256(signer.PublicKey()))
		return nil
	})
	return cmd
}

// readSigner asks on the terminal for a key's passphrase.
func readSigner(name string, prompt io.Writer) (ssh.Signer, error) {
	text, err := readText(name)
	if err != nil {
		return nil, err
	}
	const cure = "sign with `ssh-keygen -Y sign -n sluice -f KEY FILE`"
	signer, err := ssh.ParsePrivateKey([]byte(text))
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); !locked && err != nil {
		return nil, errors.New("it is not an SSH private key that Sluice can read; name the file without .pub, or " + cure)
	} else if !locked {
		return signer, nil
	}
	input := int(os.Stdin.Fd())
	if !term.IsTerminal(input) {
		return nil, errors.New("it has a passphrase; run this on a terminal, or " + cure)
	}
	fmt.Fprint(prompt, "Passphrase: ")
	passphrase, err := term.ReadPassword(input)
	fmt.Fprintln(prompt)
	if err != nil {
		return nil, err
	}
	return ssh.ParsePrivateKeyWithPassphrase([]byte(text), passphrase)
}

func newModPushCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:     "push FILE oci://REGISTRY/NAME:TAG",
		Short:   "Publish a module or a pack to an OCI registry",
		Long:    "Publish a module or a pack, with FILE.sig if that is there, to an OCI registry. It uses the credentials of `docker login` if it needs any.",
		Example: "  sluice mod push house/house.wasm oci://registry.example/team/house:1.0\n  sluice mod push style.toml oci://registry.example/team/style:1",
		Args:    cobra.ExactArgs(2),
		RunE: g.withModules(func(cmd *cobra.Command, m moduleSet, args []string) error {
			ctx := cmd.Context()
			data, err := m.bytesOf(ctx, g, args[0])
			if err != nil {
				return err
			}
			kind, name, err := m.identify(ctx, args[0], data)
			if err != nil {
				return err
			}
			signature, err := m.signatureOf(ctx, g, args[0], data)
			if err != nil {
				return err
			}
			manifest, err := store.Push(ctx, args[1], name, data, signature)
			if err != nil {
				return incomplete{err}
			}
			key := "`; it is not signed"
			if signature != "" {
				key = " --key YOUR_PUBLIC_KEY`"
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Pushed %s\n  %-8s sha256:%s\n  manifest %s\nOthers get it with `sluice mod add %[1]s%[5]s\n", args[1], kind, store.Digest(data), manifest, key)
			return nil
		}),
	}
}

// identify makes sure that others could use a module or a pack, and returns which it is and its name.
func (m moduleSet) identify(ctx context.Context, shown string, data []byte) (kind, name string, err error) {
	if isPackFile(shown, data) {
		pack, err := m.vetPack(ctx, shown, data)
		return "pack", pack.Name, err
	} else if rules.IsScript(filepath.Base(shown)) {
		return "", "", fmt.Errorf("%s is a script, which is shared in a pack; `sluice mod new NAME --lang js` starts one", shown)
	}
	module, err := m.vet(ctx, shown, data)
	if err != nil {
		return "", "", err
	}
	return "module", aliasFor(module.Name), nil
}

// signatureOf returns the signature of what an argument names, or "". It refuses one that is for other bytes.
func (m moduleSet) signatureOf(ctx context.Context, g *globals, arg string, data []byte) (signature string, err error) {
	source := m.sourceOf(g, arg)
	if lock, _ := m.Lock(); lock[arg].Signature != "" || source == "" {
		return lock[arg].Signature, nil
	}
	signature, err = m.Store.FetchSignature(ctx, source)
	if err != nil || signature == "" {
		return "", err
	}
	if _, err := store.SignerOf(data, signature); err != nil {
		if config.IsBundle(data) {
			err = fmt.Errorf("%w (a pack's signature covers its files too, as `sluice mod build` joins them)", err)
		}
		return "", fmt.Errorf("%s is refused: %w; sign it again with `sluice mod sign`, or remove %s%s", arg, err, arg, store.SignatureSuffix)
	}
	return signature, nil
}
