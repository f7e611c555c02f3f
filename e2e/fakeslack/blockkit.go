package fakeslack

// This file is the schema of the part of Block Kit that the fake knows. It refuses any other type.

const (
	maxMessageBlocks = 50
	maxViewBlocks    = 100
	maxTableRows     = 100
	maxTableColumns  = 20
)

func plainText(most int) rule {
	return oneOf(variants{"plain_text": {"text!": chars(1, most), "emoji": is[bool]}})
}

func textObjects(most int) variants {
	return variants{
		"plain_text": {"text!": chars(1, most), "emoji": is[bool]},
		"mrkdwn":     {"text!": chars(1, most), "verbatim": is[bool]},
	}
}

var (
	identifier = chars(1, 255)
	address    = chars(1, 3000)
	nonEmpty   = chars(1, unlimited)
	style      = enum("primary", "danger")
	option     = object(fields{
		"text!": oneOf(textObjects(75)), "value!": chars(1, 150), "description": oneOf(textObjects(75)), "url": address,
	})
	control = fields{"action_id": identifier, "confirm": object(fields{
		"title!": plainText(100), "text!": oneOf(textObjects(300)), "confirm!": plainText(30), "deny!": plainText(30),
		"style": style,
	})}
	picker = control.with(fields{"placeholder": plainText(150), "focus_on_load": is[bool]})

	images  = variants{"image": {"alt_text!": chars(1, 2000), "image_url": address, "slack_file": anything}}
	buttons = variants{
		"button": control.with(fields{
			"text!": plainText(75), "value": chars(1, 2000), "url": address, "style": style,
			"accessibility_label": chars(1, 75),
		}),
		"overflow": control.with(fields{"options!": list(1, 5, option)}),
	}
	pickers = variants{
		"static_select":        picker.with(fields{"options!": list(1, 100, option), "initial_option": option}),
		"radio_buttons":        control.with(fields{"options!": list(1, 10, option), "initial_option": option}),
		"checkboxes":           control.with(fields{"options!": list(1, 10, option), "initial_options": list(1, 10, option)}),
		"datepicker":           picker.with(fields{"initial_date": chars(10, 10)}),
		"timepicker":           picker.with(fields{"initial_time": chars(5, 5), "timezone": nonEmpty}),
		"users_select":         picker.with(fields{"initial_user": identifier}),
		"conversations_select": picker.with(fields{"initial_conversation": identifier, "filter": anything}),
	}
	textInputs = variants{"plain_text_input": picker.with(fields{
		"initial_value": chars(0, 3000), "multiline": is[bool], "min_length": is[uint], "max_length": is[uint],
		"dispatch_action_config": anything,
	})}
)

var (
	spans = list(0, unlimited, oneOf(variants{
		"text":      {"text!": nonEmpty, "style": anything},
		"link":      {"url!": address, "text": is[string], "unsafe": is[bool], "style": anything},
		"emoji":     {"name!": nonEmpty, "unicode": is[string], "skin_tone": is[int], "style": anything},
		"user":      {"user_id!": identifier, "style": anything},
		"usergroup": {"usergroup_id!": identifier, "style": anything},
		"channel":   {"channel_id!": identifier, "style": anything},
		"broadcast": {"range!": enum("here", "channel", "everyone")},
		"date":      {"timestamp!": is[int], "format!": nonEmpty, "url": address, "fallback": is[string]},
	}))
	richSection = variants{"rich_text_section": {"elements!": spans}}
	richText    = variants{"rich_text": {"block_id": identifier, "elements!": list(0, unlimited, oneOf(richSection, variants{
		"rich_text_quote":        {"elements!": spans, "border": is[int]},
		"rich_text_preformatted": {"elements!": spans, "border": is[int], "language": is[string]},
		"rich_text_list": {
			"elements!": list(1, unlimited, oneOf(richSection)), "style!": enum("bullet", "ordered"),
			"indent": is[int], "offset": is[int], "border": is[int],
		},
	}))}}
)

var (
	layoutBlocks = variants{
		"section": {
			"block_id": identifier, "text": oneOf(textObjects(3000)), "fields": list(1, 10, oneOf(textObjects(2000))),
			"accessory": oneOf(buttons, pickers, images), "expand": is[bool],
		},
		"header":  {"block_id": identifier, "text!": plainText(150)},
		"divider": {"block_id": identifier},
		"context": {"block_id": identifier, "elements!": list(1, 10, oneOf(textObjects(3000), images))},
		"actions": {"block_id": identifier, "elements!": list(1, 25, oneOf(buttons, pickers))},
		"image":   images["image"].with(fields{"block_id": identifier, "title": plainText(2000)}),
		"input": {
			"block_id": identifier, "label!": plainText(2000), "element!": oneOf(textInputs, pickers),
			"hint": plainText(2000), "optional": is[bool], "dispatch_action": is[bool],
		},
	}
	messageOnlyBlocks = variants{
		"markdown": {"block_id": identifier, "text!": nonEmpty},
		"table": {
			"block_id": identifier, "column_settings": list(0, maxTableColumns, anything),
			"rows!": list(1, maxTableRows, list(1, maxTableColumns, oneOf(richText, variants{"raw_text": {"text!": nonEmpty}}))),
		},
		"context_actions": {"block_id": identifier, "elements!": list(1, 5, oneOf(variants{
			"feedback_buttons": {"action_id": identifier, "positive_button!": anything, "negative_button!": anything},
			"icon_button":      control.with(fields{"icon!": enum("trash"), "text!": plainText(75), "value": chars(1, 2000)}),
		}))},
	}
	messageBlocks = list(0, maxMessageBlocks, oneOf(layoutBlocks, richText, messageOnlyBlocks))

	anyView = fields{
		"blocks!": list(0, maxViewBlocks, oneOf(layoutBlocks, richText)), "private_metadata": chars(0, 3000),
		"callback_id": chars(0, 255), "external_id": chars(0, 255),
	}
	homeView  = oneOf(variants{"home": anyView})
	modalView = oneOf(variants{"modal": anyView.with(fields{
		"title!": plainText(24), "submit": plainText(24), "close": plainText(24),
		"clear_on_close": is[bool], "notify_on_close": is[bool],
	})})

	streamChunks = list(0, unlimited, oneOf(variants{
		"markdown_text": {"text!": is[string]},
		"plan_update":   {"title!": chars(1, 256)},
		"blocks":        {"blocks!": messageBlocks},
		"task_update": {
			"id!": identifier, "title!": chars(1, 256), "status!": enum("pending", "in_progress", "complete", "error"),
			"details": chars(0, 256), "output": chars(0, 256), "sources": list(0, unlimited, anything),
		},
	}))
)
