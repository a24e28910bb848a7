package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"

	"sluice.example/sluice/cmd/sluice/internal/terminal"
	"sluice.example/sluice/engine/agent"
	"sluice.example/sluice/engine/ollama"
	"sluice.example/sluice/engine/workflow"
)

// modelsOf lists a stage's models, or with no stage the project's. It is never empty.
func (p *project) modelsOf(stage *workflow.Stage) []string {
	if stage != nil && len(stage.Models) > 0 {
		return stage.Models
	} else if len(p.Model.Names) > 0 {
		return p.Model.Names
	}
	return []string{""}
}

// hosts refuses one that the user has not allowed.
func (p *project) hosts() (hosts []*url.URL, err error) {
	addresses := p.Model.Hosts
	if len(addresses) == 0 {
		addresses = []string{""}
	}
	for _, address := range addresses {
		host, err := ollama.ParseHost(address)
		if err == nil && !ollama.IsLocal(host) && p.FromProject("model", "host") && !p.AllowRemote {
			err = fmt.Errorf("the project would send text to %s, off this machine; pass --allow-remote to let it", host.Host)
		}
		if err != nil {
			return nil, p.blame(err, "model", "host")
		}
		hosts = append(hosts, host)
	}
	return hosts, nil
}

func (p *project) modelOptions(name string) ollama.Options {
	m := p.Model
	return ollama.Options{Name: name, Context: m.Context, Temperature: m.Temperature, Seed: m.Seed, Think: m.Think, Timeout: m.Timeout, AllowCloud: p.AllowRemote}
}

// chooseModel is for a project that names none. If it cannot, that waits for the first call, since a run may have nothing to do.
func (p *project) chooseModel(ctx context.Context) error {
	hosts, err := p.hosts()
	if err != nil {
		return err
	}
	options, name := p.modelOptions(""), ""
	for _, options.Host = range hosts {
		if name, err = ollama.Choose(ctx, options); err == nil {
			p.Model.Names, p.agent.Names = []string{name}, []string{name}
			fmt.Fprintf(os.Stderr, "sluice: no model is named, so the installed %s is used; set name under [model] to choose\n", terminal.Line(name))
			return nil
		}
	}
	p.unchosen = fmt.Errorf("no model is named, and none could be chosen: %w", err)
	return nil
}

// model makes no request.
func (p *project) model(name string) (agent.Model, error) {
	if name == "" {
		return nil, cmp.Or(p.unchosen, errors.New("a model's name is empty; write one, or remove it"))
	}
	hosts, err := p.hosts()
	if err != nil {
		return nil, err
	}
	model, err := p.fleet.Open(hosts, p.modelOptions(name))
	if err != nil && slices.Contains(p.Model.Names, name) {
		err = p.blame(err, "model", "name")
	} else if err != nil && name == p.Model.Judge {
		err = p.blame(err, "model", "judge")
	}
	return model, err
}
