//go:build tools

package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/crypto/bcrypt"
)

// These tests need programs that `make test` does not. The other test targets of the Makefile run them.

func TestToolchains(t *testing.T) { runScripts(t, "testdata/toolchains", ownSettings()...) }

func TestClients(t *testing.T) { runScripts(t, "testdata/clients", ownSettings()...) }

func TestInstall(t *testing.T) {
	runScripts(t, "testdata/install", append(ownSettings(), "GOARCH="+runtime.GOARCH)...)
}

// ownSettings returns the variables that a compiler or a browser needs, wherever this machine keeps them.
func ownSettings() (variables []string) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); !strings.HasPrefix(name, "XDG_") &&
			name != "PATH" && name != "PWD" && name != "OLLAMA_HOST" {
			variables = append(variables, variable)
		}
	}
	return variables
}

func TestRegistry(t *testing.T) {
	commands["registry"] = startRegistry
	runScripts(t, "testdata/registry")
}

// registry [USER PASSWORD] starts a real one on loopback, and sets REGISTRY.
func startRegistry(ts *testscript.TestScript, _ bool, args []string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	ts.Check(err)
	address := listener.Addr().String()
	ts.Check(listener.Close())
	dir, err := os.MkdirTemp(ts.MkAbs("."), ".registry")
	ts.Check(err)
	settings := fmt.Sprintf("version: 0.1\nstorage: {filesystem: {rootdirectory: %q}}\nhttp: {addr: %q}\n", dir, address)
	if len(args) == 2 {
		hash, err := bcrypt.GenerateFromPassword([]byte(args[1]), bcrypt.MinCost)
		ts.Check(err)
		ts.Check(os.WriteFile(dir+"/users", fmt.Appendf(nil, "%s:%s\n", args[0], hash), 0o600))
		settings += fmt.Sprintf("auth: {htpasswd: {realm: test, path: %q}}\n", dir+"/users")
	}
	ts.Check(os.WriteFile(dir+"/config.yml", []byte(settings), 0o600))
	server := exec.Command("docker-registry", "serve", dir+"/config.yml")
	ts.Check(server.Start())
	ts.Defer(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(20 * time.Millisecond) {
		if conn, err := net.Dial("tcp", address); err == nil {
			ts.Check(conn.Close())
			ts.Setenv("REGISTRY", address)
			return
		}
	}
	ts.Fatalf("the registry did not start")
}
