package store

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"
)

// SignatureSuffix is added to the name of a file, or to an https address, to name its signature.
const SignatureSuffix = ".sig"

const namespace = "sluice"

// ErrSignature matches the refusal of bytes that a pin's key did not sign.
var ErrSignature = errors.New("it is not signed by the trusted key")

// Sign returns a signature file, as `ssh-keygen -Y sign -n sluice` writes one.
func Sign(data []byte, signer ssh.Signer) ([]byte, error) {
	signature, err := sshsig.Sign(bytes.NewReader(data), signer, sshsig.HashSHA512, namespace)
	if err != nil {
		return nil, err
	}
	return sshsig.Armor(signature), nil
}

// ParseKeys returns the public keys in the text of a .pub file or a list of such, as a pin holds them.
func ParseKeys(text string) (keys []string, _ error) {
	for line := range strings.Lines(text) {
		if key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(line)); err == nil {
			keys = append(keys, keyText(key))
		}
	}
	if keys == nil {
		return nil, errors.New("it is not an SSH public key; name the signer's .pub file")
	}
	return keys, nil
}

func keyText(key ssh.PublicKey) string {
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key)))
}

// Fingerprint returns a key's fingerprint as `ssh-keygen -l` shows it, or "" if the text is no key.
func Fingerprint(text string) string {
	key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(text))
	if err != nil {
		return ""
	}
	return ssh.FingerprintSHA256(key)
}

// SignerOf returns the key that made a signature, once the signature fits the bytes. It does not say that the key can be trusted.
func SignerOf(data []byte, signature string) (key string, err error) {
	blob, undecoded := base64.StdEncoding.DecodeString(signature)
	parsed, err := sshsig.ParseSignature(blob)
	switch {
	case undecoded != nil, err != nil:
		return "", errors.New("its signature is damaged")
	case parsed.Namespace != namespace:
		return "", fmt.Errorf("its signature is for the namespace %.40q, not %q", parsed.Namespace, namespace)
	case sshsig.Verify(bytes.NewReader(data), parsed, parsed.PublicKey, parsed.HashAlgorithm, namespace) != nil:
		return "", errors.New("it has changed since it was signed")
	}
	return keyText(parsed.PublicKey), nil
}

// VerifySignature returns an error that matches [ErrSignature] if the pin has a key which did not sign these bytes.
func (p Pin) VerifySignature(data []byte) error {
	if p.Key == "" {
		return nil
	}
	trusted, _ := ParseKeys(p.Key) // A damaged key matches no signer.
	signer, err := SignerOf(data, p.Signature)
	switch {
	case p.Signature == "":
		err = errors.New("it has no signature")
	case err == nil && !slices.Contains(trusted, signer):
		err = fmt.Errorf("its signer is %s", Fingerprint(signer))
	case err == nil:
		return nil
	}
	return fmt.Errorf("%w %s: %w", ErrSignature, Fingerprint(p.Key), err)
}

// FetchSignature returns the signature that stands beside a source, as a pin holds it, or "" if there is none.
func (s Store) FetchSignature(ctx context.Context, source string) (string, error) {
	if strings.HasPrefix(strings.ToLower(source), "oci://") {
		return pullSignature(ctx, source)
	}
	address, query, hasQuery := strings.Cut(source, "?")
	if address += SignatureSuffix; hasQuery {
		address += "?" + query
	}
	file, err := s.Fetch(ctx, address)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, errNotFound) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	signature, err := sshsig.Unarmor(file)
	if err != nil {
		return "", fmt.Errorf("%s is not an SSH signature; make it again with `sluice mod sign`", address)
	}
	return base64.StdEncoding.EncodeToString(signature.Marshal()), nil
}
