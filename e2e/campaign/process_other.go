//go:build !linux

package main

import (
	"errors"
	"os"
)

// canDisturb is whether a running process can be stopped, and its disk made to fail.
const canDisturb = false

func freeze(*os.Process, bool) error   { return errors.ErrUnsupported }
func failDisk(*os.Process, bool) error { return errors.ErrUnsupported }
