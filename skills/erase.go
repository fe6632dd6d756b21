package skills

import (
	"context"
	"slices"

	"azubi/skills/access"
	"azubi/storage"
)

// Erase destroys a person's private documents, drafts and, unless keepNotes is
// set, their other notes. Skills and rules that others use stay, without the
// person's reasons and requests. It returns the ids of what it destroyed.
func (l *Library) Erase(tx *storage.Tx, actor access.Actor, user access.UserID, keepNotes bool) (destroyed []ID, _ error) {
	if err := access.Permit(actor, access.Administer, access.Target{Scope: access.Team}); err != nil {
		return nil, err
	}
	own := access.PersonScope(user)
	for _, header := range headers.Scan(tx, "") {
		kept := keepNotes && !header.Unconfirmed
		said := header.Kind == Note && header.Topic != AntiPattern && !kept
		goesWithOwner := header.Unpublished || said
		theirs := header.Owner == user && goesWithOwner
		if header.Scope == own || theirs {
			destroyed = append(destroyed, header.ID)
		}
	}
	if err := l.Destroy(tx, actor, destroyed); err != nil {
		return nil, err
	}
	for key, alias := range aliases.Scan(tx, "") {
		if alias.Author == user && !keepNotes {
			_ = unalias(tx, access.Scope(storage.Parts(key)[0]), alias.Alias) // its subject may be gone
		}
	}
	for key, example := range examples.Scan(tx, "") {
		if example.Author == user || example.Scope == own {
			dropExample(tx, idOfKey(key), example.Scope, example.Key)
			indexExamples(tx, idOfKey(key), example.Scope)
		}
	}
	for key, check := range checks.Scan(tx, "") {
		if theirs := check.Author == user || check.Asker == user; theirs && check.Learning != "" {
			checks.Delete(tx, key)
		}
	}
	for key, applied := range audit.Scan(tx, "") {
		if applied.Author != user {
			continue
		}
		for _, written := range applied.Written {
			revision, _ := revisions.Get(tx, revisionKey(written.ID, written.Revision))
			revision.Reason, revision.Source = "", Source{}
			revisions.Put(tx, revisionKey(written.ID, written.Revision), revision)
		}
		applied.Reason = ""
		audit.Put(tx, key, applied)
	}
	for key, revision := range revisions.Scan(tx, "") {
		learnings := revision.Document.Learnings
		for i := range learnings {
			if learnings[i].Author == user {
				learnings[i].Source = Source{}
				revisions.Put(tx, key, revision)
			}
		}
	}
	return destroyed, nil
}

// Destroy removes documents with their whole history, also from the audit log. It is for erasing only.
func (*Library) Destroy(tx *storage.Tx, actor access.Actor, ids []ID) error {
	if err := access.Permit(actor, access.Administer, access.Target{Scope: access.Team}); err != nil {
		return err
	}
	for _, id := range ids {
		if header, ok := headers.Get(tx, id.key()); ok {
			destroy(tx, header)
		}
	}
	gone := func(h Header) bool { return slices.Contains(ids, h.ID) }
	for key, applied := range audit.Scan(tx, "") {
		if slices.ContainsFunc(applied.Written, gone) {
			applied.Written = slices.DeleteFunc(applied.Written, gone)
			audit.Put(tx, key, applied)
		}
	}
	return nil
}

func destroy(tx *storage.Tx, header Header) {
	doc, key := latest(tx, header), header.ID.key()
	rankSkill(tx, header, usageOf(tx, header.ID), -1)
	shelveNote(tx, header, -1)
	partitionOf(header).Remove(tx, uint64(header.ID))
	shelfOf(header).One(uint64(header.ID)).Set(tx)
	rulesShelf.One(uint64(header.ID)).Set(tx)
	trackLearnings(tx, doc, Document{Header: header})
	scopes := map[access.Scope]bool{}
	for exampleKey, example := range examples.Scan(tx, storage.Key(key)) {
		examples.Delete(tx, exampleKey)
		scopes[example.Scope] = true
	}
	for scope := range scopes {
		indexExamples(tx, header.ID, scope)
	}
	if header.Name != "" {
		names.Delete(tx, header.nameKey())
	}
	destroyRules(tx, header)
	revisions.Clear(tx, storage.Key(key))
	checks.Clear(tx, storage.Key(key))
	passes.Clear(tx, storage.Key(key))
	predecessors.Clear(tx, storage.Key(key))
	predecessors.Delete(tx, storage.Key(header.MergedInto.key(), key))
	summaries.Delete(tx, key)
	usages.Delete(tx, key)
	headers.Delete(tx, key)
}

// Fingerprint identifies a check's asker and request without holding the words.
func (c Check) Fingerprint() string {
	const telling = 200 // bytes, well short of where a stored request is cut
	request := Redact(c.Request[:min(len(c.Request), longestCheckRequest)])
	return hash([]byte(storage.Key(string(c.Asker), request[:min(len(request), telling)])))
}

// ForgetRequest removes the checks with a fingerprint. Their learnings stay, and are tried with a typical request.
func ForgetRequest(ctx context.Context, db *storage.DB, fingerprint string) error {
	return checks.Sweep(ctx, db, func(tx *storage.Tx, key string, check Check) {
		if check.Learning != "" && check.Fingerprint() == fingerprint {
			checks.Delete(tx, key)
		}
	})
}
