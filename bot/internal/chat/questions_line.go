package chat

import (
	"slices"

	"azubi/adapters"
	"azubi/bot/internal/origin"
	"azubi/skills/access"
	"azubi/storage"
)

// This file decides which question a bare yes or no is meant for.

const (
	// latest has, by place, the question that was asked last, until the talk moves on.
	latest storage.Table[string] = "questions.latest"
	// lines has, by place, the questions that can be answered one after the other, oldest first.
	lines storage.Table[[]string] = "questions.lines"

	longestLine = 10
)

func lineUp(tx *storage.Tx, place origin.Place, id string) {
	line := slices.DeleteFunc(lineAt(tx, lineKey(place)), func(other string) bool { return other == id || !IsOpen(tx, other) })
	lines.Put(tx, lineKey(place), append(line[max(0, len(line)-longestLine+1):], id))
	latest.Put(tx, lineKey(place), id)
}

// ComeBackTo lets the next bare yes or no in a place answer a question from which the talk had moved on.
func ComeBackTo(tx *storage.Tx, place origin.Place, id string) { lineUp(tx, place, id) }

func lineAt(tx *storage.Tx, key string) []string {
	line, _ := lines.Get(tx, key)
	if id, ok := latest.Get(tx, key); ok && !slices.Contains(line, id) { // an earlier release has asked it
		return append(line, id)
	}
	return line
}

// LatestQuestion returns the open question that someone's bare yes or no in a place
// would answer: the last one that isn't another person's, or else the last one.
func LatestQuestion(tx *storage.Tx, place origin.Place, user access.UserID) string {
	if !latest.Has(tx, lineKey(place)) {
		return ""
	}
	line := lineAt(tx, lineKey(place))
	theirs, ok := lastOpen(tx, line, func(q Question) bool { return q.Needs != access.Consent || q.Target.Owner == user })
	if !ok {
		theirs, _ = lastOpen(tx, line, func(Question) bool { return true })
	}
	return theirs.ID
}

// LastQuestionOf returns someone's last open question of a kind in a place, even if one message has moved on from it.
func LastQuestionOf(tx *storage.Tx, place origin.Place, user access.UserID, kind string) (Question, bool) {
	return lastOpen(tx, lineAt(tx, lineKey(place)), func(q Question) bool { return q.Kind == kind && q.Target.Owner == user })
}

// StillMeant returns the question that a bare answer goes to, if it came while id was the latest.
// Of two quick answers, the first closes that one, and the second goes to a casual one before it.
func (qs *Questions) StillMeant(tx *storage.Tx, from origin.Origin, id string) string {
	line := lineAt(tx, lineKey(from.Place))
	position := slices.Index(line, id)
	if position < 0 || IsOpen(tx, id) {
		return id
	}
	if earlier, ok := lastOpen(tx, line[:position], func(q Question) bool { return q.Target.Owner == from.Actor.ID }); ok && qs.isCasual(tx, earlier.ID) {
		return earlier.ID
	}
	return id
}

func lastOpen(tx *storage.Tx, ids []string, wanted func(Question) bool) (Question, bool) {
	for _, id := range slices.Backward(ids) {
		if question, ok := questions.Get(tx, id); ok && !question.Closed && wanted(question) {
			return question, true
		}
	}
	return Question{}, false
}

// IsCasualFor reports whether a question is about what to learn, and is this person's to answer.
func (qs *Questions) IsCasualFor(tx *storage.Tx, id string, user access.UserID) bool {
	question, _ := questions.Get(tx, id)
	return qs.handlers[question.Kind].Casual && question.Target.Owner == user
}

func (qs *Questions) isCasual(tx *storage.Tx, id string) bool {
	question, _ := questions.Get(tx, id)
	return qs.handlers[question.Kind].Casual
}

// MoveOn notes that the talk has gone on, so a later yes means something else, in the place and outside its channel's
// threads. The questions still take reactions. The casual ones stay in line if this very message draws another question.
func (qs *Questions) MoveOn(tx *storage.Tx, place origin.Place) {
	channel := place
	channel.Thread = ""
	for _, key := range slices.Compact([]string{lineKey(place), lineKey(channel)}) {
		if latest.Has(tx, key) {
			lines.Put(tx, key, slices.DeleteFunc(lineAt(tx, key), func(id string) bool { return !qs.isCasual(tx, id) }))
			latest.Delete(tx, key)
		} else if lines.Has(tx, key) {
			lines.Delete(tx, key)
		}
	}
}

// lineKey leaves out a direct chat's channel, which isn't known before the bot has written there.
func lineKey(place origin.Place) string {
	if place.Channel.Kind == adapters.Direct {
		place.Channel.ID = ""
	}
	return place.Key()
}
