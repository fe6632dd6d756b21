package e2e

import (
	"bufio"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"azubi/adapters"
	"azubi/bot"
	"azubi/storage"
)

const consoleOnAnyPort = "[console]\nlisten = 0\n"

func TestALinkGoesToItsAskerAloneAndWorksOnce(t *testing.T) {
	tm := newTeamWithSkills(t)
	require.Contains(t, only(t, "notice", tm.after(event{Text: "!console"})).Text, "The console is off")
	require.Contains(t, tm.try("", "console").stderr, "the console is off")
	tm.configure(consoleOnAnyPort)
	refused := tm.try("", "console")
	require.Equal(t, 1, refused.status)
	require.Contains(t, refused.stderr, "start `azubi serve`")

	server := tm.serve("console=http://127.0.0.1:")
	byChannel := map[string]string{}
	for _, reply := range tm.chat().send(event{Channel: "general", Text: "!console"}) {
		byChannel[reply.Channel] = reply.Text
	}
	require.NotContains(t, byChannel["general"], "/login/")
	link := loginLink.FindStringSubmatch(byChannel["dm-u1"])
	path, previewer := strings.TrimPrefix(link[0], link[1]), newSurfer(t, link[1], nil)
	require.Contains(t, previewer.read(path), `method="post"`)
	require.Equal(t, http.StatusUnauthorized, previewer.get("/").status, "a look at the link logs nobody in")

	require.Contains(t, follow(t, link[0], nil).read("/"), "<strong>u1</strong>")
	require.Equal(t, http.StatusUnauthorized, previewer.post(path).status)
	require.Equal(t, http.StatusUnauthorized, previewer.get(path).status)
	require.Contains(t, follow(t, tm.run("console"), nil).read("/"), "· Admin")
	server.stop()
	require.NotContains(t, tm.run("export"), strings.TrimPrefix(path, "/login/"))
}

func TestAChatCanServeTheConsoleWithoutAConfig(t *testing.T) {
	tm := newTeamWithSkills(t)
	chat := tm.command("chat", "--json", "--console")
	input, inputFault := chat.StdinPipe()
	said, outputFault := chat.StderrPipe()
	require.NoError(t, errors.Join(inputFault, outputFault, chat.Start()))
	lines := bufio.NewScanner(said)
	for lines.Scan() && !loginLink.MatchString(lines.Text()) {
		t.Log(lines.Text())
	}
	require.Contains(t, follow(t, lines.Text(), nil).read("/skills"), "release-post")
	require.NoError(t, errors.Join(input.Close(), chat.Wait()))
}

func TestLinksAndLoginsEnd(t *testing.T) {
	r := newResident(t)
	require.NotContains(t, r.tell(guest, "!console"), "/login/")
	late := strings.TrimPrefix(loginLink.FindString(r.tell(asker, "!console")), residentConsole)
	s := r.logIn(asker)
	r.wait(10 * time.Minute)
	require.Equal(t, http.StatusUnauthorized, newSurfer(t, residentConsole, r).post(late).status)

	r.stop()
	r.start()
	r.setOffline(true)
	require.Equal(t, http.StatusServiceUnavailable, s.get("/").status)
	r.setOffline(false)
	s.read("/")
	r.wait(12 * time.Hour)
	require.Equal(t, http.StatusUnauthorized, s.get("/").status)

	for way, end := range map[string]func(*surfer){
		"logging out": func(s *surfer) {
			site, _ := url.Parse(residentConsole)
			copied := s.client.Jar.Cookies(site)
			s.post("/logout")
			s.client.Jar.SetCookies(site, copied)
		},
		"leaving, even for a while": func(s *surfer) {
			r.setGone(asker, true)
			s.get("/")
			r.setGone(asker, false)
		},
		"a handover": func(*surfer) {
			_, err := r.bot.HandOver(simulatedAdmin, "world:asker", "world:member")
			require.NoError(t, err)
		},
		"a restore": func(*surfer) {
			require.NoError(t, r.db.Update(func(tx *storage.Tx) error { bot.AfterRestore(tx); return nil }))
		},
		"an erasure": func(*surfer) { require.NoError(t, r.bot.Erase(simulatedAdmin, "world:asker", false)) },
	} {
		s := r.logIn(asker)
		end(s)
		require.Equal(t, http.StatusUnauthorized, s.get("/").status, way)
	}
}

func TestFormsAreSafeFromOtherSites(t *testing.T) {
	r := newResident(t)
	stranger := newSurfer(t, residentConsole, r)
	stranger.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	cookie := stranger.post(strings.TrimPrefix(loginLink.FindString(r.tell(member, "!console")), residentConsole)).header.Get("Set-Cookie")
	require.Regexp(t, `^__Host-azubi=\w+; Path=/; Max-Age=43200; HttpOnly; Secure; SameSite=Strict$`, cookie)

	r.tell(asker, "!remember The code word is quince.")
	s := r.logIn(asker)
	forget := []string{"action", "forget", "row", s.get("/notes").rows()[0]}
	for name, value := range map[string]string{"Origin": "https://other.example.org", "Sec-Fetch-Site": "same-site"} {
		s.headers = http.Header{name: {value}}
		require.Equal(t, http.StatusForbidden, s.post("/notes/apply", forget...).status, name)
	}
	own := s.token
	s.headers = http.Header{"Origin": {residentConsole}}
	for _, s.token = range []string{"", r.logIn(member).token} {
		require.Equal(t, http.StatusForbidden, s.post("/notes/apply", forget...).status)
	}
	require.Equal(t, http.StatusNotFound, s.get("/notes/apply?action=forget&token="+own).status)
	require.Contains(t, s.read("/notes"), "quince")

	s.token, s.client.CheckRedirect = own, stranger.client.CheckRedirect
	for _, back := range []string{"https://other.example.org/", "//other.example.org", `/\other.example.org`, "///other.example.org", "javascript:x", "/%2Fother.example.org", "/./\\other.example.org"} {
		require.Regexp(t, `^/($|[^/\\])`, s.post("/language", "back", back).header.Get("Location"), back)
	}
	require.Contains(t, s.get("/").header.Get("Content-Security-Policy"), "default-src 'none'; style-src 'self'; script-src 'self'")
}

func TestAChannelThatWasOpenedKeepsItsPastFromNewcomers(t *testing.T) {
	r := newResident(t)
	r.setChannel(adapters.Channel{ID: "plans", Kind: adapters.Private, Settled: true})
	r.receive(asker, "plans", adapters.Event{Type: adapters.Message, Addressed: true, Text: "!remember The code word is quince."})
	s := r.logIn(member)
	require.NotContains(t, s.read("/notes"), "quince")
	r.setRoster("plans", member)
	require.Regexp(t, `(?s)quince.*#plans`, s.read("/notes"))
	r.setChannel(adapters.Channel{ID: "plans", Kind: adapters.Public})
	require.NotContains(t, s.read("/notes"), "quince")
}

// consoleInChannels is part of the contract.
func consoleInChannels(t *testing.T, o *office) {
	o.stop()
	o.configure(consoleOnAnyPort + o.config())
	o.start()
	direct, closed := o.open(""), o.join("plans", member)
	o.next(closed, o.mention(closed, member, "!remember The code word is quince."))
	require.Contains(t, o.ask("!console").text, "direct chat")
	s := follow(t, o.await(direct, func(s shown) bool { return loginLink.MatchString(s.text) }).text, nil)
	require.Regexp(t, `(?s)quince.*plans`, s.read("/notes"))
	require.NotContains(t, follow(t, o.run("console"), nil).read("/notes"), "quince")

	// The bot hears of things in their order, so an answer shows that it knows.
	o.leave(closed, asker)
	o.ask("!help")
	require.NotContains(t, s.read("/notes"), "quince")
	o.leave(direct, asker)
	o.next(o.general, o.mention(o.general, member, "!help"))
	require.Equal(t, http.StatusForbidden, s.get("/notes").status)
}
