package cli

func (w *wiring) addConnectedTools() error { return nil }
