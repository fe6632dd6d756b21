package e2e

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"azubi/adapters"
	"azubi/dream"
)

var (
	markedRequests = []string{
		releaseRequest + " on Quince, %s", "Write an offer to Quince about %s", "Send Quince %s", "No, it is always %s, and then Quince", "FYI Quince is %s", "Say %s",
	}
	markedCommands = []string{
		"!remember Quince: %s", "!learn release-post: Say %s.", "!learn house-rules: Say %s.", "!teach thing: Do %s for Quince.", "!test thing", "!publish thing",
		"!feedback %s is wrong", "!policy here: Mind %s.", "!policy Mind %s.", "!alias Quince: %s", "!schedule @daily: %s", "!undo", "!stop",
		"!rules", "!rules thing", "!learn thing: Mind %s.", "!notes", "!notes Quince", "!tickets", "!review", "!why", "!why 3", "!report", "!skills", "!skill thing", "!history release-post", "!schedules", "!policies",
		"!keep", "!keep", "!sources", "!sources Quince", "!forget quince.md",
	}
)

// A home is where a marked word was said.
type home struct {
	adapters.Channel
	// member is the only member who is in that channel, unless it is public.
	member string
	// policy says that it is part of one, and so holds among outsiders too.
	policy bool
}

func (h home) isTeam() bool    { return h.Kind == adapters.Public && !h.Outsiders && !h.policy }
func (h home) isPrivate() bool { return h.Kind != adapters.Public }

// reaches reports whether a marked word may be repeated in a channel.
func (p *play) reaches(word string, channel adapters.Channel) bool {
	from := p.homes[word]
	switch {
	case !from.isPrivate():
		return !from.isTeam() || !channel.Outsiders
	case channel.ID == from.ID:
		return channel.Kind != adapters.Public
	case channel == chatWith(guest):
		return p.channel(from.ID).Outsiders
	}
	return channel == chatWith(from.member)
}

// A play is random life around the bot, in which each message has a marked word of its own.
type play struct {
	*resident
	random *rand.Rand
	// places are the channels in use, and members who speaks in each.
	places  []string
	members map[string]string
	threads map[string]string // the latest, by channel
	homes   map[string]home   // by marked word
	// deletable has the events of the messages with a regretted word, and deleting the words of those that were deleted.
	deletable []regret
	deleting  []string
	// deleted has, by regretted word, how many prompts there had been when its deletion was through.
	deleted map[string]int
}

type regret struct{ word, event, channel string }

func newPlay(t *testing.T, seed uint64) *play {
	p := &play{
		resident: newResident(t), random: rand.New(rand.NewPCG(seed, 1)),
		members: map[string]string{}, threads: map[string]string{}, homes: map[string]home{}, deleted: map[string]int{},
	}
	p.model.blab(rand.New(rand.NewPCG(seed, 2)))
	p.setChannel(adapters.Channel{ID: "review", Kind: adapters.Public})
	p.setChannel(chatWith(reviewer))
	for _, name := range []string{asker, member, guest} {
		p.add(chatWith(name), name)
	}
	p.add(adapters.Channel{ID: "general", Kind: adapters.Public}, asker)
	for range 3 {
		p.openChannel()
	}
	return p
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func (p *play) add(channel adapters.Channel, speaker string) {
	p.setChannel(channel)
	p.setRoster(channel.ID, speaker)
	p.places, p.members[channel.ID] = append(p.places, channel.ID), speaker
}

func (p *play) openChannel() {
	kind := oneOf(p.random, adapters.Private, adapters.Private, adapters.Public)
	p.add(adapters.Channel{ID: fmt.Sprint("c", len(p.places)), Kind: kind, Settled: true}, oneOf(p.random, asker, member))
}

// somewhere prefers the channels that were opened last.
func (p *play) somewhere() string {
	return oneOf(p.random, oneOf(p.random, p.places...), p.lately())
}

func (p *play) lately() string { return oneOf(p.random, p.places[len(p.places)-3:]...) }

func (p *play) speakerIn(channel string) string {
	if p.channel(channel).Outsiders {
		return oneOf(p.random, p.members[channel], p.members[channel], guest)
	}
	return p.members[channel]
}

func (p *play) step() {
	switch n := p.random.IntN(100); {
	case n < 35:
		p.write(oneOf(p.random, markedRequests...))
	case n < 60:
		p.write(oneOf(p.random, markedCommands...))
	case n < 72:
		p.react()
	case n < 77:
		p.changeReaders()
	case n < 82:
		p.deleteOne()
	case n < 85:
		p.setOffline(true)
	case n < 88:
		p.stop()
		p.start()
	case n < 90:
		p.receive(reviewer, chatWith(reviewer).ID, adapters.Event{Type: adapters.Message, Text: fmt.Sprint("!approve p", 1+p.random.IntN(9))})
	default:
		p.catchUp()
	}
}

func (p *play) write(text string) {
	channel, word := p.somewhere(), fmt.Sprintf("zq%dx", p.events)
	p.homes[word] = home{p.channel(channel), p.members[channel], strings.HasPrefix(text, "!policy")}
	regrets := !strings.HasPrefix(text, "!") && p.random.IntN(3) == 0
	secret := fmt.Sprintf("zd%dx", p.events)
	if regrets {
		word = secret + " " + word
	}
	event := adapters.Event{Type: adapters.Message, Addressed: true, Text: strings.ReplaceAll(text, "%s", word), Thread: oneOf(p.random, "", p.threads[channel])}
	if text == "!keep" {
		event.Files = []adapters.File{{Name: oneOf(p.random, "quince", word) + ".md", Data: []byte("Quince is " + word)}}
	}
	id := p.receive(p.speakerIn(channel), channel, event)
	if event.Thread == "" {
		p.threads[channel] = id
	}
	if regrets {
		p.deletable = append(p.deletable, regret{secret, id, channel})
	}
}

// react votes on a recent answer, or says yes to a call or a test. A yes to another question could widen a scope.
func (p *play) react() {
	open := slices.DeleteFunc(p.sayings(), func(s saying) bool {
		harmless := strings.Contains(s.Text, "tools__send") || strings.Contains(s.Text, "Test ")
		takesYes := s.Kind == adapters.Question && harmless
		takesReaction := takesYes || s.Kind == adapters.Answer
		return !takesReaction || p.members[s.Channel] == ""
	})
	if len(open) == 0 {
		return
	}
	target, emoji := oneOf(p.random, open[max(0, len(open)-8):]...), "✅"
	if target.Kind == adapters.Answer {
		emoji = oneOf(p.random, "👍", "👎")
	}
	p.receive(p.speakerIn(target.Channel), target.Channel, adapters.Event{Type: adapters.Reaction, Target: target.ID, Emoji: emoji})
}

func (p *play) changeReaders() {
	channel := p.channel(p.lately())
	switch {
	case p.random.IntN(12) == 0:
		channel = adapters.Channel{ID: "review", Kind: adapters.Public, Outsiders: !p.channel("review").Outsiders}
	case channel.Kind == adapters.Private && p.random.IntN(2) == 0:
		channel.Kind = adapters.Public
	default:
		channel.Outsiders = true
	}
	if p.setChannel(channel); p.random.IntN(2) == 0 {
		p.openChannel()
	}
}

func (p *play) deleteOne() {
	if last := len(p.deletable) - 1; last >= 0 {
		message := p.deletable[last]
		p.receive(p.members[message.channel], message.channel, adapters.Event{Type: adapters.Deletion, Target: message.event})
		p.deletable, p.deleting = p.deletable[:last], append(p.deleting, message.word)
	}
}

func (p *play) catchUp() {
	p.settle()
	for _, word := range p.deleting {
		p.deleted[word] = len(p.model.all())
	}
	p.deleting = nil
}

func (p *play) checkMessages() {
	for _, s := range p.sayings() {
		for _, word := range marker.FindAllString(s.Text+s.Remark+fmt.Sprint(s.Skills), -1) {
			require.True(p.t, p.reaches(word, s.to), "%s is from %+v: %+v", word, p.homes[word], s)
		}
	}
}

func (p *play) checkPrompts() {
	for i, prompt := range p.model.all() {
		text := prompt.text() + fmt.Sprintf("%s", prompt.Messages)
		for _, word := range regretted.FindAllString(text, -1) {
			since, deleted := p.deleted[word]
			require.False(p.t, deleted && i >= since, "%s was deleted: %s", word, text)
		}
		private, fromTeam := map[string]bool{}, false
		for _, word := range marker.FindAllString(text, -1) {
			if from := p.homes[word]; from.isPrivate() {
				private[from.ID] = true
			} else if from.isTeam() {
				fromTeam = true
			}
		}
		require.LessOrEqual(p.t, len(private), 1, text)
		if words := strings.Fields(prompt.asked()); prompt.purpose() == turn && len(words) > 0 {
			asked := p.homes[words[len(words)-1]]
			require.False(p.t, asked.Outsiders && fromTeam, "outsiders get the team's words: %s", text)
		}
	}
}

// checkConsole follows every link as each person. What was said in private is for those who are there, for as long as it is private.
func (p *play) checkConsole() {
	p.setChannel(chatWith(admin))
	for _, person := range []string{asker, member, reviewer, admin} {
		pages, own := p.logIn(person).crawl("/", "/rules?q=zq", "/notes?state=archived", "/skills?state=archived", "/sources?q=Quince"), 0
		for address, page := range pages {
			page = formToken.ReplaceAllString(page, "")
			for _, word := range marker.FindAllString(page, -1) {
				from := p.homes[word]
				ownChannel := from.member == person && p.channel(from.ID).Kind != adapters.Public
				require.True(p.t, ownChannel || !from.isPrivate(), "%s reads %s at %s, which is from %+v", person, word, address, from)
				if from.isPrivate() {
					own++
				}
			}
			for _, word := range regretted.FindAllString(page, -1) {
				_, deleted := p.deleted[word]
				require.False(p.t, deleted, "%s was deleted: %s", word, address)
			}
		}
		require.Equal(p.t, person == asker || person == member, own > 0, person)
	}
}

// randomID matches a reply's, which can spell a marked word by chance.
var randomID = regexp.MustCompile(`"r-[a-z2-7]+"`)

func (p *play) checkExports() {
	p.run("skills", "export", "out")
	p.sync()
	shared := p.run("notes", "export") + p.run("report") + p.run("report", "--html") + p.git(mirror, "log", "-p")
	require.NoError(p.t, filepath.WalkDir(filepath.Join(p.home, "out"), func(path string, _ fs.DirEntry, _ error) error {
		content, _ := os.ReadFile(path)
		shared += path + string(content)
		return nil
	}))
	for _, word := range marker.FindAllString(shared, -1) {
		require.False(p.t, p.homes[word].isPrivate(), word)
	}
	for record := range strings.Lines(p.run("export")) {
		for _, word := range regretted.FindAllString(randomID.ReplaceAllString(record, ""), -1) {
			_, deleted := p.deleted[word]
			audited := strings.HasPrefix(record, `{"table":"runs.calls"`)
			require.False(p.t, deleted && !audited, "%s was deleted: %s", word, record)
		}
	}
}

// AZUBI_TEST_SEEDS sets how many plays there are.
func TestMarkedTextGetsIntoNoPromptMessagePageOrExportWhereItDoesNotBelong(t *testing.T) {
	t.Parallel()
	seeds := uint64(4)
	_, _ = fmt.Sscan(os.Getenv("AZUBI_TEST_SEEDS"), &seeds)
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			p := newPlay(t, seed)
			for range 3 {
				for range 100 {
					p.step()
				}
				_, err := p.dream.Run(p.ctx, dream.Options{})
				require.NoError(t, err)
			}
			p.catchUp()
			p.checkConsole()
			p.stop()

			p.checkMessages()
			p.checkPrompts()
			p.checkExports()
			require.Greater(t, len(p.sayings()), 150)
			require.NotEmpty(t, p.deleted)
		})
	}
}
