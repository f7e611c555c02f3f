package memory

import "slices"

// pool is the part of a budget for one use. Its main account serves in order of arrival, so that
// large work is not starved. Its reserve lets small work pass.
type pool struct {
	main, reserve account
	waiting       []*Share
}

type account struct{ size, taken int }

func newPool(size int) pool {
	return pool{main: account{size: size - size/5}, reserve: account{size: size / 5}}
}

func (a *account) free() int { return a.size - a.taken }

func (a *account) grant(s *Share) {
	a.taken, s.from = a.taken+s.size, a
	close(s.granted)
}

// admit grants what can be granted. A share from the reserve must leave as much
// there as it takes, so there is always room for work of half its size.
func (p *pool) admit() {
	inTurn := true
	p.waiting = slices.DeleteFunc(p.waiting, func(s *Share) bool {
		switch {
		case 2*s.size <= p.reserve.free():
			p.reserve.grant(s)
		case inTurn && s.size <= p.main.free():
			p.main.grant(s)
		default:
			inTurn = false
		}
		return s.from != nil
	})
}

func (p *pool) leave(s *Share) {
	p.waiting = slices.DeleteFunc(p.waiting, func(other *Share) bool { return other == s })
}
