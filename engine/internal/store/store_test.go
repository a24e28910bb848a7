package store

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"sluice.example/sluice/rules"
)

func newStore(t *testing.T) Store {
	return Store{Dir: filepath.Join(t.TempDir(), "cache"), MaxSize: 100}
}

func isEmpty(s Store) bool {
	entries, _ := os.ReadDir(filepath.Dir(s.Dir))
	return len(entries) == 0
}

func TestABadDownloadLeavesNothing(t *testing.T) {
	for cause, serve := range map[string]http.HandlerFunc{
		"broke off": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "6")
			fmt.Fprint(w, "mod")
		},
		"but the pin is": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "another") },
		"404":            http.NotFound,
		"size limit": func(w http.ResponseWriter, _ *http.Request) {
			for err := error(nil); err == nil; {
				_, err = w.Write(make([]byte, 1<<16))
			}
		},
	} {
		server, s := httptest.NewServer(serve), newStore(t)
		_, err := s.Sync(t.Context(), Pin{Source: server.URL, SHA256: rules.Digest([]byte("module"))})
		if err == nil || !strings.Contains(err.Error(), cause) || !isEmpty(s) {
			t.Errorf("got %v, want %q and an empty cache", err, cause)
		}
		server.Close()
	}
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestPlainHTTPStaysOnThisMachine(t *testing.T) {
	sent := errors.New("sent")
	transport := encrypted{roundTripFunc(func(*http.Request) (*http.Response, error) { return nil, sent })}
	for address, allowed := range map[string]bool{
		"http://modules.invalid/": false, "http://localhost.invalid/": false, "https://modules.invalid/": true, "http://[::1]:5/": true,
	} {
		_, err := transport.RoundTrip(httptest.NewRequest(http.MethodGet, address, nil)) //nolint:bodyclose // There is no response.
		if errors.Is(err, sent) != allowed {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func archiveOf(index string, headers ...tar.Header) *bytes.Buffer {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	archive := tar.NewWriter(zipped)
	_ = archive.WriteHeader(&tar.Header{Name: "index.json", Size: int64(len(index))})
	_, _ = archive.Write([]byte(index))
	for _, header := range headers {
		_ = archive.WriteHeader(&header)
		_, _ = archive.Write([]byte(strings.Repeat("m", int(header.Size))))
	}
	_ = errors.Join(archive.Close(), zipped.Close())
	return &out
}

func TestAnArchiveWritesOnlyItsOwnModules(t *testing.T) {
	digest := rules.Digest([]byte("m"))
	index := func(digest string) string {
		return `{"version":1,"modules":{"a":{"source":"oci://r/a","sha256":"` + digest + `"}}}`
	}
	member := "sha256/" + digest + ".wasm"
	for _, c := range []struct {
		cause   string
		archive *bytes.Buffer
	}{
		{"not a module of its index", archiveOf(index(digest), tar.Header{Name: "../evil", Size: 1})},
		{"not a module of its index", archiveOf(index(digest), tar.Header{Name: member, Typeflag: tar.TypeSymlink, Linkname: ".."})},
		{"but the pin is", archiveOf(index("../../evil"), tar.Header{Name: "sha256/../../evil.wasm", Size: 1})},
		{"but the pin is", archiveOf(index(digest), tar.Header{Name: member, Size: 2})},
		{"size limit", archiveOf(index(digest), tar.Header{Name: member, Size: 101})},
		{"cut short", archiveOf(index(digest))},
		{"upgrade Sluice", archiveOf(`{"version":3,"modules":[]}`)},
		{"not an archive", bytes.NewBufferString("text")},
	} {
		s := newStore(t)
		if _, err := s.Unarchive(c.archive); err == nil || !strings.Contains(err.Error(), c.cause) || !isEmpty(s) {
			t.Errorf("got %v, want %q and nothing written", err, c.cause)
		}
	}
}

func TestADownloadThatBreaksOffIsStartedAgain(t *testing.T) {
	asked := 0
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "4")
		asked++
		_, _ = w.Write([]byte("\x00asm")[:min(2*asked, 4)])
	}))
	defer server.Close()
	if data, err := newStore(t).Fetch(t.Context(), server.URL); string(data) != "\x00asm" || asked != 2 {
		t.Errorf("got %q, %v, after %d requests", data, err, asked)
	}
}

func TestARegistrysRefusalIsToldAndALongWaitIsNotCutShort(t *testing.T) {
	config := t.TempDir()
	t.Setenv("DOCKER_CONFIG", config)
	_ = os.WriteFile(config+"/config.json", []byte(`{"credsStore": "uninstalled"}`), 0o600)
	for status, want := range map[int]string{http.StatusForbidden: "the quota is used up", http.StatusTooManyRequests: "is too busy"} {
		asked := 0
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.URL.Path == "/token":
				_, _ = w.Write([]byte(`{"token": "anyone"}`))
			case r.Header.Get("Authorization") == "":
				w.Header().Set("WWW-Authenticate", `Bearer realm="http://`+r.Host+`/token"`)
				w.WriteHeader(http.StatusUnauthorized)
			default:
				asked++
				w.Header().Set("Retry-After", "3600")
				w.WriteHeader(status)
				_, _ = w.Write([]byte(`{"errors": [{"code": "DENIED", "message": "the quota is used up"}]}`))
			}
		}))
		_, err := newStore(t).Fetch(t.Context(), strings.Replace(server.URL, "http", "oci", 1)+"/team/house:1")
		if server.Close(); err == nil || !strings.Contains(err.Error(), want) || asked != 1 {
			t.Errorf("%d: got %v after %d requests", status, err, asked)
		}
	}
}

// What version 1 of each format wrote must open for ever.
func TestVersionOneOpens(t *testing.T) {
	want := Lock{"a": {Source: "oci://r/a", SHA256: "62c66a7a5dd70c3146618063c344e531e6d4b59e379808443ce962b3abd63c5a"}}
	lock, err := ParseLock("version = 1\n[modules]\n[modules.a]\nsource = \"oci://r/a\"\nsha256 = \"" + want["a"].SHA256 + "\"\n")
	if !maps.Equal(lock, want) {
		t.Errorf("the lock is %v, %v", lock, err)
	}
	s := newStore(t)
	lock, err = s.Unarchive(archiveOf(`{"version":1,"modules":{"a":{"source":"oci://r/a","sha256":"`+want["a"].SHA256+`"}}}`,
		tar.Header{Name: "sha256/" + want["a"].SHA256 + ".wasm", Size: 1}))
	if wasm, _ := s.Read(want["a"]); !maps.Equal(lock, want) || string(wasm) != "m" {
		t.Errorf("the bundle has %v, %q, %v", lock, wasm, err)
	}
}

func TestABusyRegistryIsAskedAgainAndAnIndexIsFollowed(t *testing.T) {
	const wasm = "\x00asm"
	manifest := fmt.Sprintf(`{"layers":[{"mediaType":"application/wasm","digest":"sha256:%s","size":4}]}`, rules.Digest([]byte(wasm)))
	bodies := map[string]string{
		"/v2/m/blobs/sha256:" + rules.Digest([]byte(wasm)):         wasm,
		"/v2/m/manifests/sha256:" + rules.Digest([]byte(manifest)): manifest,
		"/v2/m/manifests/1": fmt.Sprintf(`{"manifests":[{"platform":{"architecture":"unknown"}},`+
			`{"digest":"sha256:%s","platform":{"architecture":"wasm"}}]}`, rules.Digest([]byte(manifest))),
	}
	var busy atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/vnd.oci.image.manifest.v1+json")
		if !busy.Swap(true) {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		fmt.Fprint(w, bodies[r.URL.Path])
	}))
	defer server.Close()
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	if got, err := newStore(t).Fetch(t.Context(), strings.Replace(server.URL, "http", "oci", 1)+"/m:1"); string(got) != wasm {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestWriteFileReplacesOnlyARegularFile(t *testing.T) {
	t.Chdir(t.TempDir())
	listener, err := net.Listen("unix", "socket")
	if err = errors.Join(err, os.WriteFile("file", nil, 0o666), os.Symlink("file", "link")); err != nil {
		t.Skip(err)
	}
	defer listener.Close()
	if err := WriteFile("socket", nil); err == nil {
		t.Error("a socket was replaced")
	}
	err = WriteFile("link", []byte("new"))
	if data, _ := os.ReadFile("file"); string(data) != "new" {
		t.Errorf("the link's file has %q, %v", data, err)
	}
}
