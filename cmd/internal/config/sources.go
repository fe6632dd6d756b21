package config

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var userID = regexp.MustCompile(`^(slack:[UW][A-Z0-9]+|matrix:@\S+:\S+|terminal:\S+)$`)

// CheckOwner says what is wrong with the owner of sources, which may be empty.
func CheckOwner(owner string) error {
	if owner != "" && !userID.MatchString(owner) {
		return errors.New(`has to be a platform and an id, like "slack:U0123ABCD" or "matrix:@you:example.org"`)
	}
	return nil
}

// CheckLink says what is wrong with an address pattern, which may be empty.
func CheckLink(pattern string) error {
	filled := strings.NewReplacer("{path}", "a", "{stem}", "a").Replace(pattern)
	if pattern != "" && (filled == pattern || !isHTTP(filled) || strings.ContainsAny(filled, "{}<> \\\n")) {
		return errors.New(`has to be an address with {path} or {stem} in it, like "https://wiki.example.org/{stem}/"`)
	}
	return nil
}

func (f *file) checkFolders(config *Config) {
	for _, name := range slices.Sorted(maps.Keys(config.Sources)) {
		folder, table := config.Sources[name], "sources."+name
		f.checkTableName(table, name)
		if folder.Folder == "" {
			f.fault(table+".folder", "is needed")
		}
		if err := CheckLink(folder.Link); err != nil {
			f.fault(table+".link", "%v", err)
		}
		if err := CheckOwner(folder.Owner); err != nil {
			f.fault(table+".owner", "%v", err)
		}
		if folder.Channel != "" && !channelKey.MatchString(folder.Channel) {
			f.fault(table+".channel", `has to be a platform and an id, like "slack:C0123ABCD" or "matrix:!abc:example.org"`)
		}
		if folder.Channel != "" && folder.Owner == "" {
			f.fault(table+".owner", "is needed with a channel: name someone who is in it, since the owner is sent its passages")
		}
		folder.Folder, folder.When = f.resolve(folder.Folder), f.schedule(table+".schedule", cmp.Or(folder.Schedule, "@hourly"), config.Zone)
		config.Sources[name] = folder
	}
}
