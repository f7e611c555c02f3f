package fakegemini

import (
	"crypto/sha256"
	"encoding/base64"
)

// signer is the secret of one server's model. A signature covers the part that it rides on, so one that was
// altered, moved to another part or issued by another signer does not verify.
type signer string

func (s signer) sign(p part) string {
	subject := "text"
	if p.FunctionCall != nil {
		subject = p.FunctionCall.ID + " " + p.FunctionCall.Name
	} else if p.Text != nil {
		subject += *p.Text
	}
	sum := sha256.Sum256([]byte(string(s) + subject))
	return base64.StdEncoding.EncodeToString(sum[:])
}

func (s signer) verify(p part) bool {
	for _, dummy := range []string{"skip_thought_signature_validator", "context_engineering_is_the_way_to_go"} {
		if p.ThoughtSignature == dummy || p.ThoughtSignature == base64.StdEncoding.EncodeToString([]byte(dummy)) {
			return true
		}
	}
	return p.ThoughtSignature == s.sign(p)
}

// validateSignatures requires every signature to be genuine, and one on the first call of each
// step of the current turn.
func (b requestBody) validateSignatures(signer signer) error {
	start := b.turnStart()
	for i, c := range b.Contents {
		for _, p := range c.Parts {
			if p.ThoughtSignature != "" && !signer.verify(p) {
				return refusal("Corrupted thought signature.")
			}
		}
		if calls := c.calls(); i > start && len(calls) > 0 && calls[0].ThoughtSignature == "" {
			return refusef("Function call is missing a thought_signature in functionCall parts. Additional data, function call `default_api:%s` , position %d.",
				calls[0].FunctionCall.Name, i+1)
		}
	}
	return nil
}
