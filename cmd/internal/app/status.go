package app

import (
	"time"

	"azubi/cmd/internal/monitor"
)

// status is what the monitor shows. Its error makes the bot unhealthy.
func (a *app) status() (monitor.Status, error) {
	queues, err := a.bot.Status()
	status := monitor.Status{Online: queues.Online, Waiting: queues.Waiting, Parked: map[string]int{"event": 0, "reply": 0, "job": 0}}
	for _, parked := range queues.Parked {
		status.Parked[parked.Kind]++
	}
	status.LastBackup = a.lastBackup()
	status.DatabaseBytes, _ = a.db.Size()
	if err == nil && a.db.WriteFault() != nil {
		err = a.db.CheckWrites() // an idle bot wouldn't notice that there is room again
	}
	return status, err
}

// lastBackup is zero if there is none. A date in the future would keep an alert on the backup's age quiet.
func (a *app) lastBackup() time.Time {
	now := a.db.Now()
	if latest, found := a.latestBackup(now); found && !latest.Made.After(now) {
		return latest.Made
	}
	return time.Time{}
}
