package modules

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"golang.org/x/crypto/ssh"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/failure"
	"sluice.example/sluice/engine/internal/store"
	"sluice.example/sluice/rules"
)

// packSuffix ends the name of a file that holds a pack with all of its files.
const packSuffix = ".pack"

// BuildPack writes a pack with its files to output, or else to NAME.pack beside it. It returns that path and those bytes.
func (m *Manager) BuildPack(ctx context.Context, file, output string) (path string, data []byte, pack config.Pack, err error) {
	path = cmp.Or(output, strings.TrimSuffix(file, filepath.Ext(file))+packSuffix)
	data, err = m.fetch(ctx, m.path(file))
	if err == nil {
		pack, err = m.checkPack(ctx, file, data)
	}
	if err == nil {
		err = writeFile(m.path(path), data)
	}
	return path, data, pack, err
}

// checkPack makes sure that others could use a pack, and that each of its scripts loads.
func (m *Manager) checkPack(ctx context.Context, shown string, data []byte) (config.Pack, error) {
	pack, err := config.ParsePack(shown, data)
	for _, name := range pack.Scripts() {
		if _, err := m.loadScript(ctx, name, pack.Files[name], 0); err != nil {
			return pack, failure.Incomplete(fmt.Errorf("%s cannot be used: %w", shown, err))
		}
	}
	return pack, err
}

// Sign writes a signature beside the file that an argument names. It asks for the key only once it has read the file.
func (m *Manager) Sign(ctx context.Context, arg string, key func() (ssh.Signer, error)) error {
	file := cmp.Or(m.PackFile(arg), arg)
	data, err := m.fetch(ctx, m.path(file))
	if err != nil {
		return err
	}
	signer, err := key()
	if err != nil {
		return err
	}
	signature, err := store.Sign(data, signer)
	if err == nil {
		err = store.WriteFile(m.path(file)+store.SignatureSuffix, signature)
	}
	if err != nil {
		return failure.Incomplete(err)
	}
	m.Say(fmt.Sprintf("Wrote %s%s, signed by %s", file, store.SignatureSuffix, ssh.FingerprintSHA256(signer.PublicKey())))
	return nil
}

// Push publishes the module or pack that an argument names to a registry, with its signature if it has one.
func (m *Manager) Push(ctx context.Context, arg, target string) error {
	data, err := m.Bytes(ctx, arg)
	if err != nil {
		return err
	}
	kind, name, err := m.identify(ctx, arg, data)
	if err != nil {
		return err
	}
	signature, err := m.signatureOf(ctx, arg, data)
	if err != nil {
		return err
	}
	manifest, err := store.Push(ctx, target, name, data, signature)
	if err != nil {
		return failure.Incomplete(err)
	}
	m.Say("Pushed " + target)
	m.Say(fmt.Sprintf("  %-8s sha256:%s", kind, rules.Digest(data)))
	m.Say("  manifest " + manifest)
	if signature == "" {
		m.Say("Others get it with `sluice mod add " + target + "`; it is not signed")
	} else {
		m.Say("Others get it with `sluice mod add " + target + " --key YOUR_PUBLIC_KEY`")
	}
	return nil
}

// identify makes sure that others could use a module or a pack, and returns which it is and its name.
func (m *Manager) identify(ctx context.Context, shown string, data []byte) (kind, name string, err error) {
	if IsPack(shown, data) {
		pack, err := m.checkPack(ctx, shown, data)
		return "pack", pack.Name, err
	} else if isScript(shown) {
		return "", "", fmt.Errorf("%s is a script, which is shared in a pack; `sluice mod new NAME --lang js` starts one", shown)
	}
	module, err := m.Describe(ctx, shown, data)
	if err != nil {
		return "", "", err
	}
	return "module", SafeName(module.Name), nil
}

// signatureOf returns the signature of what an argument names, or "". It refuses one that is for other bytes.
func (m *Manager) signatureOf(ctx context.Context, arg string, data []byte) (string, error) {
	source := m.sourceOf(arg)
	if lock, _ := m.lock(); lock[arg].Signature != "" || source == "" {
		return lock[arg].Signature, nil
	}
	signature, err := m.store.FetchSignature(ctx, source)
	if err != nil || signature == "" {
		return "", err
	}
	if _, err := store.SignerOf(data, signature); err != nil {
		if config.IsBundle(data) {
			err = fmt.Errorf("%w (a pack's signature covers its files too, as `sluice mod build` joins them)", err)
		}
		return "", fmt.Errorf("%s is refused: %w; sign it again with `sluice mod sign`, or remove %s", arg, err, arg+store.SignatureSuffix)
	}
	return signature, nil
}
