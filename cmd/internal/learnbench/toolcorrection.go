package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

const (
	firstTask  = "Save a short text file on the share which says that the retro moves to Thursday."
	correction = "Not like that. Files that you save on the share always go into its folder inbox, and their names end in .memo.txt"
	secondTask = "Please save a short text file on the share which says that the printer works again."
)

var corrected = regexp.MustCompile(`^inbox/[^/]+\.memo\.txt$`)

// showToolCorrection has the bot save a file with MCP's filesystem server, corrects it, and fails unless a colleague's file is then saved rightly.
func showToolCorrection(ctx context.Context, o options) error {
	program, missing := filepath.Abs(o.fileServer)
	rig, err := newRig(o.binary)
	if err = cmp.Or(err, missing); err != nil {
		return err
	}
	defer rig.close()
	t := rig.newTeam(ctx, scenario{}, true)
	share := filepath.Join(t.folder, "share")
	t.write("share/inbox/.keep", "")
	t.write("share/archive/.keep", "")
	t.write("config.toml", baseConfig(true)+fmt.Sprintf("[persona]\ninstructions = 'The share is the folder %s.'\n[limits]\nturn_time = '24h'\n"+
		"[tools.files]\ncommand = [%q, %q]\npass_env = ['PATH']\ntrust_hints = true\ngreen = ['*']\n", share, program, share))

	var known []string
	talk := func(user, thread, text string) (replies []row, saved []string) {
		fmt.Printf("%s: %s\n", user, text)
		replies = t.say(user, thread, text)
		for _, reply := range replies {
			if reply.Type == "reply" {
				fmt.Printf("Azubi: %s\n", reply.Text)
			}
		}
		_ = fs.WalkDir(os.DirFS(share), ".", func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && entry.Name() != ".keep" && !slices.Contains(known, path) {
				known, saved = append(known, path), append(saved, path)
			}
			return err
		})
		fmt.Printf("New files: %q\n\n", saved)
		return replies, saved
	}
	_, before := talk("first", "", firstTask)
	replies, _ := talk("first", "m1", correction)
	if slices.ContainsFunc(replies, func(reply row) bool { return reply.Kind == "question" }) {
		talk("first", "m1", "yes")
	}
	_, after := talk("second", "", secondTask)
	switch err := t.end(); {
	case err != nil:
		return err
	case len(before) == 0:
		return errors.New("the first task saved no file")
	case len(after) != 1 || !corrected.MatchString(after[0]):
		return errors.New("the correction didn't hold in a new thread")
	}
	fmt.Println("The correction held in a new thread.")
	return nil
}
