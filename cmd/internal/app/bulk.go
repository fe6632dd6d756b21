package app

import (
	"context"
	"fmt"

	"azubi/bot"
	"azubi/skills/access"
	"azubi/storage"
)

// Bulk changes all that pass a filter, or only says what it would change. It takes people as `azubi people` does.
var Bulk = Operation[bot.Bulk, bot.BulkResult]{"bulk", func(a *app, _ context.Context, bulk bot.Bulk) (bot.BulkResult, error) {
	err := a.db.View(func(tx *storage.Tx) (err error) {
		if bulk.Author != "" && !bulk.Author.IsAzubi() && bulk.Author != access.Erased {
			bulk.Author, err = findPerson(tx, string(bulk.Author))
		}
		if bulk.Action == "hand-over" && err == nil {
			var heir access.UserID
			heir, err = findPerson(tx, bulk.Target)
			bulk.Target = string(heir)
		}
		return err
	})
	if err != nil {
		return bot.BulkResult{}, err
	}
	return a.offline().Bulk(operator, bulk)
}}

// UndoChange takes back a change by its id.
var UndoChange = Operation[uint64, string]{"bulk.undo", func(a *app, _ context.Context, change uint64) (string, error) {
	applied, err := a.offline().Undo(operator, change)
	return fmt.Sprintf("Change %d is undone by change %d.\n", change, applied.ID), err
}}
