package main

import (
	"context"
	"io/fs"
	"os"

	"github.com/cloudwego/eino/adk/filesystem"
)

// disk is the file system that Eino asks its caller for, with the two methods
// that the skill backend calls. Like Eino's own implementations, it returns a
// file's text with no line numbers.
type disk struct{ filesystem.Backend }

func (disk) GlobInfo(_ context.Context, req *filesystem.GlobInfoRequest) ([]filesystem.FileInfo, error) {
	paths, err := fs.Glob(os.DirFS(req.Path), req.Pattern)
	files := make([]filesystem.FileInfo, len(paths))
	for i, path := range paths {
		files[i].Path = path
	}
	return files, err
}

func (disk) Read(_ context.Context, req *filesystem.ReadRequest) (*filesystem.FileContent, error) {
	data, err := os.ReadFile(req.FilePath)
	return &filesystem.FileContent{Content: string(data)}, err
}
