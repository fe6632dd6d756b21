package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"azubi/adapters/mcp"
	"azubi/adapters/terminal"
)

const loginPatience = 10 * time.Minute

const howToLogIn = `Open this link in a browser, on any machine, and agree:

%s

On another machine the browser then fails to load a page at 127.0.0.1. Copy that page's address, and paste it here.
`

func (c *cli) loginCommand() *cobra.Command {
	var port uint16
	command := c.command("login NAME", "Log in to a server that uses OAuth", cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprint("127.0.0.1:", port))
		if err != nil {
			return err
		}
		defer func() { _ = listener.Close() }()
		tools, err := c.client.LogIn(ctx, args[0], mcp.Login{
			Redirect: "http://" + listener.Addr().String() + "/callback",
			Visit:    func(ctx context.Context, link string) (url.Values, error) { return awaitReturn(ctx, link, listener) },
		})
		if err == nil {
			_, err = fmt.Printf("Logged in to %s. Tools: %d.\n", args[0], tools)
		}
		return err
	})
	command.Flags().Uint16Var(&port, "port", 0, "the port of the address that the browser returns to, for a server that has that on file")
	return command
}

// awaitReturn takes the address that the browser is sent back to, whether that arrives here or is pasted.
func awaitReturn(ctx context.Context, link string, listener net.Listener) (url.Values, error) {
	fmt.Fprintf(os.Stderr, howToLogIn, terminal.Printable(link))
	ctx, cancel := context.WithTimeoutCause(ctx, loginPatience, errors.New("nobody has logged in within ten minutes"))
	defer cancel()
	returned := make(chan url.Values, 1)
	take := func(query url.Values) bool {
		if !query.Has("code") && !query.Has("error") {
			return false
		}
		select {
		case returned <- query:
		default:
		}
		return true
	}
	server := &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if take(r.URL.Query()) {
			_, _ = fmt.Fprintln(w, "You can close this page, and go back to the terminal.")
		} else {
			http.NotFound(w, r)
		}
	})}
	go func() { _ = server.Serve(listener) }()
	go func() {
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			pasted, err := url.Parse(strings.Trim(lines.Text(), " \t\r\"'<>"))
			if err == nil && take(pasted.Query()) {
				return
			}
			fmt.Fprintln(os.Stderr, "That address has no code. Paste the whole of it, from http://127.0.0.1 on.")
		}
	}()
	select {
	case query := <-returned:
		return query, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}
