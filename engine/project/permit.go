package project

import (
	"cmp"
	"fmt"
	"slices"

	"sluice.example/sluice/engine/internal/command"
	"sluice.example/sluice/engine/internal/failure"
	"sluice.example/sluice/engine/internal/workflow"
	"sluice.example/sluice/rules"
)

// permitRules refuses, before anything runs, a command or a judge that the user has not allowed.
func (s *setup) permitRules(list []*rules.Rule) error {
	err := s.permitCommands(list, nil)
	if err == nil && rules.Asks(list...) {
		err = s.models.permit(nil, s.models.judges(nil))
	}
	return failure.NotAllowed(err)
}

// permitPlan does the same for a plan's rules and tools. It looks at the writing models only if Sluice is to do the writing.
func (s *setup) permitPlan(plan *workflow.Plan, writes bool) error {
	stages := slices.DeleteFunc(slices.Clone(plan.Stages), func(stage *workflow.Stage) bool { return stage.Skip })
	var err error
	for _, stage := range stages {
		err = cmp.Or(err, s.permitCommands(stage.Rules(), stage.Key), s.permitTools(stage))
	}
	for _, stage := range stages {
		isWritten := writes && stage.HasWriter()
		if isWritten || rules.Asks(stage.Rules()...) {
			err = cmp.Or(err, s.models.permit(stage, s.models.judges(stage)))
		}
		if isWritten {
			err = cmp.Or(err, s.models.permit(stage, s.models.writers(stage)))
		}
	}
	return failure.NotAllowed(err)
}

func (s *setup) permitTools(stage *workflow.Stage) error {
	for _, tool := range stage.Tools {
		if argv := s.Tools[tool].Command; len(argv) > 0 && !s.AllowCommands {
			return blame(s.Config, fmt.Errorf("tool %s runs %q, and %w", tool, argv, command.ErrNotAllowed), "tools", tool, "command")
		}
	}
	return nil
}

// permitCommands refuses a rule that runs a command, unless the user allows commands.
// The error points to the definition of a named rule, and otherwise to key.
func (s *setup) permitCommands(list []*rules.Rule, key workflow.Key) error {
	for _, rule := range rules.WithNeeds(list) {
		if len(rule.Command) == 0 || s.AllowCommands {
			continue
		}
		if _, named := s.Rules[rule.Name]; named {
			key = workflow.Key{"rules", rule.Name, "command"}
		}
		return blame(s.Config, fmt.Errorf("a rule runs %q, and %w", rule.Command, command.ErrNotAllowed), key...)
	}
	return nil
}
