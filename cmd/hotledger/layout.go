package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/alecthomas/kong"
	"go.yaml.in/yaml/v3"
)

// layoutFile names a YAML file of flags, which count wherever the command line does not give them.
type layoutFile string

// BeforeResolve is called by the parser once it has read the command line.
func (layoutFile) BeforeResolve(ctx *kong.Context, trace *kong.Path) error {
	path, _ := ctx.FlagValue(trace.Flag).(layoutFile)
	text, err := os.ReadFile(string(path))
	if err != nil {
		return fmt.Errorf("--layout: %w", err)
	}
	// Nodes keep a value such as 007 as it was written.
	var nodes map[string]yaml.Node
	if err := yaml.Unmarshal(text, &nodes); err != nil {
		return fmt.Errorf("--layout %s: %w", path, err)
	}
	values := map[string]any{}
	for name, node := range nodes {
		isFlag := slices.ContainsFunc(ctx.Flags(), func(flag *kong.Flag) bool { return flag.Name == name })
		if !isFlag || node.Kind != yaml.ScalarNode && node.Kind != yaml.SequenceNode {
			return fmt.Errorf("--layout %s: line %d: %q is not a flag with a value or a list", path, node.Line, name)
		}
		values[name] = node.Value
		if node.Kind == yaml.SequenceNode {
			items := []any{}
			for _, item := range node.Content {
				items = append(items, item.Value)
			}
			values[name] = items
		}
	}
	ctx.AddResolver(kong.ResolverFunc(func(_ *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) {
		return values[flag.Name], nil
	}))
	return nil
}
