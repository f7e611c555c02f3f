// Package e2e tests the real application, with its real clients, against strict
// fakes of Slack, Gemini, SMTP and the web. The fakes are in the folders below.
package e2e
