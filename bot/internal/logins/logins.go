// Package logins keeps the console's one-time links, and the logins that they lead to. Only a hash of each secret is stored.
package logins

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"

	"azubi/bot/internal/origin"
	"azubi/skills/access"
	"azubi/storage"
)

// How long a link and a login last.
const (
	LinkLifetime = 10 * time.Minute
	Lifetime     = 12 * time.Hour
)

// Path is what follows the console's address in a link, before the secret.
const Path = "/login/"

// A grant is a link or a login.
type grant struct {
	// Direct is the person's direct chat. A link may lack its channel.
	Direct origin.Place `json:"direct"`
	Made   time.Time    `json:"made"`
}

const (
	linkTable  storage.Table[grant] = "console.links"
	loginTable storage.Table[grant] = "console.logins"
)

type grants struct {
	storage.Table[grant]
	lifetime time.Duration
}

var links, logins = grants{linkTable, LinkLifetime}, grants{loginTable, Lifetime}

func keyOf(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// holds takes the distance either way, so that a clock which is set back makes nothing last.
func (g grants) holds(tx *storage.Tx, granted grant) bool {
	return tx.Now().Sub(granted.Made).Abs() < g.lifetime
}

// add also drops the expired ones.
func (g grants) add(tx *storage.Tx, direct origin.Place) (secret string) {
	g.drop(tx, func(old grant) bool { return !g.holds(tx, old) })
	secret = strings.ToLower(rand.Text())
	g.Put(tx, keyOf(secret), grant{Direct: direct, Made: tx.Now()})
	return secret
}

func (g grants) find(tx *storage.Tx, secret string) (origin.Place, bool) {
	granted, ok := g.Get(tx, keyOf(secret))
	return granted.Direct, ok && g.holds(tx, granted)
}

func (g grants) drop(tx *storage.Tx, unwanted func(grant) bool) {
	for key, granted := range g.Readable(tx, "") {
		if unwanted(granted) {
			g.Delete(tx, key)
		}
	}
}

// NewLink returns a link for the person in a direct chat.
func NewLink(tx *storage.Tx, console string, direct origin.Place) string {
	return console + Path + links.add(tx, direct)
}

// Invited returns whom a link is for, if it is still good.
func Invited(tx *storage.Tx, link string) (direct origin.Place, ok bool) { return links.find(tx, link) }

// Redeem spends a link, and returns the secret of a new login. It takes the direct chat with its channel.
func Redeem(tx *storage.Tx, link string, direct origin.Place) (login string, ok bool) {
	if _, ok := links.find(tx, link); !ok {
		return "", false
	}
	links.Delete(tx, keyOf(link))
	return logins.add(tx, direct), true
}

// Find returns the direct chat of the person who is logged in.
func Find(tx *storage.Tx, login string) (direct origin.Place, ok bool) { return logins.find(tx, login) }

// End logs out.
func End(tx *storage.Tx, login string) { logins.Delete(tx, keyOf(login)) }

// EndAll takes a person's links and logins away.
func EndAll(tx *storage.Tx, user access.UserID) {
	for _, kind := range []grants{links, logins} {
		kind.drop(tx, func(granted grant) bool { return granted.Direct.Person == user })
	}
}

// Clear ends every link and login. A backup can hold some that have been spent or ended since.
func Clear(tx *storage.Tx) {
	links.Clear(tx, "")
	logins.Clear(tx, "")
}
