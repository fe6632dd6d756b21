package config

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const example = "../../../config.example.toml"

func TestTheExampleLoadsAndShowsEveryKeyWithItsDefault(t *testing.T) {
	text, err := readText(example)
	require.NoError(t, err)
	loaded, err := parse(example, text)
	require.NoError(t, err)

	for _, table := range []any{
		Config{}, Model{}, Service{}, Persona{}, Outsiders{}, Channel{}, ToolServer{}, Limits{}, Learning{}, Review{}, Dream{}, Backup{}, Monitoring{}, Console{}, Mirror{}, Emoji{}, Slack{}, Matrix{},
	} {
		for field := range reflect.TypeOf(table).Fields() {
			if key := field.Tag.Get("toml"); key != "-" && !field.Anonymous {
				require.Regexp(t, `(?m)^(# )?(`+key+` = |\[(model\.)?`+key+`[\].])`, text)
			}
		}
	}
	empty, err := parse(example, "")
	require.NoError(t, err)
	loaded.Model.BaseURL, loaded.Model.Name, loaded.Slack, loaded.Matrix = "", "", Slack{}, Matrix{}
	require.Equal(t, empty, loaded)
}

func TestEachKeyThatTheExampleShowsStandsInItsTable(t *testing.T) {
	text, err := readText(example)
	require.NoError(t, err)
	uncommented := regexp.MustCompile(`(?m)^# (\w+ = .*|\[.*\])$`).ReplaceAllString(text, "$1")
	_, err = parse(example, uncommented)
	require.NotRegexp(t, "is unknown|already", fmt.Sprint(err))
}

func TestAFaultNamesItsLineAndWhatWouldBeRight(t *testing.T) {
	for text, want := range map[string]string{
		"\n[model]\nbase-url = 'x'":                                   "c.toml:3: model.base-url is unknown; the keys here are base_url, name,",
		"[llm]\nname = 'x'":                                           "c.toml:1: llm is unknown; the keys here are time_zone,",
		"model = 'gpt'":                                               "c.toml:1: model has to be a table, which starts with the line [model]",
		"[model]\n\nparallel = '4'":                                   "c.toml:3: model.parallel has to be a whole number, without quotes",
		"\nmodel.parallel = 0":                                        "c.toml:2: model.parallel has to be at least 1",
		"[model]\nbase_url = 'localhost:8080'":                        "c.toml:2: model.base_url has to be an address like",
		"[model]\ntimeout = '5'":                                      `c.toml:2: model.timeout has to be a duration like "90s"`,
		"[model]\napi_key = 'sk-secret'":                              `c.toml:2: model.api_key has to be { env = "VARIABLE" }`,
		"[model]\napi_key = { env = 'sk-secret' }":                    `c.toml:2: model.api_key has to be { env = "VARIABLE" }`,
		"[model]\napi_key = { path = 'x' }":                           "c.toml:2: model.api_key.path is unknown; the keys here are env, file",
		"[model]\napi = 'claude'":                                     `c.toml:2: model.api has to be "openai" or "anthropic"`,
		"[model]\napi = 'anthropic'":                                  "model.api_key is needed",
		"[model]\nprice_cached = -1":                                  "and the other prices can't be negative",
		"[tools.x]\ncommand = ['x']\nclient_id = 'a'":                 "c.toml:1: tools.x mixes keys",
		"[tools.files]\ntimeout = '1m'":                               "c.toml:1: tools.files needs either a command",
		"[tools.files]\ncommand = ['x']\nred = 'write'":               "c.toml:3: tools.files.red has to be a list of texts",
		"[tools.x]\ncommand = ['x']\nsecrets = { KEY = 'sk-secret' }": "c.toml:3: tools.x.secrets.KEY has to be { env",
		"[channels.general]\nname = 'x'":                              "c.toml:1: channels.general has to be named by platform and id",
		"[channels.'slack:C1']\ndeny_tools = ['flies/*']":             `c.toml:2: channels.slack:C1.deny_tools has "flies/*" where`,
		"[limits]\ndaily_cost = 5":                                    "c.toml:2: limits.daily_cost can't be negative, and needs model.price_in",
		"[review]\nauto_apply = ['policy']":                           `c.toml:2: review.auto_apply has "policy" where`,
		"[sources.hr]\nfolder = 'hr'\nchannel = 'slack:C1'":           "sources.hr.owner is needed with a channel",
		"catch_up = '2d'":                                             `c.toml:1: catch_up has to be a duration`,
		"[emoji]\nup = ['thumbsdown']":                                "c.toml:1: emoji gives 👎 two opposite meanings",
		"[slack]\nreview_channel = '#review'":                         `c.toml:2: slack.review_channel has "#review" where it needs a channel's id`,
		"[slack]\nbot_token = 'sk-secret'":                            `c.toml:2: slack.bot_token has to be { env`,
		"\n\ntime_zone = 'Berlin'":                                    `c.toml:3: time_zone has to be a zone like "Europe/Berlin"`,
		"\nlog_level = info":                                          `c.toml:2: `,
		"log_level =\u00a0'info'":                                     "c.toml:1: this line has curly quotes or a no-break space",
		"log_level = “info”":                                          "c.toml:1: this line has curly quotes or a no-break space",
		"[dream]\nschedule = '0 0 31 2 *'":                            "c.toml:2: dream.schedule has to be a cron expression",
		"[dream]\nschedule = 'CRON_TZ=UTC'":                           "c.toml:2: dream.schedule has to be a cron expression",
		"\n[matrix]\nhomeserver = 'https://x'":                        "c.toml:2: matrix.token is needed",
		"[matrix]\nreviewers = ['@a:x', 'b']":                         `c.toml:2: matrix.reviewers has "b" where it needs a user id like`,
		"[matrix]\nreviewers = '@a:x'":                                "c.toml:2: matrix.reviewers has to be a list of texts",
		"log_level = 'info'\n\nlog_level = 'debug'\n":                 "c.toml:3: ",
	} {
		_, err := parse("c.toml", text)
		require.ErrorContains(t, err, want, text)
		require.NotContains(t, err.Error(), "sk-secret")
	}
}

func TestVariablesBeatAFileAsWindowsSavesIt(t *testing.T) {
	dir := t.TempDir()
	write := func(name string, lines ...string) string {
		path := filepath.Join(dir, name)
		require.NoError(t, os.WriteFile(path, []byte("\ufeff"+strings.Join(lines, "\r\n")+"\r\n"), 0o600))
		return path
	}
	write("key", "from-file")
	path := write("c.toml", "[model]", `base_url = "http://file/v1/"`, `name = "file"`, `api_key = { file = "key" }`)
	model := func(address, name, key string) []string {
		t.Setenv("AZUBI_CONFIG", "the flag beats this")
		t.Setenv("OPENAI_BASE_URL", address)
		t.Setenv("AZUBI_MODEL", name)
		t.Setenv("OPENAI_API_KEY", key)
		config, err := Load(path)
		require.NoError(t, err)
		key, err = config.Model.APIKey.Read()
		require.NoError(t, err)
		return []string{config.Model.BaseURL, config.Model.Name, key}
	}
	require.Equal(t, []string{"http://file/v1", "file", "from-file"}, model("", "", ""))
	require.Equal(t, []string{"http://env", "env", "from-env"}, model("http://env", "env", "from-env"))
}

func TestAKeyForAnthropicAndOneForOpenAIKeepToTheirAddresses(t *testing.T) {
	path := filepath.Join(t.TempDir(), "c.toml")
	require.NoError(t, os.WriteFile(path, []byte("[model]\napi = 'anthropic'\napi_key = { env = 'CLAUDE_KEY' }"), 0o600))
	t.Setenv("AZUBI_MODEL", "")
	t.Setenv("OPENAI_API_KEY", "other")
	for address, want := range map[string]Service{
		"":           {BaseURL: "https://api.anthropic.com", API: "anthropic", APIKey: Secret{Env: "CLAUDE_KEY"}},
		"http://env": {BaseURL: "http://env", APIKey: Secret{Env: "OPENAI_API_KEY"}},
	} {
		t.Setenv("OPENAI_BASE_URL", address)
		config, err := Load(path)
		require.NoError(t, err)
		require.Equal(t, want, config.Model.Service)
	}
}

func TestAConfigThatStrainsTheParserGetsAShortRefusal(t *testing.T) {
	keys := func(count int) string {
		var text strings.Builder
		for i := range count {
			fmt.Fprintf(&text, "k%d=1\n", i)
		}
		return text.String()
	}
	_, err := parse("c.toml", keys(mostMarks+1))
	require.ErrorContains(t, err, "far more keys")

	const most = mostMarks - 1
	for name, text := range map[string]string{
		"lists": "a = " + strings.Repeat("[", most) + strings.Repeat("]", most),
		"dots":  strings.Repeat(strings.Repeat("a", 40)+".", most) + "a = 1",
		"keys":  keys(most),
	} {
		t.Run(name, func(t *testing.T) {
			_, err := parse("c.toml", text)
			require.ErrorContains(t, err, "c.toml:1: ")
			require.Less(t, len(err.Error()), 20_000)
		})
	}
}
