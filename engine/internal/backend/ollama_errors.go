package backend

import (
	"errors"
	"fmt"

	"github.com/ollama/ollama/api"

	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/rules/wording"
)

var ollamaFailures = []failure{
	{[]int{unanswered}, "", transient, "cannot reach Ollama at {host} ({message}); start it with `ollama serve`, or set OLLAMA_HOST", nil},
	{[]int{403}, "^Forbidden$", hostFault, "{host} refused the request (403 Forbidden); an Ollama on loopback does so when a proxy or tunnel " +
		"passes on another Host header, so have that send localhost; " + tokenAdvice, nil},
	{[]int{404}, "", hostFault, "{host} is not Ollama's API (404); leave any path off the host, or end it with /v1 for llama.cpp, LM Studio or vLLM", nil},
	{nil, "does not support tools", permanent, `; choose another, or set model.calls = "constrained"`, chat.ErrNoTools},
	{[]int{400}, "context", permanent, "", chat.ErrTooLong},
	{[]int{400}, "think", permanent, "the server refused the request (400 {message}); change model.think", nil},
	{serverError, "invalid format:|invalid JSON schema in format|vocabulary required for format|must be of type", permanent,
		" ({status} {message}); upgrade Ollama, or choose another model", chat.ErrFormat},
	{serverError, "model requires|memory layout cannot be allocated|out-of-memory during startup", hostFault,
		"{host} cannot load the model: {message}; lower model.context, or choose a smaller model", nil},
	{serverError, "unable to load model|error loading model|may be incompatible with your version|binary not found", hostFault,
		"{host} cannot load the model: {message}; upgrade Ollama, or pull the model again", nil},
	{serverError, "unexpectedly stopped|error was encountered while running the model|process has terminated|no longer running|model failed to load|runner failed|out of memory", transient,
		"the model crashed on {host} ({message}); if it does so again, lower model.context or choose a smaller model", nil},
	{serverError, `pars.*tool|tool.*(pars|unmarshal|not found)|failed to parse|XML syntax error|empty function name|(invalid|incomplete).* tool call|^(unexpected end of JSON|invalid character|json: )`, badCall,
		" ({message})", chat.ErrBadCall},
}

func (*ollama) failures() []failure { return ollamaFailures }

func (*ollama) refusal(err error) string {
	refusal, _ := errors.AsType[api.StatusError](err)
	return refusal.ErrorMessage
}

func (m *ollama) missing() error {
	name := m.options.Name
	err := fmt.Errorf("model %s is not installed; get it with `ollama pull %s`", name, name)
	if near, ok := wording.Nearest(name, m.installed); ok && near != name {
		return fmt.Errorf("%w, or use the installed %s", err, near)
	}
	return err
}
