package bench

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// alarm sleeps to within microseconds. On Linux an idle Go process rounds its
// timers up to a millisecond, which a fixed-rate run would report as latency.
type alarm struct {
	fd    int
	file  *os.File
	ticks [8]byte
}

func newAlarm() (*alarm, error) {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("timerfd_create", err)
	}
	return &alarm{fd: fd, file: os.NewFile(uintptr(fd), "timerfd")}, nil
}

func (a *alarm) sleep(d time.Duration) error {
	timer := unix.ItimerSpec{Value: unix.NsecToTimespec(int64(d))}
	if err := unix.TimerfdSettime(a.fd, 0, &timer, nil); err != nil {
		return os.NewSyscallError("timerfd_settime", err)
	}
	_, err := a.file.Read(a.ticks[:])
	return err
}

func (a *alarm) close() { a.file.Close() }
