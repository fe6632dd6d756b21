package console

import (
	"errors"
	"io"
	"mime/multipart"
	"net/http"

	"azubi/bot/internal/learn"
	"azubi/skills"
	"azubi/skills/access"
	"azubi/skills/sources"
)

const mostUploads = 50

var errNoFile = refuse(http.StatusUnprocessableEntity, "choose from 1 to 50 files")

// upload keeps each file that it can, and names the others.
func (v *visit) upload() error {
	if v.r.MultipartForm == nil {
		return errNoFile
	}
	uploads, from := v.r.MultipartForm.File["files"], v.reader.In(access.Scope(v.field("scope")))
	if len(uploads) == 0 || len(uploads) > mostUploads {
		return errNoFile
	}
	if err := access.Permit(from.Actor, access.Teach, access.Target{Scope: from.Actor.Scope}); err != nil {
		return refusalOf(err)
	}
	var told notice
	for _, upload := range uploads {
		file := v.cut(upload)
		if err := sources.MergeAhead(v.DB, from.Actor.Scope); err != nil {
			return err
		}
		var outcome skills.Outcome
		err := v.within(v.DB.Update, func() (err error) {
			_, outcome, err = file.Keep(v.tx, from.Actor, typed)
			return err
		})
		if refused, ok := errors.AsType[*refusal](err); ok {
			told.Problems = append(told.Problems, upload.Filename+": "+sentence(v.language.Cause(refused.cause)))
		} else if err != nil {
			return err
		} else {
			told.Text += v.say(labels["kept"][string(outcome)], upload.Filename) + " "
		}
	}
	v.tell(told)
	return nil
}

func (v *visit) cut(upload *multipart.FileHeader) learn.File {
	file, err := upload.Open()
	if err != nil {
		return learn.RefusedFile(upload.Filename, err)
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(file)
	if err != nil {
		return learn.RefusedFile(upload.Filename, err)
	}
	return learn.ReadFile(v.r.Context(), upload.Filename, "upload", data) // with a message, an erasure takes it as it takes an attachment
}
