package e2e

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	travelPage = "---\ntitle: Travel\n---\n\n## Hotels\n\nThe hotel limit is 130 euros a night.\n\n## Rail\n\nTravel second class.\n\n## Taxis\n\nOnly after ten at night.\n"
	leavePage  = "# Leave\n\nEveryone has 28 days of leave.\n"

	hotelQuestion = "What is the hotel limit?"
	syncedFolder  = "[sources.handbook]\nfolder = '~/handbook'\nlink = 'https://wiki.example.org/{stem}/'\nowner = 'terminal:olga'\n"
)

func (tm *team) writeHandbook() {
	tm.write("handbook/travel.md", travelPage)
	tm.write("handbook/people/leave.md", leavePage)
}

func (tm *team) addHandbook() {
	tm.writeHandbook()
	tm.run("sources", "add", "handbook")
}

// found returns the names of the skills or sources that a request recalls.
func (tm *team) found(kind, request string) (names []string) {
	var result struct {
		Hits []struct {
			Name     string
			Recalled bool
		}
	}
	require.NoError(tm.t, json.Unmarshal([]byte(tm.run(kind, "search", "--json", request)), &result))
	for _, hit := range result.Hits {
		if hit.Recalled {
			names = append(names, hit.Name)
		}
	}
	return names
}

func (tm *team) sourceNames() (names []string) {
	for _, source := range tm.list("sources", "list") {
		names = append(names, source.Name)
	}
	return names
}

func zipOf(t *testing.T, files map[string]string) string {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		entry, err := archive.Create(name)
		require.NoError(t, err)
		_, err = entry.Write([]byte(files[name]))
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return data.String()
}

func TestAnImportSaysWhatItKeptAndWhyNotTheRest(t *testing.T) {
	tm := newTeam(t)
	tm.writeHandbook()
	for name, content := range map[string]string{
		"prices.csv": "Artikel;Preis\r\nK\xe4se;5 \x80\r\n", "logo.png": "", "moved.md": "---\nredirect: /\n---\n", ".git/HEAD.md": "x", "~$open.docx": "x",
		"old.doc": "x", "fake.docx": "x", "deep.md": strings.Repeat("> ", 100) + "x", "long.txt": strings.Repeat("word ", 1<<20+1),
	} {
		tm.write("handbook/"+name, content)
	}
	first := tm.try("", "sources", "add", "handbook")
	require.Equal(t, 1, first.status)
	require.Equal(t, "Sources: 3 added, 0 updated, 0 unchanged, 4 refused, 1 without text, 1 skipped as no documents.\n", first.stdout)
	for _, cause := range []string{"old.doc: a source has to be", "fake.docx: it is damaged", "deep.md: line 1: lists and quotes", "long.txt: it has more than 5 MiB"} {
		require.Contains(t, first.stderr, cause)
	}
	require.Equal(t, []string{"people/leave.md", "prices.csv", "travel.md"}, tm.sourceNames())
	require.Contains(t, tm.feed(`{"text":"Was kostet Käse?"}`, "sources", "search", "--json", "-"), `| Artikel | Preis |\n|---|---|\n| Käse | 5 € |`)

	tm.write("handbook/travel.md", strings.ReplaceAll(travelPage, "130", "140"))
	second := tm.try("", "sources", "add", "handbook")
	require.Contains(t, second.stdout, "0 added, 1 updated, 2 unchanged")
	require.Contains(t, second.stderr, "travel.md: replaced the source of that name")
	require.NotContains(t, tm.run("export"), "130 euros")
	tm.run("sources", "remove", "travel.md")
	require.Empty(t, tm.found("sources", hotelQuestion))
	require.Equal(t, 1, tm.try("", "sources", "remove", "travel.md").status)
	require.Equal(t, 3, strings.Count(tm.run("audit", "--json"), `"what":"travel.md"`))

	tm.run("backup", "copy.tar.gz")
	tm.data = filepath.Join(tm.home, "restored")
	tm.env = append(tm.env, "AZUBI_DATA="+tm.data)
	tm.run("restore", "copy.tar.gz")
	require.Equal(t, []string{"people/leave.md"}, tm.found("sources", "How many days of leave?"))
}

func TestAnExportInsideAnArchiveGoesInWhole(t *testing.T) {
	tm := newTeam(t)
	deeper := zipOf(t, map[string]string{"lost.md": "Lost."})
	part := zipOf(t, map[string]string{"Wiki.md": leavePage, "Wiki/travel.md": travelPage, "Wiki/more.zip": deeper})
	added := tm.try("", "sources", "add", tm.write("Wiki.zip", zipOf(t, map[string]string{"Part-1.zip": part})))
	require.Contains(t, added.stderr, "more.zip: this archive is inside a folder or nested too deep")
	require.Equal(t, []string{"Wiki.md", "Wiki/travel.md"}, tm.sourceNames())
}

func TestALaterVersionOfAnArchiveReplacesItsDocuments(t *testing.T) {
	tm := newTeam(t)
	for _, archive := range []string{"handbook.zip", "handbook (2).zip"} {
		tm.run("sources", "add", tm.write(archive, zipOf(t, map[string]string{"handbook/a.md": archive})))
	}
	require.Equal(t, []string{"a.md"}, tm.sourceNames())
}

func TestSourcesAreRemovedTogetherAndByTheirScope(t *testing.T) {
	tm := newTeam(t)
	tm.addHandbook()
	for _, user := range []string{"u1", "u2"} {
		tm.after(event{User: user, Channel: user, Kind: "direct", Text: "!keep", File: file("cv.md", []byte(user))})
	}
	require.Contains(t, tm.try("", "sources", "remove", "travel.md", "cv.md").stderr, "person:terminal:u1 and person:terminal:u2")
	require.Len(t, tm.sourceNames(), 4)
	tm.run("sources", "remove", "travel.md", "leave.md")
	tm.run("sources", "remove", "--scope", "person:terminal:u2", "cv.md")
	require.Equal(t, []string{"cv.md"}, tm.sourceNames())
	require.Contains(t, tm.run("sources", "list"), "person:terminal:u1")
}

func TestAHandoverNamesTheFolderThatWouldGoBack(t *testing.T) {
	tm := newTeamWithHandbook(t)
	tm.after(event{User: "olga", Text: "Goodbye"})
	tm.after(event{User: "ben", Text: "Hello"})
	require.Contains(t, tm.run("people", "handover", "terminal:olga", "terminal:ben"), "Sources: 2.\nChange sources.handbook.owner")
}

func TestAFolderIsSyncedAndNeverEmptiedByItsAbsence(t *testing.T) {
	tm := newTeam(t)
	tm.writeHandbook()
	tm.write("other/travel.md", "Bicycles are free.")
	tm.configure(syncedFolder + "[sources.other]\nfolder = '~/other'\n")
	require.Contains(t, tm.run("sources", "sync"), "handbook: 2 added")
	require.Equal(t, []string{"other/travel.md", "people/leave.md", "travel.md"}, tm.sourceNames())
	require.NoError(t, os.Remove(filepath.Join(tm.home, "handbook/people/leave.md")))
	require.Equal(t, "handbook: 0 added, 0 updated, 1 unchanged, 0 refused, 1 removed.\nother: 0 added, 0 updated, 1 unchanged, 0 refused.\n", tm.run("sources", "sync"))

	tm.write("handbook/travel.md", "")
	require.Contains(t, tm.try("", "sources", "sync").stderr, "so its sources stay as they are")
	for _, gone := range []string{"handbook/travel.md", "handbook"} {
		require.NoError(t, os.RemoveAll(filepath.Join(tm.home, gone)))
		for range 2 {
			require.Contains(t, tm.try("", "sources", "sync").stderr, "so its sources stay as they are")
		}
		require.Contains(t, tm.sourceNames(), "travel.md")
		require.Contains(t, tm.try("", "doctor", "--quick").stdout, "so its sources stay as they are")
	}
	tm.configure(syncedFolder + "channel = 'terminal:board'\n")
	tm.try("", "sources", "sync")
	require.Empty(t, tm.found("sources", hotelQuestion), "it is no longer the team's")
}

func TestAFileThatIsKeptInChatHasTheScopeOfItsPlace(t *testing.T) {
	s := newTeam(t).chat()
	kept := s.one(event{Channel: "board", Kind: "private", Text: "!keep", File: file("travel.md", []byte(travelPage))})
	require.Contains(t, kept.Text, "Kept `travel.md` as a source for this channel (passages: 3)")
	s.ask("u2", hotelQuestion)
	require.NotContains(t, s.model.prompt().text(), "130")
	require.NotContains(t, s.ask("u2", "!sources").Text, "travel")
	s.send(event{User: "u2", Channel: "board", Kind: "private", Text: hotelQuestion})
	require.Contains(t, s.model.prompt().text(), "130")

	s.one(event{ID: "m1", Text: "!keep", File: file("leave.md", []byte(leavePage))})
	require.Contains(t, s.one(event{User: "u2", Text: "!keep", File: file("leave.md", []byte("No leave."))}).Text, "only its owner or a reviewer")
	require.Contains(t, s.ask("u2", "!forget leave.md").Text, "needs a reviewer")
	require.Contains(t, s.ask("u2", "!sources days of leave").Text, "28 days")
	require.Contains(t, s.one(event{Text: "!keep", File: file("film.mp4", nil)}).Text, "a source has to be")

	answer := s.ask("u2", "How many days of leave?")
	s.send(event{Type: "deletion", Target: "m1"})
	s.followUp(answer, "Sure?")
	require.NotContains(t, s.model.prompt().text(), "28 days")
	require.NotContains(t, s.run("export"), "28 days")
}

func TestPlainWordsKeepAFileOnlyIfItIsHandedOver(t *testing.T) {
	s := newTeam(t).chat()
	attach := func(name string, reading fields) []line {
		s.model.on(listen, saysJSON(reading))
		return s.send(event{ID: name, Text: "Here is a file", File: file(name, []byte(leavePage))})
	}
	attach("once.md", fields{"lessons": []lesson{}})
	require.Empty(t, s.sourceNames())
	require.Contains(t, only(t, "notice", attach("kept.md", fields{"lessons": []lesson{}, "files": "keep"})).Text, "Kept `kept.md`")
	require.Contains(t, only(t, "notice", attach("list.md", fields{"lessons": []lesson{lastingFact("Here is a file.", "").quoting("Here is a file")}})).Text, "Kept `list.md`")
	unsure := lastingFact("This is the new list.", "").lasts("unsure")
	s.react("u1", only(t, "question", attach("asked.md", fields{"lessons": []lesson{unsure}})), "✅")
	require.Contains(t, s.one(event{Thread: "once.md", Text: "!keep"}).Text, "Kept `once.md`")
	s.model.on(listen, teaches(lastingFact("Quince is a customer.", "Quince")))
	other := s.send(event{Text: "Quince is a customer.", File: file("kept.md", []byte("A draft."))})
	require.Contains(t, only(t, "question", other).Text, "kept.md", "a guess overwrites nothing")
	require.Equal(t, []string{"asked.md", "kept.md", "list.md", "once.md"}, s.sourceNames())
}
