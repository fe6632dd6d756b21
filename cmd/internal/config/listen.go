package config

import (
	"cmp"
	"net"
	"net/url"
	"strconv"
	"strings"
)

// Listen is an address to listen on, or a bare port.
type Listen string

// UnmarshalText lets a port stand with or without quotes.
func (l *Listen) UnmarshalText(text []byte) error {
	*l = Listen(text)
	return nil
}

// checkListen keeps a bare port on this machine.
func (f *file) checkListen(key string, listen *Listen) {
	if *listen == "" {
		return
	}
	host, port, err := net.SplitHostPort(string(*listen))
	if err != nil {
		host, port = "", string(*listen)
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		f.fault(key, `has to be a port like "9464", or an address like "0.0.0.0:9464"`)
	}
	*listen = Listen(net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
}

func (f *file) checkConsole(console *Console) {
	f.checkListen("console.listen", &console.Listen)
	if console.URL == "" {
		host, _, _ := net.SplitHostPort(string(console.Listen))
		if local := host == "localhost" || net.ParseIP(host).IsLoopback(); console.Listen != "" && !local {
			f.fault("console.listen", `reaches beyond this machine, so it needs console.url: the address that people open, like "https://azubi.example.org"`)
		}
		return
	}
	if console.Listen == "" {
		f.fault("console.url", `needs console.listen, like "8420"`)
	}
	address, err := url.Parse(strings.TrimRight(console.URL, "/"))
	if err != nil || !isHTTP(console.URL) || *address != (url.URL{Scheme: address.Scheme, Host: address.Host}) {
		f.fault("console.url", `has to be an address like "https://azubi.example.org", with no path: the console needs a host or port of its own`)
		return
	}
	// A browser names a form's origin in this way.
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[address.Scheme]
	console.URL = address.Scheme + "://" + strings.TrimSuffix(strings.ToLower(address.Host), defaultPort)
}
