package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"chief/config"
	"chief/eval"
	"chief/prompts"
)

type evalCommand struct {
	Group    []string `help:"Try only these groups." placeholder:"NAME"`
	Case     []string `help:"Try only these requests." placeholder:"NAME"`
	Set      string   `help:"Try all requests, the tuning set or the held-out quarter." enum:"all,tuning,held-out" default:"all"`
	Repeat   int      `help:"Try each request this many times." default:"1" placeholder:"N"`
	Parallel int      `help:"Try this many requests at once." default:"1" placeholder:"N"`
	Failures bool     `help:"Show the transcript of each failure. Held-out ones are shown only with --set held-out."`
}

const maxRepeat, maxParallel = 100, 32

func (e evalCommand) Run(c console) error {
	cases, err := e.cases()
	if err != nil {
		return err
	}
	return operate(func(ctx context.Context, cfg config.Config) error {
		c := console{redactor{cfg, c.out}, redactor{cfg, c.err}}
		results, err := e.score(ctx, cfg, cases, c)
		if len(results) > 0 {
			err = errors.Join(err, eval.Report(c.out, results))
		}
		if ctx.Err() != nil {
			return fmt.Errorf("stopped after %d of %d requests", len(results), len(cases)*e.Repeat)
		}
		return err
	})
}

// score takes only the model and the prompts from the settings. Each request has a database and an office of its own.
func (e evalCommand) score(ctx context.Context, cfg config.Config, cases []eval.Case, c console) ([]eval.Result, error) {
	model, err := newModel(ctx, cfg)
	if err != nil {
		return nil, err
	} else if model == nil {
		return nil, errors.New("no model is set up: set GEMINI_API_KEY, or CHIEF_PROVIDER=openai with OPENAI_MODEL")
	}
	words, err := prompts.Load(cfg.PromptsDir)
	if err != nil {
		return nil, err
	}
	cfg.LogLevel = slog.LevelWarn // What a healthy run logs would bury the progress.
	done, total := 0, len(cases)*e.Repeat
	return eval.Run(ctx, cases, eval.Options{
		Model: model, Prompts: words, Log: NewLog(cfg, c.err), Repeat: e.Repeat, Parallel: e.Parallel,
		OnResult: func(r eval.Result) {
			done++
			fmt.Fprintf(c.err, "[%d/%d] %s\n", done, total, r.Line())
			if e.Failures && !r.Passed() && (!r.Case.HeldOut || e.Set == "held-out") {
				r.Explain(c.out)
			}
		},
	})
}

// cases checks the flags, and returns the requests that they pick.
func (e evalCommand) cases() ([]eval.Case, error) {
	if e.Repeat < 1 || e.Repeat > maxRepeat || e.Parallel < 1 || e.Parallel > maxParallel {
		return nil, fmt.Errorf("--repeat must be from 1 to %d, and --parallel from 1 to %d", maxRepeat, maxParallel)
	}
	all, err := eval.Cases()
	if err != nil {
		return nil, err
	}
	var names []string
	for _, c := range all {
		names = append(names, c.Name)
	}
	if err := errors.Join(among("group", e.Group, eval.Groups()), among("request", e.Case, names)); err != nil {
		return nil, err
	}
	picked := slices.DeleteFunc(all, func(c eval.Case) bool {
		return len(e.Group) > 0 && !slices.Contains(e.Group, c.Group) ||
			len(e.Case) > 0 && !slices.Contains(e.Case, c.Name) ||
			e.Set != "all" && c.HeldOut != (e.Set == "held-out")
	})
	if len(picked) == 0 {
		return nil, errors.New("no request fits --group, --case and --set together")
	}
	return picked, nil
}

func among(kind string, given, known []string) error {
	for _, name := range given {
		if !slices.Contains(known, name) {
			return fmt.Errorf("there is no %s called %q; there are: %s", kind, name, strings.Join(known, ", "))
		}
	}
	return nil
}
