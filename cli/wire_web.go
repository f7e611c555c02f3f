package cli

func (w *wiring) addWeb() error { return nil }
