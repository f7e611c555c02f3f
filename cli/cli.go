// Package cli is the chief command, and the only place that wires things together.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"

	"chief/bot/slack"
	"chief/config"
)

type commands struct {
	Serve    serveCommand    `cmd:"" default:"1" help:"Run everything that is configured."`
	Chat     chatCommand     `cmd:"" help:"Talk to the running chief."`
	Token    tokenCommand    `cmd:"" help:"Print a new API token for the local owner."`
	Eval     evalCommand     `cmd:"" help:"Score the configured model on the bundled requests."`
	When     whenCommand     `cmd:"" help:"Print when a schedule would fire."`
	Table    tableCommand    `cmd:"" help:"Run SQL over CSV, TSV or XLSX files."`
	Doctor   doctorCommand   `cmd:"" help:"Try each configured service, and say what to fix."`
	Health   healthCommand   `cmd:"" help:"Ask the running chief whether it works."`
	Backup   backupCommand   `cmd:"" help:"Write a consistent copy of the database, also while chief runs."`
	Restore  restoreCommand  `cmd:"" help:"Put a backup in the place of the database."`
	Export   exportCommand   `cmd:"" help:"Print all that is stored about one person, as JSON."`
	Erase    eraseCommand    `cmd:"" help:"Remove all that is stored about one person."`
	Manifest manifestCommand `cmd:"" help:"Print the Slack app manifest."`
	Version  versionCommand  `cmd:"" help:"Print the version."`
}

// console is where a command writes.
type console struct{ out, err io.Writer }

// Main runs the command line and returns the exit status.
func Main(args []string, stdout, stderr io.Writer) int {
	parser := kong.Must(&commands{}, kong.Name("chief"), kong.Writers(stdout, stderr),
		kong.Description("An AI chief of staff that a team shares in Slack. Settings come from the environment and from .env."))
	command, err := parser.Parse(args)
	if err != nil {
		fmt.Fprintf(stderr, "chief: %v (see chief --help)\n", err)
		return 2
	}
	if err := command.Run(console{stdout, stderr}); err != nil {
		fmt.Fprintln(stderr, "chief:", err)
		return 1
	}
	return 0
}

// operate runs a command with the settings. An interrupt lets it clear up, and no secret gets into its error.
func operate(command func(context.Context, config.Config) error) error {
	cfg, err := config.Load()
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal ends chief at once.
	if err := command(ctx, cfg); err != nil {
		return errors.New(cfg.Redact(err.Error()))
	}
	return nil
}

type serveCommand struct{}

func (serveCommand) Run(c console) error {
	return operate(func(ctx context.Context, cfg config.Config) error {
		log := NewLog(cfg, c.err)
		slog.SetDefault(log)
		ceiling := debug.SetMemoryLimit(-1) // A lower GOMEMLIMIT stays in force.
		app, err := Start(ctx, cfg, Environment{Log: log, Out: c.out, LimitHeap: func(limit int64) { debug.SetMemoryLimit(min(limit, ceiling)) }})
		if err != nil {
			return err
		}
		debug.FreeOSMemory() // A start leaves megabytes of garbage, which an idle chief would keep for minutes.
		return app.Wait()
	})
}

type manifestCommand struct {
	Plain bool `help:"Leave out Slack's agent view."`
}

func (m manifestCommand) Run(c console) error {
	manifest := slack.Manifest
	if m.Plain {
		manifest = slack.PlainManifest()
	}
	_, err := io.WriteString(c.out, manifest)
	return err
}

type versionCommand struct{}

func (versionCommand) Run(c console) error {
	_, err := fmt.Fprintln(c.out, "chief", version(), runtime.Version())
	return err
}

// version is what the Go tools stamped on the binary: a tag, or a commit's pseudo-version.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "development"
}
