//go:build unix

package command_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"sluice.example/sluice/engine/internal/command"
	"sluice.example/sluice/rules/api"
)

func TestAnExitStatusIsAPassAFailureOrNeither(t *testing.T) {
	for script, want := range map[string]string{
		"grep -q tea":                     "pass",
		`echo "$0:2:3: too hot"; exit 1`:  "2:3 too hot",
		"echo broken; exit 1":             "0:0 sh exited with status 1: broken",
		"exit 7":                          "error",
		"sleep 60 & sleep 60":             "error",
		`test "$0" = './-rf; echo $HOME'`: "pass",
	} {
		checker, err := command.Runner{Dir: t.TempDir(), Allowed: true}.Checker([]string{"sh", "-c", script, "{path}"}, nil)
		if err != nil {
			t.Fatal(err)
		}
		pass := &api.Pass{Documents: []*api.Document{{Path: "-rf; echo $HOME", Raw: "tea"}}, Timeout: time.Minute}
		if strings.HasPrefix(script, "sleep") {
			pass.Timeout = 50 * time.Millisecond
		}
		got := "pass"
		if findings, err := checker.Check(t.Context(), pass); err != nil {
			got = "error"
		} else if len(findings) > 0 {
			got = fmt.Sprint(findings[0].Line, ":", findings[0].Column, " ", findings[0].Message)
		}
		if got != want {
			t.Errorf("%s: got %q", script, got)
		}
	}
}

func TestAToolRunsOnlyIfAllowedAndTakesNoOption(t *testing.T) {
	run := func(allowed bool, value string) (string, error) {
		tool, err := command.Runner{Dir: t.TempDir(), Allowed: allowed}.Tool([]string{"echo", "{word}"}, nil)
		if err != nil {
			t.Fatal(err)
		}
		return tool.Run(t.Context(), &api.Pass{Args: map[string]any{"word": value}, Timeout: time.Minute})
	}
	if out, err := run(true, "a $HOME"); out != "a $HOME" || err != nil {
		t.Errorf("got %q, %v", out, err)
	}
	if _, err := run(false, "a"); !errors.Is(err, command.ErrNotAllowed) {
		t.Errorf("got %v", err)
	}
	if out, err := run(true, "-n"); err == nil {
		t.Errorf("an option was passed on, and gave %q", out)
	}
}
