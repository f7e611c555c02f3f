package fakesmtp

import "errors"

// XOAuth2 is the server's side of one XOAUTH2 exchange. Like Gmail, it explains a refusal in a challenge first.
type XOAuth2 struct {
	Username, Token string
	Accept          func() // called if the client names both
	Refusal         error

	refused bool
}

// Next takes the client's next response.
func (x *XOAuth2) Next(response []byte) (challenge []byte, done bool, err error) {
	switch {
	case x.refused && len(response) > 0:
		return nil, true, errors.New("the answer to a refusal must be empty")
	case x.refused:
		return nil, true, x.Refusal
	case response == nil:
		return nil, false, nil
	case x.Token != "" && string(response) == "user="+x.Username+"\x01auth=Bearer "+x.Token+"\x01\x01":
		x.Accept()
		return nil, true, nil
	}
	x.refused = true
	return []byte(`{"status":"401","schemes":"Bearer"}`), false, nil
}
