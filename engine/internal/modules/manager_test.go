package modules

import (
	"crypto/ed25519"
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"sluice.example/sluice/engine/internal/config"
	"sluice.example/sluice/engine/internal/failure"
	"sluice.example/sluice/engine/internal/store"
)

// A fixture is a project, its user's cache, and a publisher's web server.
type fixture struct {
	*testing.T
	dir, cache, site, url string
	said                  []string
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t, dir: t.TempDir(), cache: t.TempDir(), site: t.TempDir()}
	server := httptest.NewServer(http.FileServer(http.Dir(f.site)))
	t.Cleanup(server.Close)
	f.url = server.URL
	f.must(os.WriteFile(filepath.Join(f.dir, config.FileName), []byte("# Ours.\n"), 0o666))
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// manager starts a command.
func (f *fixture) manager() *Manager {
	m, err := NewManager(config.Sources{Dir: f.dir, ReadPack: PackReader(f.cache)}, f.cache)
	f.must(err)
	f.Cleanup(m.Host.Close)
	f.said = nil
	m.Say = func(line string) { f.said = append(f.said, line) }
	m.Warn = m.Say
	return m
}

// publish puts a pack on the server, signed unless the signer is nil, and returns its address.
func (f *fixture) publish(name, text string, signer ssh.Signer) string {
	file := filepath.Join(f.site, name)
	f.must(os.WriteFile(file, []byte(strings.ReplaceAll(text, "SITE", f.url)), 0o666))
	f.must(os.RemoveAll(file + store.SignatureSuffix))
	if signer != nil {
		f.must(f.manager().Sign(f.Context(), file, func() (ssh.Signer, error) { return signer, nil }))
	}
	return f.url + "/" + name
}

// state returns the files that a command may change.
func (f *fixture) state() string {
	settings, _ := os.ReadFile(filepath.Join(f.dir, config.FileName))
	lock, _ := os.ReadFile(filepath.Join(f.dir, store.LockName))
	return string(settings) + string(lock)
}

func (f *fixture) newKey() (ssh.Signer, []string) {
	_, private, err := ed25519.GenerateKey(nil)
	f.must(err)
	signer, err := ssh.NewSignerFromKey(private)
	f.must(err)
	keys, err := store.ParseKeys(string(ssh.MarshalAuthorizedKey(signer.PublicKey())))
	f.must(err)
	return signer, keys
}

func TestAPackIsPinnedAndRemovedWithAllThatItBrings(t *testing.T) {
	f := newFixture(t)
	f.publish("base.toml", "name = 'base'", nil)
	house := f.publish("house.toml", "name = 'house'\nextends = 'SITE/base.toml'", nil)
	f.must(f.manager().Add(t.Context(), []string{house}, nil))
	all, err := f.manager().List()
	if len(all) != 2 || all[0].UsedBy[0] != "pack house" || all[1].UsedBy[0] != "the project" || all[0].SHA256 == "" {
		t.Fatalf("got %+v, %v", all, err)
	}
	if err := f.manager().Remove(t.Context(), "base"); err == nil {
		t.Error("a pack that another needs was removed")
	}
	f.must(f.manager().Remove(t.Context(), "house"))
	if state := f.state(); strings.Contains(state, f.url) || !strings.Contains(state, "# Ours.") {
		t.Errorf("what is left is\n%s", state)
	}
}

func TestAnUpdateUnderAKeyIsAllOrNothing(t *testing.T) {
	const later = "name = 'house'\nversion = '2.0'\n"
	f := newFixture(t)
	team, keys := f.newKey()
	stranger, _ := f.newKey()
	f.publish("base.toml", "name = 'base'", nil)
	f.must(f.manager().Add(t.Context(), []string{f.publish("house.toml", "name = 'house'\nversion = '1.0'", team)}, keys))
	before := f.state()
	for _, c := range []struct {
		text   string
		signer ssh.Signer
		cause  string
	}{
		{later, nil, "it has no signature"},
		{later, stranger, "its signer is"},
		{later + "extends = 'SITE/base.toml'", team, "base.toml is refused"},
		{later + "extends = 'SITE/gone.toml'", team, "404"},
		{"name = 'house'\nversion = '0.9'", team, "no update of house 1.0"},
		{"name = 'other'\nversion = '2.0'", team, "no update of house 1.0"},
	} {
		f.publish("house.toml", c.text, c.signer)
		_, _, err := f.manager().Update(t.Context(), "", false)
		if err == nil || !strings.Contains(err.Error(), c.cause) || f.state() != before || f.said != nil {
			t.Errorf("%q: got %v and %q, want %q and no change", c.text, err, f.said, c.cause)
		}
		if errors.Is(err, failure.ErrIncomplete) != (c.cause == "404") {
			t.Errorf("%v: only the server's failure is incomplete", err)
		}
	}
	f.publish("house.toml", later+"rules.short = 'words < 9'", team)
	for _, dryRun := range []bool{true, false} {
		_, changed, err := f.manager().Update(t.Context(), "house", dryRun)
		if err != nil || !changed || (f.state() == before) != dryRun || f.said[len(f.said)-1] != "  added rule short" {
			t.Errorf("with dryRun %v: got %v, %v, %q", dryRun, changed, err, f.said)
		}
	}
}

func TestAnArchiveGivesAnotherMachineTheSamePins(t *testing.T) {
	f := newFixture(t)
	team, keys := f.newKey()
	_, otherKeys := f.newKey()
	f.must(f.manager().Add(t.Context(), []string{f.publish("house.toml", "name = 'house'", team)}, keys))
	saved, err := f.manager().SaveArchive("all.tar.gz")
	f.must(errors.Join(err, os.Remove(filepath.Join(f.dir, store.LockName)), os.RemoveAll(f.site)))
	f.cache = t.TempDir()
	if err := f.manager().LoadArchive(t.Context(), "all.tar.gz", otherKeys); !errors.Is(err, store.ErrSignature) {
		t.Errorf("under another key: %v", err)
	}
	f.must(f.manager().LoadArchive(t.Context(), "all.tar.gz", keys))
	if lock, err := f.manager().Sync(t.Context()); err != nil || !maps.Equal(lock, saved) {
		t.Errorf("got %v, %v; want %v", lock, err, saved)
	}
}

func TestAModuleIsReadOnlyAsPinned(t *testing.T) {
	pin := "version = 1\n[modules.m]\nsource = './m.wasm'\nsha256 = '" + strings.Repeat("0", 64) + "'"
	for _, c := range []struct{ name, source, lock, cause string }{
		{"m", "./m.wasm", "version = 1", ""},
		{"m", "./m.wasm", pin, "but the pin is 000"},
		{"m", "./n.wasm", pin, "to pin the new source"},
		{"m", "./n.wasm", "version = 1", "does not exist"},
		{"m", "https://modules.invalid/m.wasm", "version = 1", "never fetched unasked"},
		{"m", "./m.wasm", "<<<<<<<", "sluice.lock:1"},
		{"std", "./m.wasm", "version = 1", "std is built in"},
	} {
		f := newFixture(t)
		for name, text := range map[string]string{
			"m.wasm": "\x00asm", store.LockName: c.lock, config.FileName: "modules." + c.name + " = '" + c.source + "'",
		} {
			f.must(os.WriteFile(filepath.Join(f.dir, name), []byte(text), 0o666))
		}
		if _, err := f.manager().read(c.name); (err == nil) != (c.cause == "") || err != nil && !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
