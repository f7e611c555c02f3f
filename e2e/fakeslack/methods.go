package fakeslack

import (
	"cmp"
	"net/http"
	"strings"
)

type method struct {
	handle    func(*Server, Call) (answer, error)
	perMinute int
	scope     string // empty if there is none, or if it depends on the conversation
}

const openSocketMethod = "apps.connections.open"

var methods = map[string]method{
	openSocketMethod: {(*Server).openSocket, tier3, ""},
	"auth.test":      {(*Server).authTest, generous, ""},

	"chat.postMessage":   {(*Server).postMessage, generous, "chat:write"},
	"chat.update":        {(*Server).updateMessage, tier3, "chat:write"},
	"chat.delete":        {(*Server).deleteMessage, tier3, "chat:write"},
	"chat.postEphemeral": {(*Server).postEphemeral, tier4, "chat:write"},
	"chat.getPermalink":  {(*Server).permalink, generous, ""},
	"chat.startStream":   {(*Server).startStream, tier2, "chat:write"},
	"chat.appendStream":  {(*Server).appendStream, tier4, "chat:write"},
	"chat.stopStream":    {(*Server).stopStream, tier2, "chat:write"},

	"agents.sessions.setStatus":             {(*Server).setSessionStatus, tier3, "chat:write"},
	"agents.sessions.rename":                {(*Server).renameSession, tier3, "chat:write"},
	"assistant.threads.setStatus":           {(*Server).setThreadStatus, generous, "chat:write"},
	"assistant.threads.setSuggestedPrompts": {(*Server).setPrompts, tier4, "assistant:write"},

	"assistant.search.context": {(*Server).search, searchesPerMinute, searchScope},

	"conversations.history": {(*Server).history, tier3, ""},
	"conversations.replies": {(*Server).replies, tier3, ""},
	"conversations.open":    {(*Server).openConversation, tier3, ""},
	"conversations.info":    {(*Server).conversationInfo, tier3, ""},
	"conversations.members": {(*Server).conversationMembers, tier4, ""},
	"conversations.list":    {(*Server).listConversations, tier2, ""},

	"users.conversations": {(*Server).userConversations, tier3, ""},
	"users.info":          {(*Server).userInfo, tier4, "users:read"},
	"users.list":          {(*Server).listUsers, tier2, "users:read"},
	"users.lookupByEmail": {(*Server).userByEmail, tier3, "users:read.email"},

	"views.publish": {(*Server).publishView, tier4, ""},
	"views.open":    {(*Server).openView, tier4, ""},
	"views.push":    {(*Server).pushView, tier4, ""},
	"views.update":  {(*Server).updateView, tier4, ""},

	"files.getUploadURLExternal":   {(*Server).startUpload, tier4, "files:write"},
	"files.completeUploadExternal": {(*Server).completeUpload, tier4, "files:write"},
	"files.delete":                 {(*Server).deleteFile, tier3, "files:write"},
	"files.info":                   {(*Server).fileInfo, tier4, "files:read"},

	"reactions.add":    {(*Server).addReaction, tier3, "reactions:write"},
	"reactions.remove": {(*Server).removeReaction, tier2, "reactions:write"},
}

func (s *Server) serveMethod(w http.ResponseWriter, r *http.Request) {
	c := readCall(r.PathValue("method"), r)
	s.serve(w, c, func() response {
		a, err := s.dispatch(c)
		if err != nil {
			return s.refused(c.Method, err)
		}
		a.OK = true
		result := jsonResponse(a)
		result.header.Set("X-OAuth-Scopes", strings.Join(s.grantedScopes(), ","))
		return result
	})
}

func (s *Server) dispatch(c Call) (answer, error) {
	m, ok := methods[c.Method]
	if !ok {
		return answer{}, misuse("unknown_method", "no such method")
	}
	if err := cmp.Or(c.err, authenticate(c)); err != nil {
		return answer{}, err
	}
	if s.revoked && c.Method != openSocketMethod {
		return answer{}, refuse("token_revoked")
	}
	if err := cmp.Or(s.need(m.scope), s.throttle(c, m.perMinute)); err != nil {
		return answer{}, err
	}
	return m.handle(s, c)
}

// RevokeBotToken has the bot token refused, or taken again. The app token, and so the socket, goes on working.
func (s *Server) RevokeBotToken(revoked bool) {
	s.mu.Lock()
	defer s.commit()
	s.revoked = revoked
}

func authenticate(c Call) error {
	token, want := cmp.Or(c.bearer, c.Param("token")), BotToken
	if c.Method == openSocketMethod {
		token, want = c.bearer, AppToken
	}
	switch token {
	case want:
		return nil
	case "":
		return refuse("not_authed")
	case BotToken, AppToken:
		return refuse("not_allowed_token_type")
	}
	return refuse("invalid_auth")
}

func (s *Server) authTest(Call) (answer, error) {
	return answer{URL: s.web.URL + "/", Team: "Home", TeamID: Team, User: "chief", UserID: BotUser, BotID: BotID}, nil
}
