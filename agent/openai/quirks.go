package openai

import (
	"net/http"
	"regexp"
)

// quirks are the ways in which a server wants to be spoken to. Each is learned from a refusal,
// since neither an address nor a model's name tells what stands behind a gateway.
type quirks struct {
	responses       bool // takes tools only through the Responses API
	noThinking      bool // takes tools only with reasoning turned off
	noStore         bool
	noStreamOptions bool
	noToolChoice    bool
	allReasoning    bool // wants reasoning_content on every assistant message
	noUserAfterTool bool // wants an assistant message between the two
	untagged        bool // begins its replies inside a <think> that it does not send
	proven          bool // has given a whole answer, which shows whether it does

	// The rest is about one conversation, and is not kept.
	amends
}

type amends struct {
	noMemos        bool // refuses what came with earlier replies, perhaps from another key
	dummySignature bool // wants a Gemini signature on calls that have none
	noEarlierFiles bool // cannot read a file that an earlier model read
}

var (
	aboutResponses     = regexp.MustCompile(`(?i)/responses\b|responses (api|endpoint)`)
	aboutEffort        = regexp.MustCompile(`reasoning_effort`)
	aboutStore         = regexp.MustCompile(`\bstore\b`)
	aboutStreamOptions = regexp.MustCompile(`stream_options|include_usage`)
	aboutToolChoice    = regexp.MustCompile(`tool_choice`)
	aboutReasoning     = regexp.MustCompile(`reasoning_content`)
	aboutSignature     = regexp.MustCompile(`(?i)thought.signature`)
	aboutRoleOrder     = regexp.MustCompile(`(?i)role .?user.? after role .?tool`)
)

// adapt turns on the first quirk that a refusal calls for, and reports whether there was one.
// known is how the server answered last.
func (q *quirks) adapt(r *refusal, known quirks, earlierFiles bool) bool {
	if q.responses && !known.responses && r.lacksRoute() {
		q.responses, q.noThinking = false, true
		return true
	}
	for _, remedy := range []struct {
		quirk  *bool
		needed bool
	}{
		{&q.responses, !q.noThinking && r.status < http.StatusInternalServerError && r.says(aboutResponses)},
		{&q.noThinking, r.objectsTo(aboutEffort)},
		{&q.noStore, r.objectsTo(aboutStore)},
		{&q.noStreamOptions, r.objectsTo(aboutStreamOptions)},
		{&q.noToolChoice, r.objectsTo(aboutToolChoice)},
		{&q.noUserAfterTool, r.objectsTo(aboutRoleOrder)},
		{&q.allReasoning, r.objectsTo(aboutReasoning)},
		{&q.dummySignature, r.objectsTo(aboutSignature)},
		{&q.noMemos, r.objectsTo(opaqueName)},
		{&q.noEarlierFiles, earlierFiles && r.objectsTo(aboutFiles)},
	} {
		if remedy.needed && !*remedy.quirk {
			*remedy.quirk = true
			return true
		}
	}
	return false
}

// lacksRoute reports whether the address that was asked is missing, or closed to this key.
func (r *refusal) lacksRoute() bool {
	switch r.status {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented:
		return true
	}
	return false
}
