package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/content/memory"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/errcode"
)

// The media types of the CNCF's wasm layout, and the layer type that Kubewarden uses.
const (
	configType     = "application/vnd.wasm.config.v0+json"
	layerType      = "application/wasm"
	olderLayerType = "application/vnd.wasm.content.layer.v1+wasm"
)

func openRepository(ctx context.Context, source string) (*remote.Repository, error) {
	scheme, reference, _ := strings.Cut(source, "://")
	repo, err := remote.NewRepository(reference)
	if err != nil || !strings.EqualFold(scheme, "oci") {
		return nil, fmt.Errorf("%s is not a reference such as oci://registry.example/team/name:1.0, in lower case", source)
	}
	repo.Reference.Reference = cmp.Or(repo.Reference.Reference, "latest")
	logins, err := credentials.NewStoreFromDocker(credentials.StoreOptions{})
	if err != nil {
		return nil, fmt.Errorf("cannot read Docker's credentials: %w", err)
	}
	client := newClient()
	repo.Client = &auth.Client{Client: client, Cache: auth.NewCache(), Credential: credentials.Credential(logins)}
	// As with Docker, a registry on this machine may do without TLS.
	if address := (&url.URL{Scheme: "https", Host: repo.Reference.Host(), Path: "/v2/"}); isLoopback(address.Hostname()) {
		probe, err := http.NewRequestWithContext(ctx, http.MethodHead, address.String(), nil)
		if err != nil {
			return nil, err
		}
		response, err := client.Do(probe)
		repo.PlainHTTP = errors.Is(err, http.ErrSchemeMismatch)
		if err == nil {
			_ = response.Body.Close()
		}
	}
	return repo, nil
}

func (s Store) pull(ctx context.Context, pin Pin) ([]byte, error) {
	repo, err := openRepository(ctx, pin.Source)
	if err != nil {
		return nil, err
	}
	var layer ocispec.Descriptor
	if pin.SHA256 != "" { // The pinned bytes may still be there, though the tag has moved.
		layer, err = repo.Blobs().Resolve(ctx, "sha256:"+pin.SHA256)
	}
	if pin.SHA256 == "" || errors.Is(err, errdef.ErrNotFound) {
		layer, err = findLayer(ctx, repo)
	}
	if err != nil {
		return nil, explain(repo, err)
	}
	body, err := repo.Blobs().Fetch(ctx, layer)
	if err != nil {
		return nil, explain(repo, err)
	}
	defer body.Close()
	wasm, err := s.readAll(body, layer.Size)
	if err != nil {
		return nil, explain(repo, err)
	}
	return wasm, Pin{SHA256: strings.TrimPrefix(string(layer.Digest), "sha256:")}.verify("the registry's layer", wasm)
}

func findLayer(ctx context.Context, repo *remote.Repository) (ocispec.Descriptor, error) {
	var manifest ocispec.Manifest
	_, data, err := oras.FetchBytes(ctx, repo, repo.Reference.Reference, oras.DefaultFetchBytesOptions)
	if err == nil {
		err = json.Unmarshal(data, &manifest)
	}
	if err != nil {
		return ocispec.Descriptor{}, err
	}
	layers := slices.DeleteFunc(manifest.Layers, func(l ocispec.Descriptor) bool { return l.MediaType != layerType && l.MediaType != olderLayerType })
	if len(layers) != 1 {
		return ocispec.Descriptor{}, fmt.Errorf("it has %d layers of type %s, and a module has one; publish it with `sluice mod push`", len(layers), layerType)
	}
	return layers[0], nil
}

// Push publishes a module, and returns the digest of its manifest.
func Push(ctx context.Context, target, name string, wasm []byte) (string, error) {
	repo, err := openRepository(ctx, target)
	if err != nil {
		return "", err
	}
	layer := content.NewDescriptorFromBytes(layerType, wasm)
	layer.Annotations = map[string]string{ocispec.AnnotationTitle: name + ".wasm"}
	settings := fmt.Appendf(nil, `{"architecture":"wasm","os":"wasip1","layerDigests":[%q]}`, layer.Digest)
	local := memory.New()
	config, err := oras.PushBytes(ctx, local, configType, settings)
	if err != nil {
		return "", err
	}
	if _, err := oras.PushBytes(ctx, local, layerType, wasm); err != nil {
		return "", err
	}
	manifest, err := oras.PackManifest(ctx, local, oras.PackManifestVersion1_1, "", oras.PackManifestOptions{ConfigDescriptor: &config, Layers: []ocispec.Descriptor{layer}})
	if err == nil {
		err = local.Tag(ctx, manifest, repo.Reference.Reference)
	}
	if err == nil {
		_, err = oras.Copy(ctx, local, repo.Reference.Reference, repo, "", oras.DefaultCopyOptions)
	}
	if err != nil {
		return "", explain(repo, err)
	}
	return string(manifest.Digest), nil
}

func explain(repo *remote.Repository, err error) error {
	refusal, refused := errors.AsType[*errcode.ErrorResponse](err)
	switch {
	case errors.Is(err, auth.ErrBasicCredentialNotFound), refused && (refusal.StatusCode == http.StatusUnauthorized || refusal.StatusCode == http.StatusForbidden):
		return fmt.Errorf("%s refused access to %s; log in with `docker login %[1]s`", repo.Reference.Registry, repo.Reference.Repository)
	case errors.Is(err, errdef.ErrNotFound):
		return fmt.Errorf("the registry has no %s; check the name and tag", repo.Reference)
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("cannot reach %s: %w", repo.Reference.Registry, failed.Err)
	}
	return fmt.Errorf("%s: %w", repo.Reference, err)
}
