package slackdouble

// A shape says which fields a block, or a part of one, may have. It follows @slack/types and the Block Kit reference.
type shape map[string]rule

// A rule is for one field. With none of most and holds, any value will do.
type rule struct {
	needed bool
	// most is in characters for a string or a text object, and in items for a list.
	most int
	// holds names the shapes that the value or its items may have. The type of an item picks one.
	holds []string
}

func needs(most int, holds ...string) rule { return rule{needed: true, most: most, holds: holds} }
func may(most int, holds ...string) rule   { return rule{most: most, holds: holds} }

// unlimited is for what Slack states no limit on.
const unlimited = 1 << 30

var (
	spans   = []string{"text", "link", "emoji", "user", "usergroup", "broadcast", "channel"}
	layouts = []string{"rich_text", "section", "context", "actions", "header", "divider"}
	id      = may(255)
	free    = rule{}
)

func label(most int) rule { return needs(most, "plain_text") }

var shapes = map[string]shape{
	"message": {"blocks": needs(50, append([]string{"table", "context_actions"}, layouts...)...)},
	"home":    {"blocks": needs(100, layouts...), "private_metadata": may(3000), "callback_id": id},
	"modal": {
		"blocks": needs(100, append([]string{"input"}, layouts...)...), "private_metadata": may(3000), "callback_id": id,
		"title": label(24), "submit": label(24), "close": may(24, "plain_text"), "notify_on_close": free, "clear_on_close": free,
	},

	"divider":         {"block_id": id},
	"header":          {"block_id": id, "text": label(150)},
	"section":         {"block_id": id, "text": needs(3000, "plain_text", "mrkdwn"), "accessory": may(0, "button")},
	"context":         {"block_id": id, "elements": needs(10, "plain_text", "mrkdwn")},
	"actions":         {"block_id": id, "elements": needs(25, "button")},
	"context_actions": {"block_id": id, "elements": needs(5, "feedback_buttons")},
	"input":           {"block_id": id, "label": label(2000), "hint": may(2000, "plain_text"), "element": needs(0, "plain_text_input"), "optional": free},
	"table":           {"block_id": id, "rows": needs(100, "row"), "column_settings": may(20, "column")},
	"row":             {"cells": needs(20, "rich_text", "raw_text")},
	"column":          {"align": free, "is_wrapped": free},

	"rich_text":              {"block_id": id, "elements": needs(unlimited, "rich_text_section", "rich_text_list", "rich_text_quote", "rich_text_preformatted")},
	"rich_text_section":      {"elements": needs(unlimited, spans...)},
	"rich_text_quote":        {"elements": needs(unlimited, spans...), "border": free},
	"rich_text_preformatted": {"elements": needs(unlimited, "text", "link"), "border": free},
	"rich_text_list":         {"elements": needs(unlimited, "rich_text_section"), "style": needs(7), "indent": free, "offset": free, "border": free},

	"text":      {"text": needs(unlimited), "style": may(0, "style")},
	"link":      {"url": needs(unlimited), "text": may(unlimited), "style": may(0, "style")},
	"style":     {"bold": free, "italic": free, "strike": free, "code": free},
	"emoji":     {"name": needs(100)},
	"user":      {"user_id": needs(255)},
	"usergroup": {"usergroup_id": needs(255)},
	"broadcast": {"range": needs(8)},
	"channel":   {"channel_id": needs(255)},

	"plain_text": {"text": needs(3000), "emoji": free},
	"mrkdwn":     {"text": needs(3000), "verbatim": free},
	"raw_text":   {"text": needs(unlimited)},

	"button":           {"action_id": id, "text": label(75), "value": may(2000), "style": may(7), "confirm": may(0, "confirm")},
	"confirm":          {"title": label(100), "text": label(300), "confirm": label(30), "deny": label(30)},
	"feedback_buttons": {"action_id": id, "positive_button": needs(0, "thumb"), "negative_button": needs(0, "thumb")},
	"thumb":            {"text": label(75), "value": needs(2000), "accessibility_label": may(75)},
	"plain_text_input": {"action_id": id, "multiline": free},
}
