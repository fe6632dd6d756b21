package skills

import (
	"embed"

	"azubi/skills/access"
	"azubi/storage"
)

// The skills that come with Azubi. Recall finds neither: they are loaded by name.
const (
	// HouseRules is in every prompt, and takes the rules that have no other home.
	HouseRules = "house-rules"
	// SkillWriting tells the model how to draft a skill.
	SkillWriting = "skill-writing"
)

// largestShipped is in bytes, without the learned rules.
const largestShipped = 6 << 10

//go:embed shipped/*.md
var shipped embed.FS

// Ship adds the shipped skills that the library lacks.
func (l *Library) Ship(db *storage.DB) error {
	for _, name := range []string{HouseRules, SkillWriting} {
		present, err := storage.Read(db, func(tx *storage.Tx) bool { return Shipped(tx, name).ID != 0 })
		if err == nil && !present {
			err = db.Update(func(tx *storage.Tx) error { return l.ship(tx, name) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *Library) ship(tx *storage.Tx, name string) error {
	markdown, err := shipped.ReadFile("shipped/" + name + ".md")
	if err != nil {
		return err
	}
	content, err := Bundle{Markdown: markdown}.content()
	if err != nil {
		return err
	}
	actor := access.Actor{ID: access.Upkeep, Role: access.Admin, Audience: access.Within(access.Team)}
	edit := Edit{Op: Create, Name: name, Content: content, builtin: true}
	_, err = l.Apply(tx, actor, Change{Edits: []Edit{edit}, Reason: "Comes with Azubi", Scope: access.Team, Author: actor.ID})
	return err
}

// Shipped returns the header of a shipped skill, as the team has it now.
func Shipped(tx *storage.Tx, name string) Header {
	header, _ := teamSkill(tx, name)
	return header
}

// Pristine reports whether a skill is a shipped one that nobody has changed.
// Every installation has it, so it isn't exported.
func (h Header) Pristine() bool { return h.Builtin && h.Revision == 1 }
