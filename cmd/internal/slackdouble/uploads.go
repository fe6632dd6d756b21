package slackdouble

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
)

// An upload takes three steps: the app asks for an address, posts the file there, and then shares it.

func (s *Server) beginUpload(args url.Values, _ *channel) (object, string) {
	size, _ := strconv.Atoi(args.Get("length"))
	if size == 0 || args.Get("filename") == "" {
		return nil, s.fault("invalid_arguments", "an upload needs a filename and a length")
	}
	id := fmt.Sprint("F", len(s.files))
	s.files[id], s.uploads[id] = nil, File{Name: args.Get("filename"), Size: size, URL: s.http.URL + "/files/" + id}
	return object{"file_id": id, "upload_url": s.http.URL + "/upload/" + id}, ""
}

func (s *Server) serveUpload(w http.ResponseWriter, r *http.Request) {
	part, _, err := r.FormFile("file")
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	data, _ := io.ReadAll(part)
	defer s.change()()
	s.files[r.PathValue("id")] = data
}

func (s *Server) completeUpload(args url.Values, _ *channel) (object, string) {
	var named []struct{ ID string }
	if json.Unmarshal([]byte(args.Get("files")), &named) != nil || len(named) != 1 || s.channels[args.Get("channel_id")] == nil {
		return nil, s.fault("invalid_arguments", args.Encode())
	}
	id := named[0].ID
	file, begun := s.uploads[id]
	if file.Data = s.files[id]; !begun || len(file.Data) != file.Size {
		return nil, s.fault("file_not_found", id)
	}
	delete(s.uploads, id)
	s.post(args.Get("channel_id"), &Message{User: Bot, Subtype: "file_share", Thread: args.Get("thread_ts"), Files: []File{file}})
	return object{"files": []object{{"id": id, "title": file.Name}}}, ""
}
