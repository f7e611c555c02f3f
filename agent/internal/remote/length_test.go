package remote

import "testing"

type refusal struct {
	status int
	words  string
}

func TestAnOverflowIsKnownInEveryProvidersWords(t *testing.T) {
	for provider, r := range map[string]refusal{
		"OpenAI":          {400, "Your input exceeds the context window of this model."},
		"OpenAI, limit":   {400, "Input tokens exceed the configured limit of 272000 tokens."},
		"OpenAI, string":  {400, "Invalid 'messages[1].content': string too long. Expected a string with maximum length 10485760"},
		"OpenAI, minute":  {429, "Request too large for gpt-4o in organization org-1 on tokens per min (TPM): Limit 30000, Requested 45000."},
		"Anthropic":       {400, "prompt is too long: 213462 tokens > 200000 maximum"},
		"Bedrock":         {400, "Input is too long for requested model."},
		"Gemini":          {400, "The input token count (1196265) exceeds the maximum number of tokens allowed (1048575)"},
		"Gemini, bytes":   {400, "Request payload size exceeds the limit: 104857600 bytes."},
		"xAI":             {400, "This model's maximum prompt length is 131072 but the request contains 537812 tokens."},
		"Groq":            {400, "Please reduce the length of the messages or completion."},
		"Cerebras":        {413, ""},
		"Mistral":         {400, "Prompt contains 40000 tokens and 0 draft tokens, too large for model with 32768 maximum context length"},
		"Copilot":         {400, "prompt token count of 130000 exceeds the limit of 128000"},
		"Kimi":            {400, "Invalid request: Your request exceeded model token limit: 262144"},
		"MiniMax":         {400, "invalid params, context window exceeds limit"},
		"Qwen":            {400, "Range of input length should be [1, 129024]"},
		"Z.ai":            {400, "Prompt exceeds max length"},
		"Cohere":          {400, "too many tokens: total number of tokens in the prompt cannot exceed 128000"},
		"Together":        {422, "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 8193."},
		"llama.cpp":       {400, "exceed_context_size_error"},
		"llama.cpp, late": {500, "Context size has been exceeded."},
		"LM Studio":       {400, "The number of tokens to keep from the initial prompt is greater than the context length"},
		"vLLM":            {400, "The decoder prompt (length 9000) is longer than the maximum model length of 8192."},
	} {
		if !TooLong(r.status, r.words) {
			t.Errorf("%s: %q is not taken for an overflow", provider, r.words)
		}
	}
}

func TestOtherLimitsAreNoOverflow(t *testing.T) {
	for _, r := range []refusal{
		{429, "Too many tokens, please wait before trying again."},
		{429, "Rate limit reached on tokens per min (TPM): Limit 30000, Used 29000, Requested 2000."},
		{400, "Invalid 'messages[2].tool_calls[0].id': string too long. Expected a string with maximum length 40"},
		{400, "The image is too large."},
		{500, "context deadline exceeded"},
		{504, "The request took too long."},
		{500, "The request took too long."},
	} {
		if TooLong(r.status, r.words) {
			t.Errorf("%q is taken for an overflow", r.words)
		}
	}
}
