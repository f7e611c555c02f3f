package cli

func (w *wiring) addOperations() error { return nil }
