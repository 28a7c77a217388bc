package main

import "fmt"

// completionScripts have the shell ask the binary, so that they never fall behind it.
var completionScripts = map[string]string{
	"bash": "complete -o default -C hotledger hotledger",
	"zsh":  "autoload -U +X bashcompinit && bashcompinit\ncomplete -o default -C hotledger hotledger",
	"fish": `complete -c hotledger -a '(env COMP_LINE=(commandline -cp) hotledger)'`,
}

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (*completionCommand) Help() string {
	return `Put one of these in your shell's start-up file.

    eval "$(hotledger completion bash)"
    hotledger completion fish | source`
}

func (c *completionCommand) Run() error {
	_, err := fmt.Println(completionScripts[c.Shell])
	return err
}
