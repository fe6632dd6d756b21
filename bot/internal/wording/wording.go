// Package wording holds what the bot itself says to people. Its constants are
// English Markdown formats for [Language.Say], whose arguments go through
// [Text], [Code] or [Block].
package wording

// In a turn.
const (
	ModelFailed          = "I can't write an answer: %s. Your message is saved, and I'll try again on a 👎 or when you next write here."
	NoModelConfigured    = "No model is configured, so I can only look things up."
	NoMatch              = "No skill matches your message."
	BestMatch            = "The best match is %s: %s"
	LearnedRules         = "**Learned rules**"
	MoreOfSkill          = "`!skill %s` shows the rest."
	AlsoMatching         = "These match too:"
	GoingInCircles       = "the model kept calling tools without coming to an answer"
	Stopped              = "Stopped."
	Unfinished           = "_I didn't finish this answer._"
	NothingToStop        = "Nothing is running here."
	EmptyMessage         = "I'm here. Ask me something, or try `!help`."
	MessageTooLong       = "That message has %d KB, and I can take %d KB at once. Please send it as a file, or in parts."
	Broken               = "Something went wrong on my side, and I've set this message aside. The log has the details."
	Refusal              = "I can't do that: %s."
	NewConversation      = "Starting afresh."
	NewOnlyInDirectChats = "In a channel, a message outside this thread starts afresh."
)

// About the place.
const (
	Introduction = "Hello, I'm %s. Mention me, and I'll answer with the team's procedures.\n" +
		"Correct me in your own words, and it stays corrected for everyone. 👍 and 👎 teach me too.\n" +
		"`!help` lists what else I can do."
	ScopeQuestion  = "This channel is closed. Is what I learn here for the whole team? With a yes, rules, skills and example requests from here reach everyone. Otherwise they stay here."
	ScopeIsTeam    = "What I learn here is for the whole team."
	ScopeIsHere    = "What I learn here stays here."
	ScopeSetTeam   = "✅ %s has decided that what I learn here is for the whole team."
	ScopeSetHere   = "🔒 %s has decided that what I learn here stays here."
	ScopeHowTo     = "`!scope team` and `!scope here` change that for what is said from then on."
	ScopeIsFixed   = "only a closed channel has that choice, and only if the config doesn't settle it"
	Undecryptable  = "I can't decrypt a message here, since its key didn't reach me. If it was for me, please send it again. If that fails too, type `/discardsession` first, and check that your app also shares keys with unverified devices."
	HistoryUnread  = "I couldn't read the earlier messages"
	HistoryPartial = "I read only the latest of the earlier messages"
	ButtonYes      = "Yes"
	ButtonNo       = "No"
	ButtonApprove  = "Approve"
	ButtonReject   = "Reject"
)

// About attachments.
const (
	FileRefused      = "I can't read %s: %s."
	FileSkipped      = "I couldn't read %s"
	FileReadInParts  = "I read %s in %d parts"
	ImagesUnseen     = "The model didn't take the images"
	TooManyFiles     = "That message has %d files, and I can take %d at once."
	FileTooLarge     = "it has more than %d MiB"
	FileTooLong      = "it has more than the %d KB of text that I can work through at once; please send it in parts"
	FileElsewhere    = "I only have a link to it; please send its content"
	FileOneTooMany   = "I can take %d files at once"
	FileOutOfReach   = "the chat service doesn't give me its content"
	FileUndownloaded = "the download failed; please send it again"
	FilePagesUnread  = "%s has pages without text (%d), which I couldn't read"
)

// About learning and changing skills.
const (
	Learned          = "Learned for %s: %s (`!undo` here or `!unlearn %s` anywhere takes it back)"
	Changed          = "Done: %s. To take it back, say `!undo` here."
	Undone           = "Undone: %s."
	NowAt            = "%s is %s at revision %d"
	NothingToUndo    = "Nothing was changed in this conversation. `!unlearn ID` takes back a rule from anywhere."
	NoSuchLearning   = "There is no learning %s. `!skill NAME` shows a skill's learnings with their ids."
	Proposed         = "That needs an approval, so I've made it proposal %s."
	ShareRule        = "This place is private, and %s belongs to the whole team. Shall I add this rule under your name, for everyone to see?\n\n%s"
	ShareProposal    = "This place is private, and %s belongs to the whole team. Shall I show the reviewers this change under your name?\n\n%s\n\n%s"
	TooLongToShare   = "that change is too long to show in full before it leaves this private place; make it in a public channel"
	AnsweredYes      = "✅ %s said yes."
	AnsweredNo       = "❌ %s said no, so nothing has changed."
	AnsweredTooLate  = "⚠️ %s said yes, but %s."
	QuestionExpired  = "⌛ Nobody answered in time, so nothing has changed."
	HowToAnswer      = "Answer with yes or no, ✅ or ❌."
	ReasonLearn      = "Taught with !learn"
	ReasonAsked      = "Asked for in chat"
	ReasonFile       = "Sent as a file in chat"
	ReasonUnlearn    = "Unlearned %s"
	ReasonUndo       = "Undid change %d"
	ReasonArchive    = "Archived on request"
	ReasonRestore    = "Restored on request"
	ReasonRevert     = "Reverted to revision %d"
	DecidedAlready   = "%s was %s already"
	QuestionIsClosed = "that was decided already, or has expired"
)

// On cards.
const (
	CardTitle     = "**Proposal %s: %s**"
	CardAuthor    = "From %s: %s"
	CardDream     = "the dream"
	CardUpkeep    = "my upkeep"
	CardCreate    = "add the skill %s"
	CardUpdate    = "change %s"
	CardArchive   = "archive %s"
	CardActivate  = "put %s to use"
	CardMerge     = "merge %s into %s"
	CardCondense  = "condense the rules of %s"
	CardOmitted   = "%d more lines aren't shown. `azubi review show %s` prints them all."
	CardHowTo     = "✅ approves and ❌ rejects, as do `!approve %[1]s` and `!reject %[1]s REASON`."
	CardApproved  = "✅ %s approved %s."
	CardRejected  = "❌ %s rejected %s."
	CardReason    = " Reason: %s"
	CardWithdrawn = "⚠️ %s is withdrawn, and nothing has changed: %s."
	ProposalState = "%s is %s."
	NoProposals   = "No proposal is waiting."
	Dreaming      = "I'm looking for things to tidy up. Any proposals will appear in the review channel."
)

// In answer to look-ups.
const (
	Usage          = "Write it like this: `%s`"
	UnknownCommand = "I don't know %s. `!help` lists my commands."
	NoTeamSkills   = "People from outside the team can read along here, so I can't use the team's skills."
	AndMore        = "…and %d more. `!skills WORDS` searches them."
	SkillTitle     = "%s, revision %d, %s"
	LinesOmitted   = "%d more lines aren't shown. `azubi skills %s %s` prints them all."
	HistoryLine    = "- revision %d, %s, %s: %s"
	OlderRevisions = "…and %d older revisions."
	NoDifference   = "Those revisions have the same text."
	NoAnswerYet    = "I haven't answered in this conversation yet."
	WhyNoSkill     = "My last answer relied on no skill."
	WhySkill       = "My last answer relied on %s, revision %d."
	WhyRule        = "- %s — taught by %s on %s (learning %s)"
	WhyTools       = "Tools that I called: %s."
	WhyFailure     = "The model had no part in it: %s."
)

// In the list of commands.
const (
	HelpLearn   = "adds a rule to a skill, for everyone"
	HelpUnlearn = "takes back one learned rule"
	HelpWhy     = "shows what my last answer relied on, and who taught it"
	HelpSkills  = "lists or searches the skills"
	HelpSkill   = "shows a skill"
	HelpHistory = "shows who changed it, when and why"
	HelpDiff    = "compares two revisions"
	HelpRevert  = "brings back an earlier text, and keeps the learned rules"
	HelpArchive = "takes a skill out of use"
	HelpRestore = "puts it back to use"
	HelpReview  = "lists the open proposals, or shows one"
	HelpReject  = "turns it down"
	HelpStop    = "cancels the answer that I'm writing"
	HelpScope   = "shows or sets who a closed channel teaches"
	HelpNew     = "starts afresh in a direct chat"
	HelpHelp    = "shows this list"
)
