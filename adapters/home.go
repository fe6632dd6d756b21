package adapters

// Home is a person's own page, for a platform that has one.
type Home struct {
	Sections []Section
}

// Section is a list under a title.
type Section struct {
	Title string
	Items []Item
	// Remark is plain text for below the items, such as how to begin.
	Remark string
}

// Item is Markdown, as in a [Reply], with the buttons that belong to it.
type Item struct {
	Text    string
	Buttons []Button
}

// Button stands for what a person could also do in chat. It has a Command or a Target.
type Button struct {
	Label string
	// Command counts as written in the person's direct chat.
	Command string
	// Target is a question or card. A press counts as a [Choice] there, with this Yes.
	Target string
	Yes    bool
	// Confirm, unless it is zero, is asked before the press counts.
	Confirm Form
}

// Form has the words of a dialog. All are plain text.
type Form struct {
	Title, Question, Hint string
	Submit, Cancel        string
}

// Forms are the dialogs in which a person writes to the bot.
type Forms struct {
	// Feedback asks what was wrong with an answer, and Ask what someone wants to know about a message.
	Feedback, Ask Form
}
