// Command chief is an AI chief of staff that a team shares in Slack.
package main

import (
	"os"

	"chief/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], os.Stdout, os.Stderr))
}
