package testbed

import "syscall"

// attributes ties a child to the test binary, which runs no clean-up when it
// panics or times out.
func attributes(user *syscall.Credential, fatal syscall.Signal) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Credential: user, Pdeathsig: fatal}
}
