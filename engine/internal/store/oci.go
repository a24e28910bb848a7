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
	"time"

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

// A pack is an artifact with one layer. A signature is an annotation of the layer that it signs.
const (
	packType            = "application/vnd.sluice.pack.v1+toml"
	signatureAnnotation = "example.sluice.signature"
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
	login := func(ctx context.Context, host string) (auth.Credential, error) {
		// What is public needs no login, so a credential helper that fails stops nothing yet.
		credential, _ := credentials.Credential(logins)(ctx, host)
		return credential, nil
	}
	repo.Client = &auth.Client{Client: client, Cache: auth.NewCache(), Credential: login}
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
	wasm, err := s.readBody(body, layer.Size, repo.Reference.String())
	if err != nil {
		return nil, err
	}
	return wasm, Pin{SHA256: strings.TrimPrefix(string(layer.Digest), "sha256:")}.verify("the registry's layer", wasm)
}

func pullSignature(ctx context.Context, source string) (string, error) {
	repo, err := openRepository(ctx, source)
	if err != nil {
		return "", err
	}
	layer, err := findLayer(ctx, repo)
	if err != nil {
		return "", explain(repo, err)
	}
	return layer.Annotations[signatureAnnotation], nil
}

// A manifest is an image's, or an index of such.
type manifest struct {
	Layers    []ocispec.Descriptor `json:"layers"`
	Manifests []ocispec.Descriptor `json:"manifests"`
}

func fetchManifest(ctx context.Context, repo *remote.Repository, reference string) (m manifest, err error) {
	_, data, err := oras.FetchBytes(ctx, repo, reference, oras.DefaultFetchBytesOptions)
	if err == nil {
		err = json.Unmarshal(data, &m)
	}
	return m, err
}

func findLayer(ctx context.Context, repo *remote.Repository) (none ocispec.Descriptor, _ error) {
	m, err := fetchManifest(ctx, repo, repo.Reference.Reference)
	if err == nil && len(m.Manifests) > 0 {
		isNative := func(d ocispec.Descriptor) bool { return d.Platform != nil && d.Platform.Architecture != "wasm" }
		wasm := slices.DeleteFunc(m.Manifests, isNative)
		if len(wasm) != 1 {
			return none, fmt.Errorf("it is an index with %d manifests for wasm, and a module has one; name one by its digest", len(wasm))
		}
		m, err = fetchManifest(ctx, repo, string(wasm[0].Digest))
	}
	if err != nil {
		return none, err
	}
	layers := slices.DeleteFunc(m.Layers, func(l ocispec.Descriptor) bool {
		return !slices.Contains([]string{layerType, olderLayerType, packType}, l.MediaType)
	})
	if len(layers) != 1 {
		return none, fmt.Errorf("it has %d layers of type %s, and a module has one; publish it with `sluice mod push`", len(layers), layerType)
	}
	return layers[0], nil
}

// Push publishes a module or a pack, and returns the digest of its manifest. The signature is as a [Pin] holds it, and may be empty.
func Push(ctx context.Context, target, name string, data []byte, signature string) (string, error) {
	repo, err := openRepository(ctx, target)
	if err != nil {
		return "", err
	}
	local, artifactType, options := memory.New(), packType, oras.PackManifestOptions{}
	layer, title := content.NewDescriptorFromBytes(packType, data), name+".toml"
	if IsModule(data) {
		settings := fmt.Appendf(nil, `{"created":%q,"architecture":"wasm","os":"wasip1","layerDigests":[%q]}`,
			time.Now().UTC().Format(time.RFC3339), layer.Digest)
		config, err := oras.PushBytes(ctx, local, configType, settings)
		if err != nil {
			return "", err
		}
		layer.MediaType, title, artifactType, options.ConfigDescriptor = layerType, name+".wasm", "", &config
	}
	layer.Annotations = map[string]string{ocispec.AnnotationTitle: title}
	if signature != "" {
		layer.Annotations[signatureAnnotation] = signature
	}
	if _, err := oras.PushBytes(ctx, local, layer.MediaType, data); err != nil {
		return "", err
	}
	options.Layers = []ocispec.Descriptor{layer}
	manifest, err := oras.PackManifest(ctx, local, oras.PackManifestVersion1_1, artifactType, options)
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
	refusal, reason := new(errcode.ErrorResponse), ""
	if errors.As(err, &refusal) && len(refusal.Errors) > 0 {
		reason = fmt.Sprintf(" (%.300s)", refusal.Errors.Error())
	}
	switch status := refusal.StatusCode; {
	case status == http.StatusTooManyRequests:
		return fmt.Errorf("%s is too busy%s; try again later", repo.Reference.Registry, reason)
	case errors.Is(err, auth.ErrBasicCredentialNotFound), status == http.StatusUnauthorized, status == http.StatusForbidden:
		return fmt.Errorf("%s refused access to %s%s; if it needs a login, log in with `docker login %[1]s`",
			repo.Reference.Registry, repo.Reference.Repository, reason)
	case errors.Is(err, errdef.ErrNotFound):
		return fmt.Errorf("the registry has no %s; check the name and tag", repo.Reference)
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("cannot reach %s: %w", repo.Reference.Registry, failed.Err)
	}
	return fmt.Errorf("%s: %w", repo.Reference, err)
}
