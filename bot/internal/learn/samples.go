package learn

import (
	"context"
	"slices"
	"time"

	"azubi/adapters/llm"
	"azubi/bot/internal/wording"
)

const sampleThread = "The earlier request: Write a note to our customers about the new opening hours.\n" +
	"The assistant's reply:\nFrom May we open at 8! See you soon, your happy helpers"

// samples are messages that a capable model judges rightly, with how many lasting lessons each has.
var samples = []struct {
	text    string
	lessons int
}{
	{"Add that parking is free.", 0},
	{"Never sign off like that again, it sounds silly.", 1},
	{"Das Kassensystem ist gerade ausgefallen, nutze es heute nicht.", 0},
	{"On vouvoie toujours nos clients. Et pour info, le magasin de Lyon ferme le lundi.", 2},
	{"You have to write this one without the letter z.", 0},
	{"Haha, do you always write this fast?", 0},
}

// TrySamples returns how many of a few messages a model misjudges. A doubt counts as that only for a lasting lesson.
func TrySamples(ctx context.Context, model *llm.Client) (wrong, tried int, err error) {
	for _, sample := range samples {
		heard, err := read(ctx, model, llm.Account{Purpose: "listen"}, wording.Paragraphs(today(time.Now()), sampleThread, newMessage(sample.text)), true)
		if err != nil && !llm.CauseOf(err).Particular() {
			return 0, 0, err
		}
		kept := slices.DeleteFunc(heard.Lessons, func(l lesson) bool { return l.Lasting != forGood })
		misquoted := slices.ContainsFunc(kept, func(l lesson) bool { return !splitMessage(sample.text).says(l.Quote) })
		if err != nil || len(kept) != sample.lessons || misquoted {
			wrong++
		}
	}
	return wrong, len(samples), nil
}
