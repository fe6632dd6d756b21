package slackdouble

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/gorilla/websocket"
)

const (
	pingInterval = 200 * time.Millisecond
	ackPatience  = 3 * time.Second
	mostRetries  = 3
)

type socket struct {
	conn *websocket.Conn
	// dead connections stay open, and carry nothing.
	dead bool
}

type envelope struct {
	ID      string          `json:"envelope_id"`
	Type    string          `json:"type"`
	Payload json.RawMessage `json:"payload"`
	Retry   int             `json:"retry_attempt"`

	sent time.Time
	on   *socket
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	conn, err := (&websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	own, closed := &socket{conn: conn}, make(chan struct{})
	done := s.change()
	s.socket = own
	s.report.Connections++
	s.write(object{"type": "hello", "num_connections": 1, "connection_info": object{"app_id": "ADOUBLE"}})
	done()

	go s.keepAlive(own, closed)
	for ack := new(envelope); conn.ReadJSON(ack) == nil; {
		done := s.change()
		if acked := s.unacked[ack.ID]; acked != nil {
			s.report.Acked++
			s.noteWait(acked, own)
		}
		delete(s.unacked, ack.ID)
		done()
	}
	close(closed)
	defer s.change()()
	if _ = conn.Close(); s.socket == own {
		s.socket = nil
	}
}

// keepAlive pings, and sends again what wasn't acknowledged.
func (s *Server) keepAlive(own *socket, closed <-chan struct{}) {
	for ticks := time.Tick(pingInterval); ; {
		select {
		case <-closed:
			return
		case <-ticks:
		}
		s.mu.Lock()
		if s.socket == own && !own.dead {
			_ = own.conn.WriteControl(websocket.PingMessage, []byte("ping"), time.Now().Add(time.Second))
			for _, waiting := range s.unacked {
				if time.Since(waiting.sent) > ackPatience && waiting.Retry < mostRetries {
					s.noteWait(waiting, own)
					waiting.Retry, waiting.sent, waiting.on = waiting.Retry+1, time.Now(), own
					s.write(waiting)
				}
			}
		}
		s.mu.Unlock()
	}
}

func (s *Server) noteWait(e *envelope, now *socket) {
	if e.on == now {
		s.report.SlowestAck = max(s.report.SlowestAck, time.Since(e.sent))
	}
}

func (s *Server) write(frame any) {
	if s.socket != nil && !s.socket.dead {
		_ = s.socket.conn.WriteJSON(frame)
	}
}

// Emit sends an event, whether or not the app has subscribed to it.
func (s *Server) Emit(event map[string]any) {
	defer s.change()()
	s.sendEvent(event)
}

func (s *Server) emit(subscription string, event object) {
	if slices.Contains(s.events, subscription) {
		s.sendEvent(event)
	}
}

func (s *Server) sendEvent(event object) {
	s.send("events_api", object{"type": "event_callback", "team_id": team, "event_id": fmt.Sprint("Ev", s.envelopes), "event": event})
}

// send loses what happens while there is no live connection.
func (s *Server) send(kind string, payload object) {
	if s.socket == nil || s.socket.dead || s.muted {
		return
	}
	encoded, _ := json.Marshal(payload)
	for retry := 0; retry == 0 || retry == 1 && s.trouble.Redeliver; retry++ {
		s.envelopes++
		sent := &envelope{ID: fmt.Sprint("envelope-", s.envelopes), Type: kind, Payload: encoded, Retry: retry, sent: time.Now(), on: s.socket}
		s.unacked[sent.ID] = sent
		s.write(sent)
	}
}

// Refresh asks the app to connect anew, as Slack does every few hours.
func (s *Server) Refresh() {
	defer s.change()()
	s.write(object{"type": "disconnect", "reason": "refresh_requested"})
	s.socket = nil
}

// Drop closes the connection without a word.
func (s *Server) Drop() {
	defer s.change()()
	if s.socket != nil {
		_ = s.socket.conn.NetConn().Close()
		s.socket = nil
	}
}

// Freeze leaves the connection open, and sends nothing on it any more.
func (s *Server) Freeze() {
	defer s.change()()
	s.socket.dead = true
}

// Mute loses all events, on a connection that stays alive.
func (s *Server) Mute(muted bool) {
	defer s.change()()
	s.muted = muted
}
