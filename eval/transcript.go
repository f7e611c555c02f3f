package eval

import (
	"encoding/json"

	"chief/agent"
	"chief/storage"
	"chief/storage/ledger"
	"chief/words"
)

const maxTranscriptLine = 600

// transcript tells what was said and done, a line for each message, call and result.
func (t *trial) transcript(r storage.Reader) ([]string, error) {
	var lines []string
	for i, id := range t.runs {
		lines = append(lines, "person: "+t.web.fill(t.messages[i]))
		steps, err := ledger.Steps(r, id)
		if err != nil {
			return nil, err
		}
		for _, step := range steps {
			told, err := tell(step)
			if err != nil {
				return nil, err
			}
			lines = append(lines, told...)
		}
	}
	for i, line := range lines {
		lines[i] = words.Line(line, maxTranscriptLine)
	}
	return lines, nil
}

func tell(stored ledger.StoredStep) (lines []string, err error) {
	var step agent.Step
	if err := json.Unmarshal(stored.Body, &step); err != nil {
		return nil, err
	}
	if text := step.Reply.Message.Text(); text != "" {
		lines = append(lines, "model: "+text)
	}
	for _, call := range step.Reply.Message.Calls() {
		lines = append(lines, "call: "+call.Name+" "+string(call.Args))
	}
	for _, call := range stored.Results {
		var result agent.Result
		if err := json.Unmarshal(call.Body, &result); err != nil {
			return nil, err
		}
		if result.Error != "" {
			lines = append(lines, "error: "+result.Error)
		} else {
			lines = append(lines, "result: "+string(result.Output))
		}
	}
	if step.Objection != "" {
		lines = append(lines, "review: "+step.Objection)
	}
	return lines, nil
}
