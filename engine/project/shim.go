package project

import (
	"context"

	"sluice.example/sluice/engine/internal/ask"
	"sluice.example/sluice/engine/internal/chat"
	"sluice.example/sluice/rules"
	"sluice.example/sluice/rules/api"
)

type lender struct{ judge chat.Judge }

func (l lender) Judge(api.Answers) (chat.Judge, func()) { return l.judge, func() {} }

func askCheck(ctx context.Context, judge chat.Judge, rule rules.Spec, pass *api.Pass) ([]api.Finding, error) {
	checker, _ := (&ask.Asker{Judges: lender{judge}}).Checker(rule.Ask, rule.Args)
	return checker.Check(ctx, pass)
}
