package core

// Nudge signals on a channel with room for one signal, unless one is waiting there already.
func Nudge(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}
