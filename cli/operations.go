package cli

// operations are the commands for whoever runs chief.
type operations struct{}
