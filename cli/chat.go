package cli

type chatCommand struct{}
