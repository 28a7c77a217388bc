package main

import (
	"runtime"
	"runtime/debug"
)

// version may be set with -ldflags "-X main.version=v1.2.3". Otherwise it is
// the tag or the commit that Go has recorded.
var version string

func describeVersion() string {
	name := version
	if info, ok := debug.ReadBuildInfo(); ok && name == "" {
		name = info.Main.Version
	}
	return "hotledger " + name + " " + runtime.Version() + " " + runtime.GOOS + "/" + runtime.GOARCH
}
