package main

import (
	"cmp"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/crypto/ssh"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"sluice": main})
}

func TestScripts(t *testing.T) { runScripts(t, "testdata/script") }

func runScripts(t *testing.T, dir string, variables ...string) {
	if _, err := os.Stat("../../engine/internal/modules/bundled/std.wasm"); err != nil {
		t.Fatal("the std module is not built; run `make std`")
	}
	repo, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	goEnv, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	caches := strings.Split(string(goEnv), "\n")
	// The scripts share a cache, so that std is compiled once.
	cache := cmp.Or(os.Getenv("TEST_CACHE"), t.TempDir())
	testscript.Run(t, testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars,
				"REPO="+repo, "XDG_CACHE_HOME="+cache, "XDG_CONFIG_HOME="+filepath.Join(env.WorkDir, ".config"),
				"GOCACHE="+caches[0], "GOMODCACHE="+caches[1], "GOPROXY=off",
				"OLLAMA_HOST=127.0.0.1:1") // never the developer's own server
			env.Vars = append(env.Vars, variables...)
			return nil
		},
		Cmds: commands,
	})
}

var commands = map[string]func(*testscript.TestScript, bool, []string){
	"exits": exits, "ollama": startOllama, "copydir": copyDir, "resave": resave, "await": await,
	"repeat": repeat, "capture": capture, "https": serveFiles,
	"called": called, "keygen": keygen, "replace": replace,
}

// keygen NAME writes an SSH key to NAME, and its public half to NAME.pub.
func keygen(ts *testscript.TestScript, _ bool, args []string) {
	public, private, err := ed25519.GenerateKey(nil)
	ts.Check(err)
	block, err := ssh.MarshalPrivateKey(private, "")
	ts.Check(err)
	key, err := ssh.NewPublicKey(public)
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), pem.EncodeToMemory(block), 0o600))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]+".pub"), ssh.MarshalAuthorizedKey(key), 0o600))
}

// replace FILE OLD NEW replaces each OLD, of which there must be one.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s has no %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, args[1], args[2])), 0o666))
}

// https DIR serves a folder at SITE, with a certificate that the script trusts.
func serveFiles(ts *testscript.TestScript, _ bool, args []string) {
	server := httptest.NewTLSServer(http.FileServer(http.Dir(ts.MkAbs(args[0]))))
	ts.Defer(server.Close)
	ts.Check(os.WriteFile(ts.MkAbs("site.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o666))
	ts.Setenv("SSL_CERT_FILE", ts.MkAbs("site.pem"))
	ts.Setenv("SITE", server.URL)
}

// exits CODE PROGRAM ARG... is exec, with an exact exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// copydir FROM TO
func copyDir(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.CopyFS(ts.MkAbs(args[1]), os.DirFS(args[0])))
}

// resave FILE FORM... saves a file again as crlf, bom, utf16, utf16be or gb18030.
func resave(ts *testscript.TestScript, _ bool, args []string) {
	text, err := ts.ReadFile(args[0]), error(nil)
	for _, form := range args[1:] {
		switch form {
		case "crlf":
			text = strings.ReplaceAll(text, "\n", "\r\n")
		case "bom":
			text = "\ufeff" + text
		case "utf16":
			text, err = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		case "utf16be":
			text, err = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().String(text)
		case "gb18030":
			text, err = simplifiedchinese.GB18030.NewEncoder().String(text)
		default:
			err = fmt.Errorf("unknown form %s", form)
		}
		ts.Check(err)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o666))
}

// await FILE [PATTERN] waits for a file to appear, and to match.
func await(ts *testscript.TestScript, _ bool, args []string) {
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(10 * time.Millisecond) {
		if data, err := os.ReadFile(ts.MkAbs(args[0])); err == nil && regexp.MustCompile(append(args, "")[1]).Match(data) {
			return
		}
	}
	ts.Fatalf("%s never appeared", args)
}

// repeat FILE COUNT TEXT appends a Go-escaped text so many times.
func repeat(ts *testscript.TestScript, _ bool, args []string) {
	count, err := strconv.Atoi(args[1])
	ts.Check(err)
	text, err := strconv.Unquote(`"` + args[2] + `"`)
	ts.Check(err)
	before, _ := os.ReadFile(ts.MkAbs(args[0]))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), append(before, strings.Repeat(text, count)...), 0o666))
}

// capture NAME PATTERN FILE sets a variable to the pattern's first group.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile(args[2]))
	if match == nil {
		ts.Fatalf("no match for %s", args[1])
	}
	ts.Setenv(args[0], match[1])
}
