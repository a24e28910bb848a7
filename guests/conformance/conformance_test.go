// Package conformance runs the ABI's request vectors against probe guests:
// the Go one, and those named in PROBES, a list of absolute paths.
package conformance

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"sluice.example/sluice/wasmhost"
)

func TestVectors(t *testing.T) {
	var vectors struct {
		Requests []struct {
			Name    string
			Request json.RawMessage
			Reply   any
			Refused bool
		}
	}
	if err := json.Unmarshal(read(t, "vectors.json"), &vectors); err != nil {
		t.Fatal(err)
	}
	goProbe := filepath.Join(t.TempDir(), "go.wasm")
	build := exec.Command("go", "build", "-o", goProbe, "./go")
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	host := wasmhost.New(wasmhost.Options{})
	defer host.Close()

	for _, file := range append(filepath.SplitList(os.Getenv("PROBES")), goProbe) {
		probe, err := host.Load(t.Context(), read(t, file), 0)
		if err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		for _, v := range vectors.Requests {
			text := string(v.Request)
			_ = json.Unmarshal(v.Request, &text) // a string is sent as it stands
			var got map[string]any
			reply, err := probe.Call(t.Context(), []byte(text), 0)
			if err == nil {
				_ = json.Unmarshal(reply, &got)
			}
			if why, _ := got["error"].(string); v.Refused != (err != nil || why != "") || !v.Refused && !holds(got, v.Reply) {
				t.Errorf("%s, %s: got %s, %v", file, v.Name, reply, err)
			}
		}
		long := strings.Repeat("茶 tea ", 100_000)
		reply, err := probe.Call(t.Context(), []byte(`{"abi":1,"op":"tool","name":"raw","documents":[{"raw":"`+long+`"}]}`), 0)
		if !strings.Contains(string(reply), long) {
			t.Errorf("%s did not return a long text: %v", file, err)
		}
	}
}

// holds lets an object have further keys, and takes an absent key for null.
func holds(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		object, ok := got.(map[string]any)
		for key := range want {
			ok = ok && holds(object[key], want[key])
		}
		return ok
	case []any:
		list, ok := got.([]any)
		ok = ok && len(list) == len(want)
		for i := range want {
			ok = ok && holds(list[i], want[i])
		}
		return ok
	}
	return reflect.DeepEqual(got, want)
}

func read(t *testing.T, file string) []byte {
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
