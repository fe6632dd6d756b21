//go:build !linux

package storage

func evict(string) {}
