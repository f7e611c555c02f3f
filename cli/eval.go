package cli

type evalCommand struct{}
