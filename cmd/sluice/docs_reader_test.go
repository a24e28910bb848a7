package main

import (
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/tools/txtar"
)

// A reader is a folder in which a page's commands run, with stand-ins for the servers that they need.
type reader struct {
	t   *testing.T
	dir string
	env []string
	// registry is the address that takes the place of registry.example.
	registry string
}

func newReader(t *testing.T, env []string) reader {
	model, registry := httptest.NewServer(http.HandlerFunc(answerAsModel)), httptest.NewServer(new(memoryRegistry))
	t.Cleanup(model.Close)
	t.Cleanup(registry.Close)
	env = append(slices.Clip(env), "OLLAMA_HOST="+model.URL)
	return reader{t: t, dir: t.TempDir(), env: env, registry: registry.Listener.Addr().String()}
}

// readerEnv returns the environment of a new user who has an SSH key.
// It keeps the developer's Go cache, so that a module does not compile the standard library again.
func readerEnv(t *testing.T) []string {
	goCache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	private, privateErr := ssh.MarshalPrivateKey(key, "")
	public, publicErr := ssh.NewPublicKey(key.Public())
	if err := errors.Join(privateErr, publicErr); err != nil {
		t.Fatal(err)
	}
	home := reader{t: t, dir: t.TempDir()}
	home.save(".ssh/id_ed25519", string(pem.EncodeToMemory(private)))
	home.save(".ssh/id_ed25519.pub", string(ssh.MarshalAuthorizedKey(public)))
	home.save("go/telemetry/mode", "off") // Otherwise go leaves a process that writes here while the folder is removed.
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home.dir, "XDG_CONFIG_HOME=" + home.dir, "XDG_CACHE_HOME=" + home.dir,
		"GOCACHE=" + strings.TrimSpace(string(goCache)), "GOPROXY=off",
	}
}

// sampleProject returns a git repository with the files of testdata/docs.txtar, and a commit since v1 and origin/main.
func sampleProject(t *testing.T) string {
	r := reader{t: t, dir: t.TempDir(), env: []string{"PATH=" + os.Getenv("PATH")}}
	for _, file := range txtar.Parse([]byte(readFile(t, "testdata/docs.txtar"))).Files {
		r.save(file.Name, string(file.Data))
	}
	const commit = "git -c user.name=t -c user.email=t@example.com -c maintenance.auto=false commit -q --allow-empty -m "
	r.command("the sample project", "git init -q && git add . && "+commit+"Start")
	r.command("the sample project", "git tag v1 && git update-ref refs/remotes/origin/main v1 && "+commit+"'Add a guide'")
	return r.dir
}

func (r reader) copyIn(dir string) {
	if err := os.CopyFS(r.dir, os.DirFS(dir)); err != nil {
		r.t.Fatal(err)
	}
}

func (r reader) save(name, text string) {
	name = filepath.Join(r.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666)); err != nil {
		r.t.Fatal(err)
	}
}

func (r reader) run(line string) (output string, code int) {
	ctx, cancel := context.WithTimeout(r.t.Context(), 3*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "sh", "-c", strings.ReplaceAll(line, "registry.example", r.registry))
	cmd.Dir, cmd.Env, cmd.WaitDelay = r.dir, r.env, time.Second
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		r.t.Fatalf("%s: %v", line, err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

// answerAsModel is an Ollama that always writes a notice that is long enough for the tutorial.
// Its last figure depends on the request, so that there is a sentence to flag, and a revision differs from its draft.
func answerAsModel(w http.ResponseWriter, r *http.Request) {
	request, _ := io.ReadAll(r.Body)
	reply := fmt.Sprintf("The library closes on 3 May for a new roof. It opens again on 2 June. "+
		"Books that are due in May can be kept until 16 June, with no fine. "+
		"A mobile library stops at the market every Tuesday from 10 am to 2 pm. The roof has %d tiles.", len(request))
	if strings.Contains(string(request), "leave_out") {
		reply = `{"leave_out":[]}`
	}
	// One object answers every endpoint, since the client ignores the keys that it does not expect.
	fmt.Fprintf(w, `{"version":"0.24.0","models":[{"name":"granite3.3:2b"}],"capabilities":["completion"],`+
		`"message":{"content":%q},"done":true,"done_reason":"stop"}`+"\n", reply)
}

// A memoryRegistry speaks as much of the OCI protocol as a push and a pull need.
type memoryRegistry struct{ contents sync.Map }

func (m *memoryRegistry) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	digest := func(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }
	switch r.Method {
	case http.MethodPost:
		w.Header().Set("Location", r.URL.Path)
		w.WriteHeader(http.StatusAccepted)
	case http.MethodPut:
		data, _ := io.ReadAll(r.Body)
		m.contents.Store(r.URL.Path, data)
		m.contents.Store(digest(data), data)
		w.WriteHeader(http.StatusCreated)
	default:
		stored, ok := m.contents.Load(r.URL.Path)
		if !ok {
			stored, ok = m.contents.Load(path.Base(r.URL.Path))
		}
		if !ok {
			http.NotFound(w, r)
			return
		}
		data := stored.([]byte)
		w.Header().Set("Content-Type", "application/vnd.oci.image.manifest.v1+json")
		w.Header().Set("Content-Length", strconv.Itoa(len(data)))
		w.Header().Set("Docker-Content-Digest", digest(data))
		_, _ = w.Write(data)
	}
}
