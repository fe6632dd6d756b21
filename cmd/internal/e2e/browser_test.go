package e2e

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A browser is Chromium, used as a person would: by the words on the page.
type browser struct {
	t   *testing.T
	ctx context.Context
	// site is the console's address, and axe the source of the checker.
	site, axe string

	mu sync.Mutex
	// complaints are the browser's own, and its requests to any other site.
	complaints []string
}

// newBrowser needs the packages that `make test-interop` installs, and Chromium on the path or in AZUBI_TEST_CHROMIUM.
func newBrowser(t *testing.T, link string) *browser {
	axe, err := os.ReadFile(filepath.Join(os.Getenv("AZUBI_TEST_TOOL_SERVERS"), "node_modules/axe-core/axe.min.js"))
	require.NoError(t, err)
	program, err := exec.LookPath(cmp.Or(os.Getenv("AZUBI_TEST_CHROMIUM"), "chromium"))
	require.NoError(t, err, "install Chromium, or name it in AZUBI_TEST_CHROMIUM")
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("lang", "en-US"),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, timeout := context.WithTimeout(context.Background(), 3*patience)
	ctx, quit := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	b := &browser{t: t, ctx: ctx, axe: string(axe)}
	b.site, _, _ = strings.Cut(link, "/login/")
	t.Cleanup(func() {
		closeTab()
		quit()
		timeout()
		b.mu.Lock()
		defer b.mu.Unlock()
		require.Empty(t, b.complaints)
	})
	b.do(chromedp.EmulateViewport(1280, 800))
	require.NoError(t, chromedp.Listen(ctx, b.watch))
	b.do(chromedp.Navigate(link))
	return b
}

func (b *browser) watch(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		b.complaints = append(b.complaints, e.ExceptionDetails.Text)
	case *log.EventEntryAdded:
		if e.Entry.Source != "network" { // which reports each refusal's status
			b.complaints = append(b.complaints, e.Entry.Text)
		}
	case *network.EventRequestWillBeSent:
		if !strings.HasPrefix(e.Request.URL, b.site) && !strings.HasPrefix(e.Request.URL, "data:") {
			b.complaints = append(b.complaints, e.Request.URL)
		}
	}
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, steps...))
}

func evaluate[T any](b *browser, script string) T {
	b.t.Helper()
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	require.NoError(b.t, err)
	return result
}

func (b *browser) open(path string) { b.t.Helper(); b.do(chromedp.Navigate(b.site + path)) }

// leave takes a step that loads another page.
func (b *browser) leave(step chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	_, err := chromedp.RunResponse(b.ctx, step)
	require.NoError(b.t, err)
}

// find returns the script for the first element on show with these words, or else with words that begin so.
func (b *browser) find(selector, words string) chromedp.JSPath {
	b.t.Helper()
	script := fmt.Sprintf(`(() => {
		const all = [...document.querySelectorAll(%q)].filter(e => e.checkVisibility());
		const name = e => (e.ariaLabel || e.labels?.[0]?.innerText || e.innerText).trim();
		return all.find(e => name(e) === %[2]q) || all.find(e => name(e).startsWith(%[2]q));
	})()`, selector, words)
	require.True(b.t, evaluate[bool](b, "!!"+script), "nothing says %q:\n%s", words, b.text())
	return chromedp.JSPath(script)
}

func (b *browser) press(words string) {
	b.t.Helper()
	b.leave(chromedp.Click(b.find("a, button", words)))
}

func (b *browser) tick(words string) {
	b.t.Helper()
	b.do(chromedp.Click(b.find("input, summary", words)))
}

func (b *browser) fill(label, text string) {
	b.t.Helper()
	field := b.find("input, textarea, select", label)
	evaluate[string](b, fmt.Sprintf("%s.value = %q", field, text))
}

func (b *browser) text() string {
	return evaluate[string](b, "document.querySelector('main').innerText")
}

func (b *browser) shows(texts ...string) {
	b.t.Helper()
	page := b.text()
	for _, text := range texts {
		require.Contains(b.t, page, text)
	}
}

// inspect runs axe on the page, wide and light and then narrow and dark. AZUBI_TEST_SCREENSHOTS names a folder for pictures of both.
func (b *browser) inspect(name string) {
	b.t.Helper()
	evaluate[bool](b, b.axe+";true")
	for _, view := range []struct {
		scheme string
		width  int64
	}{{"dark", 375}, {"light", 1280}} {
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: view.scheme}}})
		require.NoError(b.t, err)
		b.do(chromedp.EmulateViewport(view.width, 800))
		if folder := os.Getenv("AZUBI_TEST_SCREENSHOTS"); folder != "" {
			picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
			require.NoError(b.t, cmp.Or(err, os.WriteFile(filepath.Join(folder, name+"-"+view.scheme+".png"), picture, 0o600)))
		}
		faults := evaluate[[]string](b, `axe.run({preload: false}).then(found => found.violations.flatMap(v => v.nodes.map(n => v.impact + " " + v.id + ": " + n.html)))`)
		assert.Empty(b.t, faults, "%s, %s", name, view.scheme)
		assert.LessOrEqual(b.t, evaluate[int64](b, "document.documentElement.scrollWidth"), view.width, "%s scrolls sideways", name)
	}
}
