package remote

import (
	"net/http"
	"regexp"
	"strings"
)

// No two providers word an overflow alike, so it is known by what their wordings have in common.
var aboutLength = regexp.MustCompile(`(?is)` + strings.Join([]string{
	`context.(length|size|window|limit|overflow)|model.len|sequence.length`,
	`(prompt|input|request|messages?|content|conversation|payload|body)\W*(_|is |was |are |string )?too.(long|large)`,
	`(prompt|inputs?|request|message|payload)\W+(token|length|size).{0,60}(exceed|must be|longer)`,
	`max(imum)?.(prompt|input).(length|tokens)|range of input length|prompt exceeds|reduce the length`,
	`exceed.{0,30}(token.limit|number of tokens|message tokens)|token.limit.exceeded|too many (\w+ )?tokens`,
}, "|"))

// overRateLimit is a request that alone is more than a minute's allowance, which waiting cannot mend.
var overRateLimit = regexp.MustCompile(`(?i)request too large`)

// TooLong reports whether a refusal says that the request is more than the model can read.
func TooLong(status int, words string) bool {
	switch status {
	case http.StatusRequestEntityTooLarge:
		return true
	case http.StatusTooManyRequests:
		return overRateLimit.MatchString(words)
	case http.StatusBadRequest, http.StatusUnprocessableEntity, http.StatusInternalServerError:
		return aboutLength.MatchString(words)
	}
	return false
}
