package testbed

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Process is a server that a test can end and start again. Its methods belong
// to the test's own goroutine.
type Process struct {
	// Args and Env (added to the test's environment) apply from the next Start.
	Args, Env []string

	t       testing.TB
	program string
	dir     string // the working directory, which also holds the log
	user    *syscall.Credential
	ready   func() bool
	// fatal is the signal that Kill sends.
	fatal syscall.Signal

	cmd    *exec.Cmd
	exited chan struct{}
	frozen []int // children that were paused with it
}

func newProcess(t testing.TB, program string, ready func() bool) *Process {
	t.Helper()
	dir := scratchDir(t, filepath.Base(program))
	return &Process{t: t, program: program, dir: dir, ready: ready, fatal: syscall.SIGKILL}
}

// own kills the process when its test ends, and shows the end of its log if the test failed.
func (p *Process) own() {
	p.t.Cleanup(func() {
		p.Kill()
		if p.t.Failed() {
			p.t.Logf("%s %s logged:\n%s", filepath.Base(p.program), strings.Join(p.Args, " "), p.tail())
		}
		_ = os.RemoveAll(p.dir)
	})
}

// Start starts the process, on the same address and files as before, and waits
// until it is ready.
func (p *Process) Start() {
	p.t.Helper()
	p.Spawn()
	settled := poll(func() bool { return !p.Running() || p.ready() })
	if !settled || !p.Running() {
		p.t.Fatalf("%s did not become ready:\n%s", p.program, p.tail())
	}
}

// Spawn is Start without the wait.
func (p *Process) Spawn() {
	p.t.Helper()
	if p.Running() {
		p.t.Fatalf("%s is already running", p.program)
	}
	log, err := os.OpenFile(p.logPath(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	Must(p.t, err)
	defer log.Close()

	cmd := exec.Command(p.program, p.Args...)
	cmd.Dir = p.dir
	cmd.Env = append(os.Environ(), p.Env...)
	cmd.Stdout = log
	cmd.Stderr = log
	cmd.SysProcAttr = attributes(p.user, p.fatal)
	Must(p.t, cmd.Start())
	exited := make(chan struct{})
	p.cmd = cmd
	p.exited = exited
	go func() {
		_ = cmd.Wait() // Process.Wait reports the exit code.
		close(exited)
	}()
}

// Running reports whether the process has started and not yet ended.
func (p *Process) Running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return p.cmd != nil
	}
}

// PID returns the id of the process that started last.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Signal sends a signal, if the process is running.
func (p *Process) Signal(signal syscall.Signal) {
	if p.Running() {
		_ = p.cmd.Process.Signal(signal) // it may have ended meanwhile
	}
}

// Kill ends the process as a crash would.
func (p *Process) Kill() {
	if p.Running() {
		p.Signal(p.fatal)
		p.Resume()
		<-p.exited
	}
}

// Stop sends SIGTERM and returns the exit code.
func (p *Process) Stop() int {
	p.t.Helper()
	p.Signal(syscall.SIGTERM)
	return p.Wait()
}

// Wait waits for the process to end and returns its exit code.
func (p *Process) Wait() int {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(Patience):
		p.t.Fatalf("%s did not end within %s", p.program, Patience)
	}
	return p.cmd.ProcessState.ExitCode()
}

// Pause freezes the process with SIGSTOP.
func (p *Process) Pause() { p.Signal(syscall.SIGSTOP) }

// Resume thaws the process.
func (p *Process) Resume() {
	for _, pid := range p.frozen {
		_ = syscall.Kill(pid, syscall.SIGCONT)
	}
	p.frozen = nil
	p.Signal(syscall.SIGCONT)
}

// Log returns all that the process wrote, over all its starts.
func (p *Process) Log() string {
	text, _ := os.ReadFile(p.logPath()) // absent before the first start
	return string(text)
}

func (p *Process) logPath() string { return filepath.Join(p.dir, "output.log") }

func (p *Process) tail() string {
	lines := strings.Split(strings.TrimSpace(p.Log()), "\n")
	return strings.Join(lines[max(0, len(lines)-25):], "\n")
}
