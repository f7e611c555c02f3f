// Command chief is an AI chief of staff that a team shares in Slack.
package main

import (
	"os"

	"chief/cli"
	"chief/tools/table"
)

func main() {
	table.ServeIfChild()
	os.Exit(cli.Main(os.Args[1:], os.Stdout, os.Stderr))
}
