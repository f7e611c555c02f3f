package fakeslack

import (
	"regexp"
	"slices"
)

type wireReaction struct {
	Name  string   `json:"name"`
	Count int      `json:"count"`
	Users []string `json:"users"`
}

var emojiName = regexp.MustCompile(`^[a-z0-9_+'-]+(::skin-tone-[2-6])?$`)

func (s *Server) addReaction(c Call) (answer, error) {
	m, err := s.reactionTarget(c)
	if err != nil {
		return answer{}, err
	}
	if slices.Contains(m.reactions, c.Param("name")) {
		return answer{}, refuse("already_reacted")
	}
	m.reactions = append(m.reactions, c.Param("name"))
	return answer{}, nil
}

func (s *Server) removeReaction(c Call) (answer, error) {
	m, err := s.reactionTarget(c)
	if err != nil {
		return answer{}, err
	}
	i := slices.Index(m.reactions, c.Param("name"))
	if i < 0 {
		return answer{}, refuse("no_reaction")
	}
	m.reactions = slices.Delete(m.reactions, i, i+1)
	return answer{}, nil
}

func (s *Server) reactionTarget(c Call) (*message, error) {
	if !emojiName.MatchString(c.Param("name")) {
		return nil, misuse("invalid_name", "%q is no emoji's name", c.Param("name"))
	}
	if _, err := s.writableChannel(c.Param("channel")); err != nil {
		return nil, err
	}
	return s.findMessage(c.Param("channel"), c.Param("timestamp"))
}
